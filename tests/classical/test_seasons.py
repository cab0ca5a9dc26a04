import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recapture import InputError, classical_estimates
from recapture.classical.seasons import season_estimates
from recapture.classical.text import classical_text
from recapture.season.data.season import Season

FULL = {"marked": 100, "recaptured": 10, "unmarked": [100] * 5}
LAGGED = {"marked": [100] * 4 + [0], "lag0": [6] * 4 + [0], "lag1": [4] * 4 + [0]}
LAGGED["unmarked"] = [60, 100, 100, 100, 40]


def table(base=FULL, **columns):
    frame = pd.DataFrame(base | columns)
    return frame.assign(stratum=frame.index + 1)


def totals(result):
    return {method: each.estimate for method, each in result.unmarked.items()}


def test_marks_are_counted_once():
    result = classical_estimates(table())
    assert totals(result)["petersen"] == pytest.approx(5000)
    assert totals(result)["stratified_chapman"] == pytest.approx(500 * 101 / 11)
    assert result.population["petersen"].estimate == pytest.approx(5500)
    assert result.tests["complete_mixing"].p_value == 1
    assert [warning.notice.kind for warning in result.warnings] == ["copied_counts"]


@pytest.mark.parametrize(
    ("column", "recaptured", "options"),
    [("effort", 10, {}), ("effort", 5, {"marks_exposed": True}), ("gear", 5, {})],
)
def test_a_part_fished_week_is_expanded_once(column, recaptured, options):
    counts = {"recaptured": [10, 10, recaptured, 10, 10], "unmarked": [100, 100, 50, 100, 100]}
    result = classical_estimates(table(**counts, **{column: [1, 1, 0.5, 1, 1]}), **options)
    assert totals(result)["petersen"] == pytest.approx(5000)
    assert result.strata[2].unmarked.estimate == pytest.approx(1000 * 1.01 * recaptured / (recaptured + 1))
    assert "expanded" in result.notes[0]


def test_an_unfished_week_is_named_and_a_zero_is_not():
    zero = classical_estimates(table(unmarked=[100, 100, 0, 100, 100]))
    gap = classical_estimates(table(unmarked=[100, 100, None, 100, 100], recaptured=[10, 10, 0, 10, 10]))
    assert totals(zero)["petersen"] == totals(gap)["petersen"] == pytest.approx(4000)
    assert "No catch" not in str(zero.warnings)
    assert "No catch was observed in 3" in str(gap.warnings) and "set aside" in str(gap.warnings)


def test_dropped_values_do_not_leak():
    one = table(unmarked=[30, 90, 99999, 200, 70], recaptured=[10, 99, 8, 12, 9])
    other = table(unmarked=[30, 90, 5, 200, 70], recaptured=[10, 0, 8, 12, 9])
    one, other = (classical_estimates(each, drop_catch=3, drop_marks=2) for each in (one, other))
    assert one == other and one.counts == {"marked": 400, "recaptured": 39, "unmarked": 390}


def test_one_trial_serves_the_season_and_skips_the_tests():
    frame = table(marked=[0, 0, 200, 0, 0], recaptured=[0, 0, 20, 0, 0], unmarked=[50, 120, 300, 150, 40])
    result = classical_estimates(frame)
    assert totals(result)["stratified_chapman"] == pytest.approx(660 * 201 / 21)
    assert not result.tests and result.skipped["complete_mixing"] == "there is only one trial"
    assert "counts only their catch" in classical_estimates(frame, min_recaptures=0).warnings[0]
    with pytest.raises(InputError, match="no marked fish was recaptured"):
        classical_estimates(frame.assign(recaptured=0))


@pytest.mark.parametrize(
    ("options", "strata"),
    [
        ({}, ["1-2", "3-4", "5"]),
        ({"min_recaptures": 7}, ["1-2", "3-5"]),
        ({"min_recaptures": 99}, ["1-5"]),
        ({"pool": "1-3"}, ["1-3", "4", "5"]),
    ],
)
def test_pooling(options, strata):
    result = classical_estimates(table(recaptured=[8, 0, 0, 9, 2]), **options)
    assert [part.strata for part in result.strata] == strata


def test_dates_are_pooled():
    frame = table().assign(stratum=pd.date_range("2024-03-04", periods=5, freq="7D"))
    assert (
        classical_estimates(frame, pool="2024-03-05..2024-03-12").strata[0].strata == "2024-03-04..2024-03-11"
    )


def test_lags_give_darroch():
    result = classical_estimates(table(LAGGED))
    assert totals(result)["darroch"] == pytest.approx(4000, rel=1e-4)
    assert result.tests["darroch_fit"].df == 1 and "stratified_chapman" in result.skipped
    dropped = totals(classical_estimates(table(LAGGED), drop_catch=3))
    assert (dropped["petersen"], dropped["darroch"]) == pytest.approx((4000, 4000), rel=1e-4)
    same_week = table().rename(columns={"recaptured": "lag0"})
    assert totals(classical_estimates(same_week)) == totals(classical_estimates(table()))


