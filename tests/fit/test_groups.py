"""The groups divide one run: how the catch is split must not matter to the total."""

import numpy as np
import pandas as pd
import pytest

from recapture import InputError, classical_estimates, design_season
from recapture.sampler.convergence import bulk_size_and_rhat
from tests.fit.test_field_faults import fit, weeks

CATCH = np.array([20, 60, 150, 90, 600, 2500, 900, 3000, 1200, 300, 750, 150, 190, 40, 60, 10])
TRIED = np.isin(np.arange(len(CATCH)), [2, 3, 12, 13])
TRIALS = {"marked": 500 * TRIED, "recaptured": 10 * TRIED}


def assert_same_posterior(one, other):
    """Each holds the same share of its draws below the other's quantiles, to Monte Carlo error."""
    sizes = bulk_size_and_rhat(np.stack([one, other]))[0]
    for share in (0.025, 0.5, 0.975):
        below = [(draws <= np.quantile([one, other], share)).mean() for draws in (one, other)]
        # A tail has about half the bulk's effective draws.
        error = np.sqrt(share * (1 - share) * (2 / sizes).sum())
        assert abs(below[0] - below[1]) < 4 * error


@pytest.fixture(scope="module")
def whole():
    return fit(weeks(**TRIALS, unmarked=CATCH)).total()


def dealt(chances):
    return np.random.default_rng(1).multinomial(CATCH, chances).T


def test_dealing_the_catch_into_groups_leaves_the_total(whole):
    split = fit(weeks(**TRIALS, **dict(zip("abcd", dealt([0.25] * 4), strict=True))), groups="a,b,c,d")
    assert_same_posterior(split.total(), whole)
    np.testing.assert_array_equal(split.fish_by_group.sum(axis=2), split.fish())
    assert np.median(split.total("a") / split.total()) == pytest.approx(0.25, abs=0.02)


def test_clips_leave_the_total(whole):
    clipped, unclipped = dealt([0.1, 0.9])
    split = fit(weeks(**TRIALS, clipped=clipped, unclipped=unclipped), clip_share=0.25)
    assert_same_posterior(split.total(), whole)
    assert np.median(split.total("hatchery") / split.total()) == pytest.approx(0.4, abs=0.05)


def test_a_late_group_leaves_the_total(whole):
    late = dealt([0.7, 0.3])[0] * (np.arange(len(CATCH)) > 5)
    table = weeks(**TRIALS, early=CATCH - late, late=late)
    split = fit(table, groups="early,late", starts_after={"late": 6})
    assert_same_posterior(split.total(), whole)
    assert not split.total("late", last=6).any()


def test_unassigned_fish_are_in_the_total_and_widen_the_groups(whole):
    fry, smolt, unassigned = dealt([0.015, 0.005, 0.98])
    few = fit(weeks(**TRIALS, fry=fry, smolt=smolt, unassigned=unassigned), groups="fry,smolt")
    assert_same_posterior(few.total(), whole)
    assert (few.fish() >= CATCH).all()
    share = few.total("fry") / few.total()
    classed = fry.sum() + smolt.sum()
    assert np.median(share) == pytest.approx(fry.sum() / classed, abs=0.03)
    assert share.std() > 0.8 * np.sqrt(0.75 * 0.25 / classed)


def test_a_stratum_with_no_fish_classed_takes_its_neighbours_shares():
    table = weeks(
        marked=1000,
        recaptured=100,
        fry=[90, 90, np.nan, 90, 90],
        smolt=[10, 10, np.nan, 10, 10],
        unassigned=[0, 0, 500, 0, 0],
    )
    result = fit(table, groups="fry,smolt")
    assert np.median(result.fish()[..., 2]) == pytest.approx(5000, rel=0.15)
    assert np.median(result.fish("fry")[..., 2] / result.fish()[..., 2]) == pytest.approx(0.9, abs=0.05)


def test_a_group_that_was_not_counted_is_not_zero():
    table = weeks(
        marked=1000, recaptured=100, fry=[100, 100, 400, 100, 100], smolt=[100, 100, np.nan, 100, 100]
    )
    result = fit(table, groups="fry,smolt")
    assert np.median(result.fish("fry")[..., 2]) == pytest.approx(4000, rel=0.15)
    assert np.median(result.fish("smolt")[..., 2]) > 1000


def test_the_order_of_the_columns_changes_no_share():
    table = weeks(**TRIALS, **dict(zip("abc", dealt([0.2, 0.7, 0.1]), strict=True)))
    one, other = (fit(table, groups=order) for order in ("a,b,c", "c,a,b"))
    assert_same_posterior(*(result.total("c") / result.total() for result in (one, other)))


@pytest.mark.parametrize("model", ["btspas", "pooled"])
def test_a_model_with_no_composition_refuses_unassigned_fish(model):
    with pytest.raises(InputError, match="cannot share out unassigned"):
        fit(weeks(**TRIALS, fry=CATCH, smolt=3, unassigned=5), groups="fry,smolt", model=model)


def test_unassigned_fish_are_not_dealt_to_a_group_that_is_blank_all_season():
    first = weeks(**TRIALS, a=CATCH, b=CATCH // 2, c=np.nan, unassigned=CATCH).assign(season=1)
    result = fit(pd.concat([first, first.assign(season=2, c=CATCH)]), groups=["a", "b", "c"])
    assert not result.fish_by_group[:, :, 2, result.trapping.span(0)].any()
    assert result.total("c", season=2).all()


@pytest.mark.parametrize("model", ["smooth", "btspas", "pooled"])
def test_a_column_that_is_blank_all_season_invents_no_fish(model):
    season = weeks(marked=1000, recaptured=[100] * 6)
    table = pd.concat([season.assign(season=1, a=500, b=500), season.assign(season=2, b=500, c=500)])
    result = fit(table, model, groups="a,b,c")
    assert np.median(result.total(season=1)) == pytest.approx(60_000, rel=0.05)
    assert np.isnan(result.total("c", 1)).all()
    assert any("no count of c in season 1" in warning for warning in result.warnings)


def test_one_group_cannot_share_out_unassigned_fish():
    with pytest.raises(InputError, match="fry is the only one"):
        fit(weeks(**TRIALS, fry=CATCH, unassigned=5), groups="fry")


def test_other_answers_do_not_take_an_uncounted_group_for_none():
    season = weeks(marked=1000, recaptured=[100, 90, 110], a=500)
    table = pd.concat([season.assign(season=1, b=500), season.assign(season=2)])
    assert "Not counted, and so not in the total: b." in classical_estimates(table, groups="a,b")[1].notes
    with pytest.raises(InputError, match="no count of b"):
        design_season(table, groups="a,b", season=2, group="b", model="pooled", cores=1)
