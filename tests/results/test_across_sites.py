"""Sites that differ in their seasons and groups: what is absent is not zero."""

import html
import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import recapture
from recapture import InputError
from recapture.options.fitting import FitOptions
from recapture.season.checks.goodness import check
from recapture.season.model.setup import set_up
from recapture.season.views.answers import asked_grids
from recapture.season.views.checks import trials_grid

QUICK = {"seed": 1, "chains": 4, "draws": 40, "burn_in": 100}
FRY, YEARLINGS = [5, 40, 90, 60, 20, 4], [9, 7, 3, 1, 0, 0]
SEASONS = {"deer": [2022, 2024], "lower": [2023, 2024], "upper": [2022, 2023, 2024]}


def season(site, year, start="03-04", **catch):
    strata = pd.date_range(f"{year}-{start}", periods=6, freq="7D")
    trials = {"marked": 0, "recaptured": 0} if site == "deer" else {"marked": 200, "recaptured": 20}
    return pd.DataFrame({"site": site, "season": year, "stratum": strata, **trials, **catch})


@pytest.fixture(scope="module")
def river():
    """Deer has no trial and counts no yearlings. Nor does Upper count them in 2023."""
    seasons = [
        season(
            site,
            year,
            fry=FRY,
            yearling=np.nan if site == "deer" or (site, year) == ("upper", 2023) else YEARLINGS,
        )
        for site, years in SEASONS.items()
        for year in years
    ]
    return recapture.fit(pd.concat(seasons), groups="fry,yearling", **QUICK)


@pytest.fixture(scope="module")
def broods():
    """Spring fish leave as fry and as yearlings, and fall fish as fry alone."""
    seasons = [
        season(
            site,
            year,
            **{f"fall_{year - 1}": FRY, f"spring_{year - 1}": FRY, f"spring_{year - 2}": YEARLINGS},
        )
        for site in ("lower", "upper")
        for year in SEASONS[site]
    ]
    table = pd.concat(seasons)
    return recapture.fit(table, groups=[name for name in table if "_20" in name], **QUICK)


def summed(fit, site, years, group=None):
    return sum(fit.total(group, f"{site}:{year}") for year in years)


def grid(fit, title, **questions):
    headers, rows = asked_grids(fit, fit.view(**questions).answers)[title]
    return [dict(zip(headers, row, strict=True)) for row in rows]


@pytest.mark.parametrize("time", ["all", "2020-01-01..2024-12-31"])
def test_sums_over_seasons_are_joined_in_those_that_the_sites_share(river, time):
    formula = f"unmarked[lower:{time}] / unmarked[upper:{time}]"
    shared = [2023, 2024]
    assert_allclose(river.derive(formula), summed(river, "lower", shared) / summed(river, "upper", shared))
    left_out, value = grid(river, "Sums and ratios", derive={"survival": formula})
    assert (left_out["Season"], left_out["Note"]) == ("2022", f"left out: there is no unmarked[lower:{time}]")
    assert value["Season"] == "2023 and 2024"
    assert river.tables(derive={"survival": formula})["derived"].seasons.tolist() == ["2023 and 2024"]


def test_each_site_keeps_its_own_seasons_where_none_is_joined_to_it(river):
    assert_allclose(river.derive("unmarked[all]", "upper"), summed(river, "upper", SEASONS["upper"]))
    change = summed(river, "lower", [2024]) / summed(river, "upper", [2022])
    assert_allclose(river.derive("unmarked[lower:2024] / unmarked[upper:2022]"), change)


def test_a_share_over_all_seasons_leaves_out_one_that_did_not_count_the_group(river):
    counted = [2022, 2024]
    share = summed(river, "upper", counted, "yearling") / summed(river, "upper", counted)
    assert_allclose(river.derive("yearling[upper:all] / unmarked[upper:all]"), share)


