"""Marked fish at fences, in outages and across seasons. The answers are hand arithmetic."""

import numpy as np
import pandas as pd
import pytest

import recapture
from recapture import InputError, plots
from recapture.options.results import Questions
from recapture.planning.analysis import analysis_like
from recapture.season.answers.questions import answers
from recapture.season.model.outlining import reported_outline
from recapture.season.views.report.sections import methods
from tests.fit.test_field_faults import assert_about, assert_same_draws, fit, weeks

# 1,000 fish pass each week, and a tenth of those that meet the trap are caught.
OUTAGE = weeks(
    marked=1000, recaptured=[100, 40, 40, 100], unmarked=[100, 40, 40, 100], effort=[1, 0.4, 0.4, 1]
)
TRAVEL = weeks(marked=[1000] * 7 + [0], lag0=[60] * 7 + [0], lag1=[40] * 7 + [0], unmarked=500)
FENCE = weeks(
    marked=100, lag0=[60, 62, 58, 6, 5, 7], lag1=[40, 38, 4, 4, 5, 0], unmarked=[900] * 3 + [90] * 3
)


def warned(result, text):
    return any(text in warning for warning in result.warnings)


def test_fish_marked_at_another_site_pass_during_an_outage():
    result = fit(OUTAGE, two_sites=True)
    assert_about(result.total(), 4000)
    assert not warned(result, "marks_exposed")


def test_one_site_says_what_it_assumes_of_an_outage():
    assert warned(fit(OUTAGE, model="btspas"), "part of strata 2 to 3")
    assert not warned(fit(OUTAGE.assign(effort=0.97)), "marks_exposed")


def test_two_sites_change_no_draw_at_full_effort():
    table = OUTAGE.drop(columns="effort")
    assert_same_draws(fit(table, "btspas"), fit(table, "btspas", two_sites=True))


@pytest.mark.parametrize("model", ["smooth", "btspas"])
def test_a_fence_may_catch_every_travelling_mark(model):
    result = fit(FENCE, model, known_p="1..3=1")
    assert (result.total(last=3) == 2700).all()
    assert_about(result.total(first=4), 2700)


def test_marks_cannot_go_missing_at_a_perfect_fence():
    lossy = FENCE.assign(lag0=[50, 62, 58, 6, 5, 7])
    with pytest.raises(InputError, match=r"marks of stratum 1 were never recaptured.*`available`"):
        fit(lossy, known_p="1..3=1")
    assert_about(fit(lossy, known_p="1..3=1", available="19/20").total(), 5400)


def test_a_wrong_known_p_is_named_and_the_trial_is_not_blamed():
    plain = fit(weeks(marked=200, recaptured=[20, 21] * 3, unmarked=100), known_p={3: 0.9})
    assert warned(plain, "rests on the known")
    assert not warned(plain, "drop_marks")
    assert warned(fit(TRAVEL, known_p={4: 0.9}), "100 marks were recaptured in stratum 4, where the known")
    assert not warned(fit(TRAVEL, known_p={4: 0.1}), "known_p")


def test_drifting_travel_does_not_contradict_a_known_p():
    slow = np.linspace(0.98, 0.1, 10)
    table = weeks(marked=[1000] + [100] * 9, unmarked=500)
    table = table.assign(lag0=(table.marked * (1 - slow) / 2).round(), lag1=(table.marked * slow / 2).round())
    table.loc[9, "lag1"] = 0
    assert not warned(fit(table, known_p={1: 0.5}), "known_p")


def test_marks_released_before_the_run_starts_may_arrive_in_it():
    table = weeks(marked=[400, 50, 0], lag0=[0, 30, 0], lag1=[400, 20, 0], unmarked=[0, 600, 500])
    result = fit(table, two_sites=True, known_p="..=1", run_start=2)
    assert result["total_population"].median == 1550


def test_recaptured_marks_are_known_to_have_come_by():
    table = weeks(marked=[30] * 4, recaptured=[16, 17, 16, 17], unmarked=100)
    marks = fit(table, known_p="..=0.95", available="6/10").draws["marks"]
    # Of the 54 that were not seen, a share 0.05 q / (1 - 0.95 q) slipped by, with q near 0.58.
    assert marks.min() >= 66
    assert marks.mean() == pytest.approx(66 + 3.6, abs=0.3)


