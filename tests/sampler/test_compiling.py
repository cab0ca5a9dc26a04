"""What can go wrong around Numba: its cache, Ctrl-C, and a release that we have never seen."""

import os
import signal
import tomllib
from pathlib import Path

import numba
import numpy as np
import pytest

import recapture
from recapture.models import proving
from recapture.sampler import hamiltonian
from recapture.sampler.compiling import kernel, on_compile

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "season.csv"


def double(values):
    values[0] *= 2


def compiles_and_runs():
    """Whether a new process would have to compile; either way, the kernel must work."""
    values, compiled = np.ones(1), []
    double.__qualname__ = "double"
    with on_compile(lambda: compiled.append(True)):
        kernel(double)(values)
    assert values[0] == 2
    return bool(compiled)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("suffix", ["nbi", "nbc", "checksum"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:5] + bytes(900) + data[905:]],
    ids=["emptied", "cut short", "overwritten"],
)
def test_a_damaged_cache_heals(cache, suffix, damage):
    assert compiles_and_runs()
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert compiles_and_runs()
    assert not compiles_and_runs()


def test_a_full_disk_does_not_stop_a_kernel(cache, monkeypatch):
    def full(*paths):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert compiles_and_runs()
    assert not list(cache.rglob("*.nbc"))


def test_ctrl_c_while_compiling_stops_the_command_without_a_traceback(tmp_path, interrupted):
    status, out, err = interrupted("Compiling", "fit", EXAMPLE, NUMBA_CACHE_DIR=str(tmp_path))
    assert (status, out) == (130, "")
    assert "Traceback" not in err


def test_ctrl_c_inside_llvm_is_not_lost(cache, monkeypatch):
    library = numba.core.codegen.JITCodeLibrary
    finish = library._finalize_specific
    reached = []

    def interrupted(self):
        signal.raise_signal(signal.SIGINT)
        reached.append(True)
        finish(self)

    monkeypatch.setattr(library, "_finalize_specific", interrupted)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            compiles_and_runs()
        assert reached
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, usual)


@pytest.fixture
def newer_numba(monkeypatch):
    monkeypatch.setattr(proving, "UNTESTED_NUMBA", (0, 1))
    proving.require_sound_numba.cache_clear()
    yield
    proving.require_sound_numba.cache_clear()


def test_a_newer_numba_that_works_is_used(newer_numba):
    assert recapture.fit(EXAMPLE, draws=20, seed=1).diagnostics.draws == 20


def failing(advance, *arguments):
    raise TypeError("An internal of Numba has changed")


def subtly_wrong(advance, target, work, state, moves, thin, draws):
    advance(target, work, state, moves._replace(noise=1.1 * moves.noise), thin, draws)


@pytest.mark.parametrize("fault", [failing, subtly_wrong])
def test_a_newer_numba_that_breaks_the_kernel_gives_no_numbers(newer_numba, monkeypatch, fault):
    advance = hamiltonian.advance
    monkeypatch.setattr(hamiltonian, "advance", lambda *arguments: fault(advance, *arguments))
    with pytest.raises(recapture.InputError, match='pip install "numba<'):
        recapture.fit(EXAMPLE)


def test_installing_stops_at_the_first_untested_numba():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (requirement,) = (line for line in dependencies if line.startswith("numba>"))
    assert requirement.endswith("<{}.{}".format(*proving.UNTESTED_NUMBA))
