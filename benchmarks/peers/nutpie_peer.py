"""Fit a same-stratum season in PyMC with nutpie, under any interpreter that has them."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import logit

from . import priors
from . import smooth as smooth_terms
from .draws import Draws
from .season import Season


def btspas(season: Season, **sampling: Any) -> Draws:
    """Keywords in `sampling` go to `fit`."""
    lines, bends = priors.from_differences(priors.segment_bases(season))
    data = {
        "lines": lines,
        "bends": bends,
        "intercept_prior": priors.intercept_prior(season),
        "capture_precision_limit": priors.capture_precision_limit(season),
    }
    return fit(season, "btspas", data, **sampling)


def smooth(season: Season, **sampling: Any) -> Draws:
    """Keywords in `sampling` go to `fit`. On Trinity a diagonal mass matrix is no slower than low rank."""
    data = smooth_terms.matrices(season) | {f"{name}_sd": prior for name, prior in smooth_terms.SDS.items()}
    return fit(season, "smooth", data, **{"low_rank_modified_mass_matrix": False} | sampling)


def fit(
    season: Season,
    model: str,
    data: dict[str, Any],
    *,
    python: str = sys.executable,
    centred: Sequence[str] = ("capture", "run"),
    draws: int = 10_000,
    tune: int = 1000,
    chains: int = 2,
    seed: int = 1,
    **nutpie_options: Any,
) -> Draws:
    """Sample one of `pymc_models.MODELS`, which is handed `data` and the season's arrays.

    `centred` lists which of "capture", "run" and "spline" are centred where the data pin them. The CPU
    time is a difference of two runs, so it is reliable only when `draws` is several times `tune`.
    """
    if season.travel or season.available or len(season.groups) > 1 or np.isfinite(season.known_p).any():
        raise ValueError("The PyMC peer has no travel time, lost marks, groups or known p.")
    arrays = {
        "marked": season.marked,
        "recaptured": season.recaptured[:, 0],
        "catch": season.catch[0],
        "exposure": season.exposure,
        "mark_exposure": season.mark_exposure,
        "covariates": season.covariates,
        "logit_p": logit(season.rough_p),
        "log_catch": season.rough_log_catch,
    }
    settings = {"model": model, "centred": list(centred), "draws": draws, "tune": tune, "chains": chains}
    settings |= {"seed": seed, "low_rank_modified_mass_matrix": True, "target_accept": 0.9} | nutpie_options
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savez(folder / "data.npz", **arrays | data)
        (folder / "settings.json").write_text(json.dumps(settings))
        # Idle threads of the linear algebra spin, which would count against nutpie.
        threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        script = Path(__file__).with_name("pymc_models.py")
        subprocess.run(
            [python, "-W", "ignore::FutureWarning", script, folder], check=True, env=os.environ | threads
        )
        with np.load(folder / "draws.npz") as saved:
            values = dict(saved)
    seconds, p, generator = float(values.pop("cpu_seconds")), values.pop("p"), np.random.default_rng(seed)
    unmarked = season.draw_unmarked(season.spread(np.exp(values.pop("log_run"))), p, generator)
    return Draws(values | season.report(unmarked, p, generator), seconds)
