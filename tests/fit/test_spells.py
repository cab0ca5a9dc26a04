"""Several low trials in a row share one cause."""

import numpy as np
import pandas as pd
import pytest

from tests.fit.test_fallible import ends, kinds
from tests.fit.test_field_faults import fit

# A tenth of the fish are caught, and the catch is 140 a day for 8 weeks.
DAYS = pd.date_range("2021-03-01", periods=56).strftime("%Y-%m-%d")
USUAL_TOTAL = 56 * 1400


def trials(low_days, recaptured=4):
    return pd.DataFrame(
        {"date": DAYS, "marked": 200, "recaptured": np.where(np.isin(range(56), low_days), recaptured, 20)}
    )


def by_day(log):
    return fit(log.rename(columns={"date": "stratum"}).assign(unmarked=140))


def by_week(log, tmp_path):
    log.to_csv(tmp_path / "trials.csv", index=False)
    return fit(pd.DataFrame({"stratum": DAYS[::7], "unmarked": 980}), trial_log=tmp_path / "trials.csv")


@pytest.mark.parametrize("low_days", [range(21, 28), range(25, 30)])
def test_a_spell_of_low_capture_is_believed_by_day_and_by_week(low_days, tmp_path):
    truth = USUAL_TOTAL + len(low_days) * (7000 - 1400)
    log = trials(low_days)
    for result in by_day(log), by_week(log.sample(frac=1, random_state=1), tmp_path):
        # The spell's 20 to 28 recaptures leave its third of the total uncertain by a fifth.
        assert np.median(result.total()) == pytest.approx(truth, rel=0.1)
        assert ends(result)[0] < USUAL_TOTAL * 1.05 and ends(result)[1] > truth
        assert "low_spell" in kinds(result) and not result.suspects


def test_a_spell_with_no_recaptures_is_put_down_to_the_marks():
    result = by_day(trials(range(21, 28), recaptured=0))
    assert np.median(result.total()) == pytest.approx(USUAL_TOTAL, rel=0.05)
    assert [suspect.label for suspect in result.suspects] == list(DAYS[21:28])


def test_releases_of_one_day_make_no_spell(tmp_path):
    log = trials([24])
    result = by_week(pd.concat([log, *[log.iloc[[24]]] * 3]).assign(marked=200 + np.arange(59) % 5), tmp_path)
    assert "low_spell" not in kinds(result)


def test_hatchery_trials_make_no_spell_among_wild_ones(tmp_path):
    log = trials(range(21, 28))
    result = by_week(log.assign(origin=np.where(log.recaptured < 20, "hatchery", "wild")), tmp_path)
    assert "low_spell" not in kinds(result)
    assert np.median(result.total()) == pytest.approx(USUAL_TOTAL, rel=0.05)


def test_a_spell_in_another_season_is_not_reported():
    low, usual = (trials(days).rename(columns={"date": "stratum"}) for days in (range(21, 28), []))
    usual["stratum"] = usual.stratum.str.replace("2021", "2022")
    table = pd.concat([low.assign(season=2021), usual.assign(season=2022)]).assign(unmarked=140)
    result = fit(table, season=2022)
    assert "low_spell" not in kinds(result)
    assert np.median(result.total()) == pytest.approx(USUAL_TOTAL, rel=0.05)


def test_scattered_low_days_may_all_be_failures_or_all_be_floods(tmp_path):
    low_days = range(3, 56, 7)
    log = trials(low_days)
    if_floods = USUAL_TOTAL + len(low_days) * (7000 - 1400)
    for result in by_day(log), by_week(log, tmp_path):
        assert np.median(result.total()) == pytest.approx(USUAL_TOTAL, rel=0.08)
        assert ends(result)[0] < USUAL_TOTAL and ends(result)[1] > if_floods


def test_with_lags_the_interval_allows_that_scarce_marks_met_a_flood():
    back = np.where(np.isin(range(57), range(21, 28)), 2, 10)
    table = pd.DataFrame({"stratum": DAYS, "marked": 200, "lag0": back[:-1], "lag1": [*back[1:-1], 0]})
    result = fit(table.assign(unmarked=140))
    assert ends(result)[0] < USUAL_TOTAL * 1.05 and ends(result)[1] > USUAL_TOTAL + 7 * (7000 - 1400) * 0.8
