"""Simulation-based calibration. Each design has a false-alarm rate of `FALSE_ALARM`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import recapture
from benchmarks.calibration import FALSE_ALARM, broken, ranks, uniformity
from benchmarks.designs import DESIGNS, EVERYTHING, Design

pytestmark = pytest.mark.study

REPLICATES = 120


@pytest.mark.parametrize("name", DESIGNS)
def test_ranks_of_the_truth_are_uniform(name):
    p = uniformity(ranks(DESIGNS[name], REPLICATES // DESIGNS[name].sites, seed=list(DESIGNS).index(name)))
    assert p.min() > FALSE_ALARM, p.idxmin()


def test_a_wrong_jacobian_is_caught():
    p = uniformity(ranks(Design(), REPLICATES, seed=1, model=broken(Design())))
    assert p["capture_noise"] < FALSE_ALARM


def test_a_wrong_likelihood_is_caught():
    p = uniformity(ranks(Design(exposed=True), REPLICATES // 2, seed=1, model=Design().model))
    assert p["unmarked[9]"] < FALSE_ALARM


def test_intervals_of_the_wrong_width_are_caught():
    even = (np.arange(REPLICATES) + 0.5) / REPLICATES
    p = uniformity(pd.DataFrame({"right": even, "too wide": 0.25 + even / 2}))
    assert p["too wide"] < FALSE_ALARM < p["right"]


def test_default_priors_recover_the_truth_with_every_part_at_once():
    """The table is one simulated river of the design `EVERYTHING`, whose truth is below."""
    truth = {
        "total_hatchery[2001]": 2490,
        "total_fry[2001]": 707,
        "total_wild[2001]": 93,
        "total_unmarked[2001]": 3290,
        "total_population[2001]": 3778,
        "total_hatchery[2002]": 5527,
        "total_fry[2002]": 1036,
        "total_wild[2002]": 283,
        "total_unmarked[2002]": 6846,
        "total_population[2002]": 7354,
        "available": 0.734,
        "slope[log(flow)]": -0.899,
    }
    fit = recapture.fit(
        Path(__file__).with_name("every_part.csv"),
        groups=EVERYTHING.columns,
        clip_share=0.25,
        starts_after={"hatchery": 3},
        covariate="log(flow)",
        known_p={3: 0.4},
        available="13/19",
        level=0.999,
        seed=1,
    )
    assert fit.converged
    totals = [name for name in truth if name.startswith("total_")]
    assert len(totals) == 10
    for name in [*totals, "available", "slope[log(flow)]"]:
        assert fit[name].lower < truth[name] < fit[name].upper, name
    # These tails are too long for an sd to be measured, so the spread is that of the middle two thirds.
    for name in (name for name in totals if truth[name] > 100):
        low, high = np.quantile(fit.quantity(name), [0.16, 0.84])
        assert (high - low) / 2 < 0.42 * fit[name].median, name
