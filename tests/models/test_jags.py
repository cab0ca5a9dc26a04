"""Agreement with the same models written independently in JAGS. Each false-alarm rate is `FALSE_ALARM`."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import recapture
from benchmarks import smooth_agreement
from benchmarks.agreement import FALSE_ALARM, compare, paired
from benchmarks.designs import Design
from benchmarks.peers import jags_models
from benchmarks.peers.season import Season
from benchmarks.prior_draws import PriorDraw

pytestmark = pytest.mark.study

TRINITY = "trinity-2003-chinook.csv"
STEELHEAD = ["wild_age0", "wild_age1", "hatchery_age1"]


def sparse(data):
    """Few recaptures, weeks with no catch, and weeks fished in part or not at all."""
    return pd.read_csv(data / "knights-landing-1996-2025-chinook.csv").query("season == 2017")


def simulated(**design):
    table = PriorDraw(Design(**design), np.random.default_rng(1)).table
    return lambda data: table.assign(flow=np.log(table["flow"]))


def file(name):
    return lambda data: pd.read_csv(data / name)


# The model, the table, the peer's options, and how many iterations JAGS needs.
CASES = {
    "hierarchical, Trinity": ("hierarchical", file(TRINITY), {"drop_marks": [41]}, 4000),
    "hierarchical, sparse": ("hierarchical", sparse, {}, 6000),
    "btspas, Trinity": ("btspas", file(TRINITY), {"drop_marks": [41], "jump_after": [22, 39]}, 4000),
    "btspas, sparse": ("btspas", sparse, {}, 6000),
    "pooled, gear and availability": ("pooled", simulated(gear=True), {"available": (40, 66)}, 4000),
    "gear and a covariate": ("btspas", simulated(gear=True, covariate=True), {"covariates": ["flow"]}, 6000),
    "marks exposed": ("btspas", simulated(exposed=True), {"marks_exposed": True}, 6000),
    "known p": ("btspas", simulated(known_p=True), {"known_p": {3: 0.4}}, 6000),
    "dropped catch": ("btspas", simulated(), {"drop_catch": [2]}, 6000),
    "free travel": ("btspas", simulated(travel="free"), {"travel": "free"}, 6000),
    "log-normal travel": ("btspas", simulated(travel="lognormal"), {"travel": "lognormal"}, 6000),
    "availability": ("btspas", simulated(travel="free", available=True), {"available": (40, 66)}, 6000),
    "groups": (
        "btspas",
        file("trinity-2003-steelhead.csv"),
        {"groups": STEELHEAD, "starts_after": {"hatchery_age1": 11}},
        8000,
    ),
    "clips": (
        "btspas",
        file("trinity-2003-chinook-clips.csv"),
        {"clip_share": 0.25, "starts_after": {"hatchery": 22}},
        4000,
    ),
    "clips by age": (
        "btspas",
        file("north-fork-2009-chinook-clips.csv"),
        {"clip_share": 0.25, "starts_after": {"hatchery_age0": 22}},
        3000,
    ),
}


def comparison(model, table, options, iterations, **mistakes):
    season = Season(table, **options)
    peer = getattr(jags_models, model)(season, draws=iterations // 2, thin=2, burn_in=iterations // 4)
    ours = {"covariate" if name == "covariates" else name: value for name, value in options.items()}
    fit = recapture.fit(table, model, seed=1, **ours | mistakes)
    assert fit.converged
    return compare(paired(fit, peer, season.groups))


@pytest.fixture(scope="module")
def data(shared, need):
    need(shutil.which("jags"), "JAGS")
    return shared / "data"


@pytest.mark.parametrize(("model", "table", "options", "iterations"), CASES.values(), ids=CASES)
def test_agrees_with_jags(data, model, table, options, iterations):
    found = comparison(model, table(data), options, iterations)
    assert found["p"].min() > FALSE_ALARM, found.head()
    assert found["size"].min() > 30
    assert found.query("quantity == 'total_unmarked'")["size"].min() > 500


def test_a_different_model_does_not_agree(data):
    found = comparison("pooled", simulated()(data), {"available": (40, 66)}, 4000, available="43/66")
    assert found["p"].min() < FALSE_ALARM


@pytest.mark.parametrize(
    "case", ["a log of trials", "composition with unassigned fish", "Knights Landing 2017"]
)
def test_the_default_agrees_with_jags(data, case):
    found = smooth_agreement.comparison(*smooth_agreement.CASES[case](), iterations=3000)
    assert found["p"].min() > FALSE_ALARM, found.head()
    assert found["size"].min() > 30


def test_jags_tells_fallible_trials_from_sound_ones(data):
    fit, counts = smooth_agreement.CASES["fallible trials"]()
    trusting = recapture.fit(fit.table, replace(fit.model, trials=None), seed=1)
    assert smooth_agreement.comparison(trusting, counts, iterations=3000)["p"].min() < FALSE_ALARM
