"""Trials that err or fail, marks that meet outages, and flow."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy.special import expit

import recapture
from recapture import InputError
from recapture.models.counts import TABLE_GRID
from recapture.season.model import faults
from recapture.season.model.flow import names_flow
from tests.fit.test_field_faults import assert_same_draws, fit, weeks

# 10,000 fish pass in each of 12 weeks, and a tenth of those that meet the trap are caught.
STEADY = weeks(marked=500, recaptured=[50] * 12, unmarked=1000)
FLOWS = [300, 320, 900, 1500, 700, 400, 350, 300, 1200, 600, 380, 310]


def kinds(result):
    return [warning.notice.kind for warning in result.warnings]


def changed(table, stratum, **values):
    table = table.astype(dict.fromkeys(values, float))
    table.loc[table.stratum == stratum, list(values)] = list(values.values())
    return table


def ends(result):
    return np.quantile(result.total(), [0.025, 0.975])


@pytest.mark.parametrize(("marked", "recaptured"), [(400, 0), (100, 7), (5000, 600)])
def test_the_table_is_the_integral_that_it_stands_for(marked, recaptured):
    table = faults.Faults(*(np.array([value], float) for value in (marked, recaptured, 0.1, 0.01))).tables[0]
    errors, falls = np.linspace(-1.5, 1.5, 601), np.linspace(-8, 14, 2201)
    error_density = stats.norm.pdf(errors, faults.ERROR_MEAN, faults.LEAST_ERROR)
    low, high = faults.FLOOD_FALLS
    fall_density = 0.08 * stats.gamma.pdf(falls, faults.FAILURE_SHAPE, scale=faults.FAILURE_SCALE)
    fall_density += 0.02 * stats.gamma.pdf(-falls, faults.FAILURE_SHAPE, scale=faults.RISE_SCALE)
    fall_density += 0.01 * stats.uniform.pdf(falls, low, high - low)

    def likelihood(x):
        binomial = stats.binom.pmf(recaptured, marked, expit(x - falls[:, None] + errors))
        sound = integrate.trapezoid(binomial * error_density, errors)
        return 0.89 * sound[800] + integrate.trapezoid(sound * fall_density, falls)

    points = np.searchsorted(TABLE_GRID, [-5, -2.6, -2, -1, 1])
    assert np.ptp(table[points] - np.log([likelihood(x) for x in TABLE_GRID[points]])) < 0.03


def test_a_failed_trial_is_named_and_does_not_move_the_total():
    result = fit(changed(STEADY, 5, recaptured=0))
    assert np.median(result.total()) == pytest.approx(120_000, rel=0.05)
    (suspect,) = result.suspects
    assert (suspect.label, suspect.marked, suspect.recaptured) == ("5", 500, 0)
    assert suspect.failure > 0.95
    # The median of Beta(1, 501) is 1 in 723.
    assert suspect.total_if_believed.median == pytest.approx(110_000 + 723_000, rel=0.15)
    assert "suspect_trial" in kinds(result)
    assert not fit(STEADY).suspects


def test_two_sound_trials_are_not_called_failed_for_one_that_is_far_too_high():
    table = weeks(marked=[0, 0, 1000, 0] * 3, recaptured=[0, 0, 20, 0] * 3, unmarked=200)
    result = fit(changed(table, 7, recaptured=160))
    assert ends(result)[0] < 120_000 < ends(result)[1]
    (suspect,) = result.suspects
    assert suspect.label == "7"
    assert suspect.total_if_believed.median < 0.7 * np.median(result.total())
    assert "suspect_trial" in kinds(result)


def test_large_trials_that_scatter_by_the_least_error_show_no_lack_of_fit():
    errors = faults.LEAST_ERROR * stats.norm.ppf((np.arange(30) * 7 % 30 + 0.5) / 30)
    result = fit(weeks(marked=20_000, recaptured=np.round(20_000 * expit(errors - 2)), unmarked=1000))
    assert 0.3 < recapture.check(result).p_values["deviance"]["recaptures"] < 0.7


def test_a_very_low_trial_may_be_a_flood_above_all_in_high_water():
    low = changed(STEADY, 4, recaptured=8)
    assert ends(fit(low))[1] > 110_000 + 1000 / (8 / 500) * 0.8
    high_water, low_water = (
        fit(low.assign(flow=500 + sign * (low.stratum == 4) + low.stratum / 100)) for sign in (1, -1)
    )
    assert high_water.draws["trial_failure"][..., 3].mean() < 0.8 < low_water.suspects[0].failure


def test_trinity_needs_no_trial_dropped(shared):
    path = shared / "data/trinity-2003-chinook.csv"
    whole, dropped = recapture.fit(path, seed=1), recapture.fit(path, drop_marks=41, seed=1)
    assert whole.converged and ends(whole)[0] < 5.67e6 < ends(whole)[1]
    assert np.median(whole.total()) == pytest.approx(np.median(dropped.total()), rel=0.15)


def trial_log(tmp_path, **columns):
    pd.DataFrame(columns).to_csv(tmp_path / "trials.csv", index=False)
    return {"trial_log": tmp_path / "trials.csv"}


def test_one_of_a_week_s_trials_can_fail_and_be_dropped(tmp_path):
    log = trial_log(tmp_path, stratum=[2, 5, 5, 9], marked=[500, 500, 600, 500], recaptured=[50, 50, 1, 50])
    catch = STEADY[["stratum", "unmarked"]]
    result = fit(catch, **log)
    assert [suspect.label for suspect in result.suspects] == ["5#2"]
    assert np.median(result.total()) == pytest.approx(120_000, rel=0.08)
    assert recapture.check(result).trials.table().marked.tolist() == [500, 500, 600, 500]
    assert not fit(catch, **log, drop_marks="5#2").suspects
    assert_same_draws(recapture.load(result.save(tmp_path / "fit.nc")), result)


def test_unmarked_fish_are_caught_as_wild_marks_are(tmp_path):
    hatchery = np.arange(12) % 3 > 0
    origin = np.where(hatchery, "hatchery", "natural")
    log = trial_log(
        tmp_path, stratum=range(1, 13), marked=1000, recaptured=100 - 50 * hatchery, origin=origin
    )
    catch = STEADY[["stratum", "unmarked"]].assign(flow=FLOWS)
    result = fit(catch, **log)
    assert_same_draws(result, fit(catch, **log, covariate="origin"))
    assert np.median(fit(catch, **log, covariate="none").total()) > 150_000
    assert result["slope[origin=hatchery]"].median == pytest.approx(-0.75, abs=0.15)
    assert np.median(result.total()) == pytest.approx(120_000, rel=0.12)
    assert "slope[log(flow)]" in result.draws


def test_only_hatchery_marks_are_set_apart_whatever_else_is_written_or_asked(tmp_path):
    origins = ["Wild", "wild", "", "not recorded", "wild/hatchery", "N. Fork Hatchery", "HATCHERY", "H"]
    hatchery = np.arange(8) >= 5
    trials = {"stratum": range(1, 9), "marked": 2000, "recaptured": 200 - 100 * hatchery}
    log = trial_log(tmp_path, **trials, origin=origins, length=[50, 70] * 4)
    catch = STEADY[["stratum", "unmarked"]]
    result = fit(catch, **log, covariate="length")
    assert result.outline.trial_covariates.keys() == {"length", "origin=hatchery"}
    assert result.outline.trial_covariates["origin=hatchery"].tolist() == hatchery.tolist()
    assert "hatchery_marks" in kinds(fit(catch, **log, drop_marks="1..5"))
    assert "origin=Wild" not in fit(catch, **log, covariate="origin").outline.trial_covariates


def test_new_trials_scatter_and_fail():
    result = fit(STEADY)
    counts = result.predict_recaptures([0] + [10_000] * 11)
    assert counts.shape == result.fish().shape and not counts[..., 0].any()
    assert np.median(counts[..., 1:]) == pytest.approx(1000, rel=0.1)
    assert (counts[..., 1:] < 400).mean() == pytest.approx(0.09, abs=0.02)
    assert fit(STEADY, model="pooled").predict_recaptures(10_000).min() > 700
    with pytest.raises(InputError, match="one for each of the season's 12 strata"):
        result.predict_recaptures([100, 100])


@pytest.mark.parametrize("exposed", [True, False])
def test_exposure_is_learnt_where_trials_can_tell(exposed):
    effort = np.array([1, 0.4] * 6)
    table = weeks(marked=1000, recaptured=100 * effort**exposed, unmarked=1000 * effort, effort=effort)
    result = fit(table)
    assert np.median(result.total()) == pytest.approx(120_000, rel=0.1)
    assert result["marks_exposed"].median == pytest.approx(float(exposed), abs=0.1)
    assert "exposure" not in kinds(result)


def test_the_interval_holds_both_readings_until_one_is_given(tmp_path, command):
    table = weeks(marked=1000, recaptured=[60] * 12, unmarked=600, effort=0.6)
    result = fit(table)
    assert ends(result)[0] < 120_000 and ends(result)[1] > 200_000
    assert "exposure" in kinds(result)
    table.to_csv(tmp_path / "season.csv", index=False)
    for flag, total in (("--marks-exposed", 120_000), ("--no-marks-exposed", 200_000)):
        answer = command("fit", tmp_path / "season.csv", flag, "--seed", 1, "--json").json
        assert answer["total"]["unmarked"]["median"] == pytest.approx(total, rel=0.05)
    log = trial_log(tmp_path, stratum=range(1, 13), marked=1000, recaptured=60, effort=1)
    own_rows = fit(table.drop(columns=["marked", "recaptured"]), **log)
    assert np.median(own_rows.total()) == pytest.approx(200_000, rel=0.05)


def test_two_days_fished_stand_only_roughly_for_a_week():
    table = changed(STEADY.assign(effort=1), 6, effort=2 / 7, unmarked=286)
    fish = fit(table, marks_exposed=False).fish()
    assert fish[..., 5].mean() == pytest.approx(10_000, rel=0.1)
    assert fish[..., 5].std() > 2 * fish[..., 4].std()


def test_flow_is_used_unless_it_is_turned_off():
    table = STEADY.assign(**{"Discharge (cfs)": FLOWS})
    result = fit(table)
    assert "log(Discharge (cfs))" in result.assumptions.description
    assert_same_draws(result, fit(table, covariate="log(Discharge (cfs))"))
    assert_same_draws(fit(table, covariate="none"), fit(STEADY))
    assert_same_draws(fit(table, model="btspas"), fit(STEADY, model="btspas"))


def test_which_names_are_flow():
    assert all(map(names_flow, ["flow", "Flow_cfs", "meanDischarge", "streamflow", "Flow at Logan (m3/s)"]))
    assert names_flow("discharge_cubic_meters_per_second") and not names_flow("flow_station")
    others = ["logflow", "log_flow", "LnFlow", "flow_log10", "flow z", "FlowMeterEnd", "overflow", "flow_cd"]
    assert not any(map(names_flow, others))


@pytest.mark.parametrize(
    "flow",
    [
        0,
        -999,
        500,
        [np.nan] * 9 + FLOWS[:3],
        ["ice", *FLOWS[1:]],
        ["high", "low"] * 6,
        np.linspace(-0.5, 2, 12),
    ],
)
def test_an_unusable_flow_leaves_the_fit_as_without_it(flow):
    result = fit(STEADY.assign(flow=flow))
    assert_same_draws(result, fit(STEADY))
    assert "flow_unused" in kinds(result)


@pytest.mark.parametrize("code", [0, -999, 9999, 1e-6])
def test_a_code_for_no_reading_is_a_blank(code):
    table = STEADY.assign(flow=FLOWS)
    coded, blank = changed(table, 4, flow=code), fit(changed(table, 4, flow=np.nan))
    assert_same_draws(fit(coded), blank)
    assert_same_draws(fit(coded, model=blank.model), blank)


@pytest.mark.parametrize("own", [np.divide(FLOWS, 35.3), 9999])
def test_a_trial_s_own_flow_in_other_units_is_passed_over(tmp_path, own):
    log = trial_log(tmp_path, stratum=range(1, 13), marked=500, recaptured=50, flow=own)
    result = fit(STEADY[["stratum", "unmarked"]].assign(flow=FLOWS), **log)
    assert not result.outline.trial_covariates["log(flow)"].any()


def test_a_heavy_last_lag_is_pointed_out():
    table = weeks(marked=[500] * 8 + [0] * 3, lag0=[5] * 8 + [0] * 3, unmarked=500)
    heavy = table.assign(lag1=3 * table.lag0, lag2=2 * table.lag0)
    assert "lags_cut_short" in kinds(fit(heavy))
    assert "lags_cut_short" not in kinds(fit(heavy.assign(lag3=0)))


def test_with_lags_one_high_trial_does_not_make_failures_of_the_rest():
    recaptured = np.array([40, 40, 40, 600, 40, 40, 40, 40])
    table = weeks(marked=[2000] * 8, unmarked=[200, 400, 700, 900, 800, 500, 300, 100])
    late = np.append(recaptured[:-1] // 10, 0)
    lagged = fit(table.assign(lag0=recaptured - late, lag1=late))
    plain = fit(table.assign(recaptured=recaptured))["total_unmarked"]
    assert [suspect.label for suspect in lagged.suspects] == ["4"]
    assert plain.lower < lagged["total_unmarked"].median < plain.upper
