"""Effective draws per CPU second of the slowest quantity: ours, the sketch's, JAGS's and nutpie's."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

import recapture
from benchmarks.peers import jags_models, nutpie_peer
from benchmarks.peers.draws import Draws
from benchmarks.peers.season import Season
from benchmarks.speed.measure import BATTLE, CONNE, DATA, DESIGNS, KNIGHTS, MARSH, SHARED, TRINITY
from recapture.sampler.convergence import bulk_size_and_rhat, quantile_size

SEEDS = (1, 2, 3)
MODELS = ("btspas", "smooth")


class Rates(NamedTuple):
    """Of the slowest quantity's bulk, and of the slowest 5% or 95% quantile."""

    bulk: float
    tail: float


def rate(fit: recapture.Fit) -> float:
    return fit.diagnostics.min_ess / fit.diagnostics.sampling_cpu_seconds


def _rates(series: np.ndarray, seconds: float) -> Rates:
    """`series` is (quantity, chain, draw)."""
    tails = [quantile_size(series, ends) for ends in np.quantile(series, [0.05, 0.95], axis=(1, 2))]
    return Rates(np.nanmin(bulk_size_and_rhat(series)[0]) / seconds, np.nanmin(tails) / seconds)


def _median(rates: Iterable[Rates]) -> Rates:
    return Rates(*np.median(list(rates), axis=0))


def ours(source: object, **options: object) -> Rates:
    fits = (recapture.fit(source, seed=seed, **options) for seed in SEEDS)
    return _median(
        _rates(np.stack([q.draws for q in fit.quantities.values()]), fit.diagnostics.sampling_cpu_seconds)
        for fit in fits
    )


def peer_rates(draws: Draws) -> Rates:
    names = [
        "total",
        "unmarked",
        "capture_probability",
        *(name for name in draws.values if name.endswith("_sd")),
    ]
    series = np.concatenate([np.moveaxis(np.atleast_3d(draws[name]), 2, 0) for name in names])
    return _rates(series, draws.cpu_seconds)


@cache
def sketch() -> float:
    """The rate of the design's sketch on Trinity, which is the unit of our targets."""
    words = [SHARED / "sketch.py", DATA / TRINITY, "--jump-after", "22", "39", "--drop-marks", "41"]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        texts = [
            subprocess.check_output([sys.executable, "-B", *words], env=environment, text=True)
            for _ in range(4)
        ]
    return float(np.median([float(re.findall(r"\d+", text)[-1]) for text in texts[1:]]))


@cache
def sweep() -> pd.DataFrame:
    """Every real weekly season that can be fitted alone, under both models and every seed."""
    rows = []
    for file in (BATTLE, KNIGHTS, MARSH):
        for season in recapture.read_seasons(DATA / file):
            for model, seed in ((model, seed) for model in MODELS for seed in SEEDS):
                began = time.perf_counter()
                try:
                    fit = recapture.fit(season, model, seed=seed)
                except recapture.InputError:
                    continue
                rows.append((model, file, season.name, rate(fit), time.perf_counter() - began, fit.converged))
    return pd.DataFrame(rows, columns=["model", "file", "season", "rate", "seconds", "converged"])


def seasons():
    yield [
        {
            "model": model,
            "fits": len(fits),
            "converged": fits["converged"].sum(),
            **{
                label: f"{fits['rate'].quantile(share) / sketch():.3f}"
                for label, share in (("median, sketch = 1", 0.5), ("nine in ten reach", 0.1), ("worst", 0))
            },
            "median s": f"{fits['seconds'].median():.2f}",
            "longest s": f"{fits['seconds'].max():.1f}",
        }
        for model, fits in sweep().groupby("model")
    ]


def _row(case: str, model: str, own: Rates, peer: str, theirs: Rates) -> dict[str, str]:
    def figure(value: float) -> str:
        return "" if np.isnan(value) else f"{value:,.{int(value < 10)}f}"

    return {
        "season": case,
        "model": model,
        "ours": figure(own.bulk),
        "peer": peer,
        "theirs": figure(theirs.bulk),
        "ratio": figure(own.bulk / theirs.bulk),
        "in the tails": figure(own.tail / theirs.tail),
    }


def peers(pymc_python: str):
    trinity = {model: ours(DATA / TRINITY, model=model, **DESIGNS[TRINITY]) for model in MODELS}
    yardstick = Rates(sketch(), np.nan)
    rows = [_row("Trinity", model, trinity[model], "the sketch, `btspas`", yardstick) for model in MODELS]
    for case, file, options, draws in (
        ("Trinity", TRINITY, {}, 40_000),
        ("Conne", CONNE, {}, 12_000),
        ("Conne, log-normal", CONNE, {"travel": "lognormal"}, 12_000),
        ("Fall-back", "fallback-adults.csv", {}, 24_000),
        ("Steelhead", "trinity-2003-steelhead.csv", {}, 24_000),
    ):
        options = DESIGNS[file] | options
        season, own = (
            Season(pd.read_csv(DATA / file), **options),
            ours(DATA / file, model="btspas", **options),
        )
        for peer, sample in (
            ("JAGS, as BTSPAS", jags_models.btspas_rounded),
            ("JAGS, tuned", jags_models.btspas),
        ):
            runs = (sample(season, draws=draws, burn_in=1000, seed=seed) for seed in SEEDS)
            rows.append(_row(case, "btspas", own, peer, _median(map(peer_rates, runs))))
    yield rows

    rows = []
    for model in MODELS:
        cases = [("Trinity", Season(pd.read_csv(DATA / TRINITY), **DESIGNS[TRINITY]), trinity[model])]
        medians = sweep().query("model == @model").groupby(["file", "season"])["rate"].median()
        for file, name in medians.nsmallest(3).index:
            table = pd.read_csv(DATA / file).query("season == @name").drop(columns="season")
            own = ours(DATA / file, model=model, season=name, alone=True)
            cases.append((f"{' '.join(file.split('-')[:2]).title()} {name}", Season(table), own))
        for case, season, own in cases:
            draws = getattr(nutpie_peer, model)(season, python=pymc_python, draws=8000)
            rows.append(_row(case, model, own, "PyMC with nutpie", peer_rates(draws)))
    yield rows