@pytest.mark.parametrize(
    "formula",
    ["yearling[upper] + yearling[deer]", "yearling[deer:all]", "fry[upper:2023] + yearling[upper:2023]"],
)
def test_a_group_that_was_not_counted_is_no_zero_in_a_formula(river, formula):
    with pytest.raises(InputError, match=r"yearling\[.*\] was not counted"):
        river.derive(formula)


def test_nor_is_it_a_point_of_a_trend(river):
    assert river.trend("fry", "upper").seasons == (2022, 2023, 2024)
    with pytest.raises(InputError, match="at least 3 seasons"):
        river.trend("yearling", "upper")


def test_nor_is_it_in_any_table(river):
    tables = river.tables(periods="month", between="2024-03-01..2024-03-31", target="yearling=50")
    for name in ("totals", "passage", "periods", "between"):
        rows = tables[name].query("group == 'yearling'").dropna(subset="median")
        assert set(rows.site) == {"lower", "upper"}
    assert set(tables["targets"].dropna(subset="chance").site) == {"lower", "upper"}
    assert river.record()["sites"][0]["seasons"][0]["groups"]["yearling"].median is None


def test_formulas_are_in_order_of_time_and_say_what_they_rest_on(river):
    rows = grid(river, "Sums and ratios", derive={"basin": "unmarked[deer] + unmarked[lower]"})
    assert [(row["Season"], row["Note"]) for row in rows] == [
        ("2022", "left out: there is no unmarked[lower]"),
        ("2023", "left out: there is no unmarked[deer]"),
        ("2024", "unmarked[deer]: rests on other sites; unmarked[deer]: lacks a group"),
    ]
    derived = river.record(derive={"survival": "unmarked[lower] / unmarked[upper]"})["derived"]
    assert [row.season for row in derived] == [2023, 2024]


def test_periods_say_what_they_rest_on(river):
    notes = {(row["Site"], row["Note"]) for row in grid(river, "Periods", periods="month")}
    assert notes == {
        ("deer", "rests on other sites"),
        ("lower", ""),
        ("upper", ""),
        ("upper", "lacks a group"),
    }


@pytest.mark.parametrize("title", ["upper:2023", "deer:2024"])
def test_a_group_that_was_not_counted_is_no_zero_in_python(river, title):
    name = f"total_yearling[{title}]"
    assert np.isnan(river.total("yearling", title)).all()
    assert np.isnan(river.fish("yearling", title)).all()
    assert river.summary(name).isna().all(axis=None)
    with pytest.raises(InputError, match="not counted"):
        river.target(5, "yearling", title)
    with pytest.raises(InputError, match="not counted"):
        river.timing(group="yearling", season=title)
    with pytest.raises(InputError, match="no value"):
        recapture.combine(f"2 * trap.{name}", {"trap": river})


@pytest.mark.parametrize("model", ["smooth", "stratified"])
def test_nor_in_words(model):
    table = pd.concat([season("upper", y, fry=FRY, yearling=c) for y, c in ((2022, 5), (2023, np.nan))])
    fit = recapture.fit(table, model, groups="fry,yearling", season=2023, **QUICK)
    view = fit.view(target="yearling=5")
    assert "Not counted, and so not in the total: yearling." in view.answer()
    assert view.record()["groups"]["yearling"].median is None
    assert view.answers.targets[0].chance is None
    assert "target" not in view.figures()


def test_a_total_says_that_it_lacks_a_group(river):
    def notes(formula):
        return {row.season: row.notes for row in river.record(derive={"ratio": formula})["derived"]}

    assert notes("unmarked[lower] / unmarked[upper]") == {2023: ("unmarked[upper]: lacks a group",), 2024: ()}
    assert notes("fry[lower] / fry[upper]") == {2023: (), 2024: ()}
    assert "unmarked[deer]: lacks a group" in notes("unmarked[deer] / unmarked[lower]")[2024]