def test_a_matrix_file_with_pooling(shared, command):
    path = shared / "classical" / "data" / "conne_1992.csv"
    printed = command(
        "classical", path, "--pool-releases", "1-2,5-6", "--pool-recoveries", "5-6", "--json"
    ).json
    assert printed["population"]["darroch"]["estimate"] == pytest.approx(74671, abs=1)
    assert printed["tests"]["darroch_fit"]["statistic"] == pytest.approx(19.594, abs=1e-3)
    unpooled = classical_estimates(path.with_name("conne_1991.csv"), min_recaptures=0)
    assert "no mark released in 6" in unpooled.skipped["darroch"]


def test_groups_add_up():
    result = classical_estimates(table(wild=70, hatchery=30).drop(columns="unmarked"), groups="wild,hatchery")
    assert result.groups["wild"]["petersen"].estimate == pytest.approx(3500)
    assert result.groups["hatchery"]["petersen"].estimate == pytest.approx(1500)
    assert totals(result)["petersen"] == pytest.approx(5000)


def test_several_seasons(command, tmp_path):
    path = tmp_path / "years.csv"
    pd.concat([table(season=2015, recaptured=0), table(season=2016)]).to_csv(path, index=False)
    early, late = command("classical", path, "--drop-catch", "2016:1", "--json").json["seasons"]
    assert early["skipped"]["chapman"] and late["counts"]["unmarked"] == 400
    assert command("classical", path, "--season", 2016, "--drop-catch", 1, "--json").json == late
    assert "Season 2016: 500 marked" in command("classical", path).out
    assert "as in 2015:1" in command("classical", path, "--drop-marks", 1).err
    assert "Choose from: 2015, 2016" in command("classical", path, "--season", 1999).err


@pytest.mark.parametrize(
    "options",
    [
        {"yates": True},
        {"marks_exposed": True},
        {"pool_releases": "1-2"},
        {"min_recaptures": 3},
        {"marked": 5},
    ],
)
def test_an_option_with_no_effect_is_refused(options):
    with pytest.raises(InputError, match="has no effect"):
        classical_estimates(table(), **options)


@given(st.integers(0, 10**6), st.integers(1, 7), st.integers(1, 3))
def test_any_sparse_season_gets_an_estimate_or_a_reason(seed, strata, lags):
    generator = np.random.default_rng(seed)
    recaptured = generator.choice([0, 0, 1, 9], (strata, lags))
    effort = generator.choice([0, 0.5, 1, 1], strata)
    season = Season(
        strata=tuple(range(strata)),
        marked=recaptured.sum(axis=1) + generator.choice([0, 50, np.nan], strata),
        recaptured=recaptured,
        catch={
            name: np.where(effort > 0, generator.choice([0, 3, 400, np.nan], strata), np.nan) for name in "ab"
        },
        effort=effort,
        gear=generator.choice([1, 1, 2], strata),
        lagged=lags > 1,
    )
    result = season_estimates(season)
    assert {*result.unmarked, *result.skipped} >= {"chapman", "stratified_chapman", "darroch"}
    assert all(each.se >= 0 and 0 <= each.lower <= each.upper for each in result.unmarked.values())
    assert "does not exist" not in classical_text(result)


def test_darroch_pools_until_the_releases_can_be_told_apart(shared):
    path = shared / "data" / "conne-1987-smolts.csv"
    result = classical_estimates(path)
    darroch = result.unmarked["darroch"]
    assert abs(darroch.estimate - 70_500) < darroch.se  # BTSPAS's median.
    assert any("Darroch pools the releases" in note for note in result.notes)


def test_a_matrix_numbered_apart_needs_no_shift(shared):
    path = shared / "classical" / "data" / "harrison_2011.csv"
    assert totals(classical_estimates(path)) == pytest.approx(
        totals(classical_estimates(path, recovery_shift=5))
    )


def test_one_travelling_mark_does_not_turn_off_the_allowance_for_effort():
    columns = {"marked": [500, 0, 500], "unmarked": [200, 360, 200], "effort": [1, 0.4, 1]}
    still, moved = (
        classical_estimates(table(columns, lag0=[50 - late, 0, 50], lag1=[late, 0, 0])) for late in (0, 1)
    )
    assert still.unmarked["petersen"].estimate == pytest.approx(1300 / 0.1)
    assert moved.unmarked["petersen"].estimate == pytest.approx(1300 / 0.1, rel=0.02)
    assert any("out for all or part of 2." in warning for warning in moved.warnings)


@pytest.mark.study
def test_pooled_intervals_cover_when_travelling_marks_meet_uneven_effort():
    random, effort, covered = np.random.default_rng(1), np.array([1, 1, 0.15, 0.15, 0.15, 1, 1, 1]), 0
    marked = np.array([500] * 7 + [0])
    chances = 0.1 * np.c_[0.6 * effort, 0.4 * np.append(effort[1:], 0)]
    for _ in range(200):
        lags = random.multinomial(marked, np.c_[chances, 1 - chances.sum(axis=1)])
        catch = random.binomial(20_000, 0.1 * effort)
        columns = {"marked": marked, "lag0": lags[:, 0], "lag1": lags[:, 1], "effort": effort}
        found = classical_estimates(table(columns, unmarked=catch)).unmarked["chapman"]
        covered += found.lower < 160_000 < found.upper
    assert covered >= 190 - 3 * np.sqrt(200 * 0.95 * 0.05)
