import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from recapture.sampler.chains import Chains
from recapture.sampler.convergence import bulk_size_and_rhat


@pytest.fixture
def draw():
    """Draws of a builder's unknowns, as (draw, unknown, chain)."""

    def draw(builder, count=3000):
        with ThreadPoolExecutor(1) as executor:
            chains = Chains(builder.posterior(), 4, np.random.SeedSequence(1), executor)
            list(chains.warm_up(300))
            blocks = chains.sample(count, 1, lambda unknowns, sds, generator: unknowns)
            return np.concatenate([block for (block,), _ in blocks])

    return draw


@pytest.fixture
def check_mean():
    """That (draw, chain) draws have this mean, within four Monte Carlo errors."""

    def check(draws, mean):
        (size,), _ = bulk_size_and_rhat(draws.T[None])
        assert size > 400
        assert draws.mean() == pytest.approx(mean, abs=4 * draws.std() / np.sqrt(size))

    return check


@pytest.fixture
def interrupted():
    """The status and outputs of a command that gets Ctrl-C once it has announced a stage."""
    if sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")

    def run(stage, *words, **environment):
        with subprocess.Popen(
            [sys.executable, "-m", "recapture", *words],
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
            # A test run in the background inherits an order to ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                assert any(line.startswith(stage) for line in process.stderr)
                process.send_signal(signal.SIGINT)
                out, err = process.communicate(timeout=60)
            finally:
                process.kill()
        return process.returncode, out, err

    return run