def test_a_group_that_was_counted_only_later_makes_no_trend():
    years = range(2019, 2025)
    table = pd.concat(season("upper", y, fry=FRY, smolt=FRY if y > 2021 else np.nan) for y in years)
    trend = recapture.fit(table, groups="fry,smolt", **QUICK).trend()
    assert trend.left_out == (2019, 2020, 2021)


def test_a_brood_year_names_the_seasons_that_it_lacks(broods):
    lacking = {(row.site, row.group): row.lacking for row in broods.record()["brood_years"] if row.lacking}
    assert lacking == {
        ("lower", "spring_2021"): (2022,),
        ("lower", "spring_2023"): (2025,),
        ("upper", "spring_2020"): (2021,),
        ("upper", "spring_2023"): (2025,),
    }
    assert sorted(broods.tables()["brood_years"].lacking.dropna()) == ["2021", "2022", "2025", "2025"]
    assert "may be incomplete: no count in 2022" in str(broods)


def test_a_formula_takes_a_brood_year_whole_or_not_at_all(broods):
    with pytest.raises(
        InputError, match=r"spring_2021\[lower:all\] may be incomplete, with no count in 2022"
    ):
        broods.derive("spring_2021[lower:all] / spring_2021[upper:all]")
    later, earlier = (
        summed(broods, "lower", [2023, 2024], "spring_2022"),
        summed(broods, "upper", [2022, 2023], "spring_2021"),
    )
    assert_allclose(broods.derive("spring_2022[lower:all] / spring_2021[upper:all]"), later / earlier)


def test_a_brood_is_zero_outside_its_time(broods):
    assert_allclose(
        broods.derive("fall_2021 + fall_2022", "upper:2023"), broods.total("fall_2022", "upper:2023")
    )


def test_no_date_is_broken_across_lines(river, monkeypatch):
    monkeypatch.setattr("recapture.display.report.image_address", lambda figure: "data:,")
    timing = html.unescape(river.report_html()).partition("When each share")[2].partition("</table>")[0]
    dates = re.findall(r'(<span class="whole">)?\d{4}-\d\d-\d\d', timing)
    assert dates
    assert all(dates)


def test_a_bare_date_is_for_each_season_of_its_year():
    seasons = [
        season(site, year, "01-04" if site == "deer" else "03-04", unmarked=FRY)
        for site, years in SEASONS.items()
        for year in years
    ]
    ends = {"run_start": "2021-12-01,2022-12-01,2023-12-01", "run_end": "2022-06-30,2023-06-30,2024-06-30"}
    table = tuple(recapture.read_seasons(pd.concat(seasons)))
    found = set_up(table, FitOptions.of(ends)).trapping.seasons
    assert len(found) == 7
    for each in found:
        assert each.axis.find(date(each.name - 1, 12, 1)) == 0
        assert each.axis.find(date(each.name, 6, 30)) == len(each) - 1


@pytest.fixture(scope="module")
def single_trials():
    days = pd.to_datetime(["2024-03-05", "2024-03-07", "2024-03-12", "2024-03-19", "2024-03-21"])
    origins = ["wild", "hatchery", "wild", "wild", "hatchery"]
    log = pd.DataFrame({"date": days, "marked": 500, "recaptured": [50, 30, 55, 48, 28], "origin": origins})
    return recapture.fit(season("upper", 2024, unmarked=FRY)[["stratum", "unmarked"]], trial_log=log, **QUICK)


def test_the_workbooks_data_repeat_the_fit(single_trials, tmp_path):
    book = single_trials.save_tables(tmp_path / "results.xlsx")
    again = recapture.fit(book, sheet="Data", **QUICK)
    assert again["total_unmarked"] == single_trials["total_unmarked"]


def test_single_trials_can_be_told_apart(single_trials):
    headers, rows = trials_grid(check(single_trials).trials)
    assert headers[:3] == ["Trial", "Released", "Origin"]
    assert [row[:3] for row in rows[:2]] == [
        ["2024-03-04#1", "2024-03-05", "wild"],
        ["2024-03-04#2", "2024-03-07", "hatchery"],
    ]