def test_marks_count_only_within_the_run_and_the_range():
    result = fit(weeks(marked=[100, 200, 300, 400], recaptured=40, unmarked=100), two_sites=True, run_end=3)
    assert (result.draws["marks"] == 600).all()
    assert warned(result, "400 fish were marked in stratum 4")
    assert result.derive("population[2..3]") == pytest.approx(result.total(first=2, last=3) + 500)
    (row,) = answers(result, Questions(between="2..3")).between
    assert row.population.median == pytest.approx(row.unmarked.median + 500)
    assert result.tables(between="2..3")["between"]["name"].tolist() == ["unmarked", "population"]
    assert result.target(row.population.median).reached.median < 4


@pytest.mark.parametrize("option", ["drop_marks", "drop_catch"])
@pytest.mark.parametrize("text", ["2..3", "2-3"])
def test_a_range_drops_each_of_its_strata(option, text):
    table = weeks(marked=100, recaptured=[10, 30, 2, 10, 12], unmarked=100)
    assert_same_draws(fit(table, **{option: text}), fit(table, **{option: [2, 3]}))
    ranged, listed = (recapture.classical_estimates(table, **{option: each}) for each in (text, [2, 3]))
    assert ranged == listed
    assert " of strata 2 to 3." in methods(fit(table, **{option: text}))


def test_travel_time_is_reported():
    result = fit(TRAVEL)
    whole, *releases = result.record()["travel"]
    assert [row.stratum for row in releases] == list(range(1, 8))
    # 700 recaptures give the share a standard error of 0.02.
    assert whole.shares == pytest.approx((0.6, 0.4), abs=0.02)
    assert whole.lower < 0.4 < whole.upper
    assert result.tables()["travel"]["lag1"][0] == whole.shares[1]
    assert f"{whole.median:.2f}" in str(result).partition("mean lag, in weeks")[2]
    assert "mean lag, in weeks" in result.report_html()


@pytest.fixture(scope="module")
def two_years():
    """Each year has 4,000 wild and 8,000 hatchery fish, and p is 0.1."""
    years = {2022: (90, 50, 250), 2023: (50, 100, 200)}
    return pd.concat(
        weeks(season=year, marked=[1000] * 4, recaptured=back, clipped=clipped, unclipped=unclipped)
        for year, (back, clipped, unclipped) in years.items()
    )


BY_SEASON = {"available": "2022=180/200,2023=100/200", "clip_share": "2022=0.25,2023=0.5"}


def test_side_studies_and_clip_shares_may_differ_by_season(two_years, tmp_path):
    result = recapture.load(fit(two_years, **BY_SEASON).save(tmp_path / "fit.nc"))
    for place, (year, share) in enumerate({2022: 0.9, 2023: 0.5}.items()):
        assert_about(result.total("wild", year), 4000)
        assert_about(result.total("hatchery", year), 8000)
        assert_about(result.quantity(f"available[{year}]"), share)
        assert_about(result.draws["marks"][..., place], 4000 * share)
    assert not recapture.check(result).misfits
    assert len(plots.available(result).axes[0].get_xticks()) == 2
    refit = reported_outline(analysis_like(result, 1, None, {}).set_up(result.table[1]))
    assert refit.side_studies == result.outline.side_studies[1:]
    np.testing.assert_array_equal(refit.grouping.shares[..., 0], result.outline.grouping.shares[..., -1])


def test_a_forecast_ignores_the_values_of_later_seasons(two_years):
    past = {"season": 2022, "as_of": 3, "seed": 1}
    named = recapture.forecast(two_years, **past, **BY_SEASON).fit
    plain = recapture.forecast(two_years, **past, available="180/200", clip_share=0.25).fit
    np.testing.assert_array_equal(named.total(), plain.total())


def test_a_value_with_no_season_stands_for_the_rest(two_years):
    alone = {"season": 2023, "alone": True}
    named = fit(two_years, **alone, available={2022: (180, 200), 2023: (100, 200)}, clip_share={2023: 0.5})
    rest = fit(two_years, **alone, available="2022=180/200,100/200", clip_share="2022=0.25,0.5")
    np.testing.assert_array_equal(named.total("wild"), rest.total("wild"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"available": "2022=180/200"}, "no side study for season 2023"),
        ({"available": "2021=180/200"}, "no season '2021'"),
        ({"available": "2022=1/2,2022=1/3"}, "two values for 2022"),
        ({"clip_share": "2022=0.25"}, "clipped in season 2023"),
        ({"clip_share": "2021=0.25"}, "'2021'.*2022"),
        ({"clip_share": "0.25,0.5"}, "two values"),
    ],
)
def test_values_by_season_must_cover_the_seasons(two_years, options, message):
    with pytest.raises(InputError, match=message):
        fit(two_years, **BY_SEASON | options)
