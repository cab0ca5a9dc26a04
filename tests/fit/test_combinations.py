"""Parts and options that could give a wrong total only in combination. The answers are hand arithmetic."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan

import recapture
from recapture import InputError
from recapture.sampler import hamiltonian
from tests.fit.test_field_faults import MODELS, assert_about, fit, weeks


def test_chains_that_never_move_have_not_converged(monkeypatch):
    def refuse_every_move(target, work, state, moves, thin, draws):
        advance(target, work, state, moves._replace(steps=moves.steps[:0]), thin, draws)
        moves.outcomes[:, :2] = [[-np.inf], [1]]
        moves.outcomes[:, 2:] = state.values[moves.watched, :1]
        draws[:] = state.values[:, :1]

    advance = hamiltonian.advance
    monkeypatch.setattr(hamiltonian, "advance", refuse_every_move)
    result = recapture.fit(weeks(marked=100, recaptured=10, unmarked=[100] * 5), seed=1, chains=4)
    assert result.diagnostics.max_rhat < 1.01
    assert not result.converged


@pytest.mark.parametrize("seed", range(12))
def test_chains_leave_a_poor_first_guess(seed):
    table = weeks(
        marked=300, lag0=[16, 13, 9, 8, 18, 20, 16, 17], lag1=[15, 21, 18, 6, 19, 8, 17, 0], unmarked=350
    )
    options = {"travel": "lognormal", "available": "40/50", "draws": 100, "seed": seed}
    assert all(np.ptp(recapture.fit(table, "btspas", **options).quantity("available"), axis=1) > 0)


def test_a_run_may_start_or_end_across_new_year():
    strata = [49, 50, 51, 52, 1, 2, 3, 4, 2, 3, 4, 5]
    table = weeks(season=[2020] * 8 + [2021] * 4, stratum=strata, marked=100, recaptured=10, unmarked=100)
    early = fit(table, run_start=51, season=2021)
    assert early.trapping.seasons[0].strata == (51, 52, 1, 2, 3, 4, 5)
    assert_about(early.total(first=2), 4000)
    late = fit(table[:4], "pooled", run_end=3)
    assert late.trapping.seasons[0].strata == (49, 50, 51, 52, 1, 2, 3)
    assert_about(late.total(), 4000)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"run_start": 9}, "after the season's last"), ({"run_start": 4}, "leave out every fish")],
)
def test_a_run_cannot_exclude_the_whole_catch(options, message):
    with pytest.raises(InputError, match=message):
        fit(weeks(marked=100, recaptured=10, unmarked=[50, 100, 50, 0, 0]), **options)


@pytest.mark.parametrize("model", MODELS)
def test_extra_gear_multiplies_capture(model):
    table = weeks(marked=200, recaptured=[20, 40, 20, 20], unmarked=[100, 200, 100, 100], gear=[1, 2, 1, 1])
    assert_about(fit(table, model).total(), 4000)


def test_extra_gear_cannot_take_capture_past_certainty():
    table = weeks(marked=[20, 20, 20, 0], recaptured=[20, 18, 19, 0], unmarked=100, gear=2)
    assert fit(table, "stratified").draws["capture_probability"].max() <= 0.5
    with pytest.raises(InputError, match="Divide the gear column by 2"):
        fit(table)
    with pytest.raises(InputError, match="second number of at least 1"):
        fit(table, "stratified", prior={"capture": "beta(0.5, 0.5)"})


# Under `stratified`, twelve flat priors on p outweigh the side study.
@pytest.mark.parametrize("model", [model for model in MODELS if model != "stratified"])
def test_lost_marks_without_lags(model):
    table = weeks(marked=1000, recaptured=[48, 52] * 6, unmarked=500)
    assert_about(fit(table, model, available="33/66").total(), 60_000)


def test_a_blank_cell_of_one_group_loses_no_other():
    table = weeks(marked=500, recaptured=50, wild=200, hatchery=[700, nan, 700, 700, nan, 700])
    pooled, smooth = (fit(table, model, groups="wild,hatchery") for model in ("pooled", "smooth"))
    np.testing.assert_array_equal(pooled.total(), pooled.total("wild") + pooled.total("hatchery"))
    assert any("leaves it out of the total" in warning for warning in pooled.warnings)
    assert smooth.share_not_fished() == pytest.approx(14_000 / 54_000, abs=0.06)


def test_a_known_p_stands_in_for_trials_only_in_its_own_stratum():
    table = weeks(marked=0, recaptured=0, unmarked=[90, 90])
    assert_about(fit(table, known_p={1: 0.9, 2: 0.9}).total(), 200)
    with pytest.raises(InputError, match="no recapture"):
        fit(table, known_p={1: 0.9})


@pytest.mark.parametrize("recaptured", [0, 1])
def test_a_dropped_catch_keeps_its_trial_whatever_its_count(recaptured):
    table = weeks(marked=400, recaptured=[40, 40, recaptured, 40], unmarked=[100, 100, nan, 100])
    assert fit(table, "pooled", drop_catch=3).trapping.trials.all()


def test_the_square_of_two_values_is_refused():
    table = pd.DataFrame(
        {"stratum": range(4), "marked": 50, "recaptured": 5, "unmarked": 9, "flow": [1, 3] * 2}
    )
    with pytest.raises(InputError, match="only two values"):
        fit(table, covariate="flow^2")


def test_fish_of_a_dropped_trial_count_in_every_population():
    table = weeks(marked=1000, recaptured=50, unmarked=[500] * 4)
    classical = recapture.classical_estimates(table, drop_marks=[2])
    assert classical.population["chapman"].estimate - classical.unmarked["chapman"].estimate == pytest.approx(
        4000
    )
    assert (fit(table, drop_marks=[2]).draws["marks"] == 4000).all()


def test_a_forecast_learns_a_coming_jump_from_past_seasons():
    run = [100] * 6 + [1000] * 4
    seasons = [weeks(season=year, marked=500, recaptured=50, unmarked=run) for year in range(2020, 2025)]
    ahead = recapture.forecast(pd.concat(seasons), as_of=5, jump_after=6, seed=1)
    assert 46_000 / 2 < np.median(ahead.fit.total()) < 46_000 * 2
    assert np.quantile(ahead.fit.total(), 0.975) < 46_000 * 10


def test_each_dated_season_can_declare_its_end():
    days = [f"{year}-03-{day:02}" for year in (2023, 2024) for day in (1, 8, 15)]
    table = weeks(season=[day[:4] for day in days], stratum=days, marked=100, recaptured=10, unmarked=100)
    result = fit(table, run_end="2023-03-29,2024-03-08")
    assert [str(result.run_span(number)[1]) for number in (0, 1)] == ["2023-03-29", "2024-03-08"]
