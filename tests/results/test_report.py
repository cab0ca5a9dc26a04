"""The report of a programme, as a reviewer reads it."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import recapture
from recapture import InputError
from recapture.display.document import Table
from recapture.season.answers.trend import trend
from recapture.season.data.labels import in_words
from recapture.season.views.answers import trend_sentences
from recapture.season.views.grids import groups_grid, seasons_grid

QUICK = {"seed": 1, "chains": 4, "draws": 100, "burn_in": 200}
NAMES = {"mill-creek": "Mill Creek", "deer-creek": "Deer Creek"}
YEARS = [*range(2001, 2009), 2015, 2016, 2017, 2018]


def weeks(**columns):
    counts = {"marked": 500, "recaptured": 50, "unmarked": [100, 400, 900, 800, 300, 100]}
    return pd.DataFrame({"stratum": range(1, 7), **counts, **columns})


@pytest.fixture(scope="module")
def programme():
    """Mill has trials in every third season, of which one failed, and Deer in all but one."""
    seasons = []
    for place, year in enumerate(YEARS):
        for site, tried in (("mill-creek", place % 3 == 0), ("deer-creek", year != 2003)):
            trials = {} if tried else {"marked": 0, "recaptured": 0}
            if (site, year) == ("mill-creek", 2004):
                trials["recaptured"] = [50, 50, 0, 50, 50, 50]
            seasons.append(weeks(site=site, season=year, flow=[9, 12, 20, 15, 11, 10], **trials))
    return recapture.fit(pd.concat(seasons), **QUICK)


@pytest.fixture(scope="module")
def page(programme):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("recapture.display.report.image_address", lambda figure: "data:,")
        return html.unescape(programme.report_html(label=NAMES))


def warning(fit, kind):
    return next(each for each in fit.warnings if each.notice.kind == kind)


def test_a_caution_counts_the_seasons_and_the_table_shows_them(programme, page):
    assert "no trial in 9 of the 24 seasons (see “borrowed”" in warning(programme, "no_trial")
    noted = [(row[0], row[1]) for row in seasons_grid(programme)[1] if "borrowed" in row[-1]]
    assert noted == [(s.site, str(s.name)) for s in programme.trapping.seasons if not s.trials.any()]
    assert [row[:2] for row in seasons_grid(programme)[1] if "suspect" in row[-1]] == [["mill-creek", "2004"]]
    assert page.count("“borrowed”: it has no trial") == 1


def test_a_place_is_named_in_words_and_its_label_is_given_as_typed(programme, page):
    suspect = warning(programme, "suspect_trial").notice
    assert "The trial in week 3 of 2004 at mill-creek has" in suspect.worded("command")
    assert "--drop-marks mill-creek:2004:3" in suspect.worded("command")
    assert "mill-creek:2004:3" in programme.view(label=NAMES).text()
    assert "The trial in week 3 of 2004 at Mill Creek has" in page
    assert not re.search(r"(?i)creek:\d", page)
    assert in_words("Mill:2016:41#2") == "release 2 in stratum 41 of 2016 at Mill"


def test_strata_of_many_seasons_are_counted(programme):
    trapping = programme.trapping
    few = np.isin(np.arange(len(trapping)), [0, 1, 3, 6, 72])
    assert trapping.named(few) == (
        "weeks 1 to 2, 4 of 2001 and week 1 of 2002 at deer-creek, and week 1 of 2001 at mill-creek"
    )
    many = np.arange(len(trapping)) % 6 == 2
    assert trapping.named(many) == "24 weeks (the first is week 3 of 2001 at deer-creek)"


def test_dated_strata_are_named_by_their_first_days(fit_of):
    trapping = fit_of("dated seasons").trapping
    assert trapping.named(np.arange(len(trapping)) == 1) == "the week of 2020-12-21"


def test_names_change_only_where_they_stand_for_a_site_or_a_group():
    counts = {"fry": 100, "smolt": 50, "marked": 500, "recaptured": 50}
    table = pd.concat(
        weeks(site=site, season=year, **counts | changes).drop(columns="unmarked")
        for site, year, changes in [
            ("1", "2009-10", {"smolt": np.nan}),
            ("1", "2010-11", {}),
            ("A", "2010-11", {"marked": 0, "recaptured": 0}),
        ]
    )
    fit = recapture.fit(table, groups="fry,smolt", drop_marks="1:2010-11:1", **QUICK)
    names = {"1": "Weir", "A": "Upper", "smolt": "Smolts"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("recapture.display.report.image_address", lambda figure: "data:,")
        page = html.unescape(fit.report_html(label=names))
    assert "There is no count of Smolts in season 2009-10 at Weir," in page
    assert "There is no trial at Upper:" in page
    assert "stratum 1 of 2010-11 at Weir" in page
    assert "“1” is Weir" in page
    assert re.findall(r">capture_level\[(\w+)", page) == ["Weir", "Upper"]
    # A spreadsheet would take this season for October 2009.
    assert re.search(r"<td[^>]*mso-number-format[^>]*>(<span[^>]*>)?2009-10<", page)
    assert re.search(r'<td sdval="(\d)(\d{3})" sdnum="1033;">\1,\2<', page)


def test_a_sites_name_changes_no_number(programme, page):
    assert "Unmarked fish passing at Mill Creek through each season" in page
    assert "could not be drawn" not in page
    swapped = {"mill-creek": "deer-creek", "deer-creek": "mill-creek"}
    for name in ("covariates", "run:mill-creek", "capture:mill-creek:2004"):
        plain, renamed = (
            programme.view(**asked).figure(name)().axes[0] for asked in ({}, {"label": swapped})
        )
        np.testing.assert_array_equal(plain.lines[0].get_ydata(), renamed.lines[0].get_ydata())
    for name in ("deer-creek", "2004", ""):
        with pytest.raises(InputError):
            programme.view(label={"mill-creek": name})


def test_a_trend_says_what_it_rests_on_and_is_explained_once(programme, page):
    mill, deer = (trend_sentences(programme, trend(programme, site=site), site)[0] for site in NAMES)
    assert "8 of those 12 seasons have no trial" in mill
    assert "no trial" not in deer
    assert (page.count("Trend over 12 seasons"), page.count("spells of good years")) == (2, 1)


def test_printed_tables_are_numbered_in_a_row(page):
    printed = page
    while "<details" in printed:
        printed = re.sub(r"<details((?!<details).)*?</details>", "", printed, flags=re.DOTALL)
    numbers = re.findall(r"<b>Table (\d+)", printed)
    assert numbers == [str(number + 1) for number in range(printed.count("<table"))]


def test_nothing_is_drawn_in_years_with_no_trapping(programme):
    axes = recapture.plots.capture(programme).axes[0]
    assert [bar.get_center()[0] for bar in axes.patches] == pytest.approx(YEARS)
    assert all(line.get_linestyle() == "None" for line in axes.lines)
    assert recapture.plots.timing(programme).axes[0].lines[0].get_ydata().tolist() == YEARS


def test_seasons_with_no_classical_estimate_are_left_out(programme):
    appendix = next(each for each in programme.view().document().appendices if "classical" in each.title)
    (table,) = (block for block in appendix.blocks if isinstance(block, Table))
    assert len(table.grid[1]) == 15
    assert "leaves out the 9 seasons" in table.caption


def test_the_methods_describe_what_was_fitted_and_only_that(programme, fit_of):
    shared = ["seasons share", "wanders from year to year", "Each site has its own", "met a flood"]
    assert all(words in programme.assumptions.description for words in shared)
    assert not any(words in fit_of("lags").assumptions.description for words in shared)
    assert "Each site" not in fit_of("seasons").assumptions.description
    assert "rate of their own" not in programme.assumptions.description

    log = pd.DataFrame({"stratum": range(1, 7), "marked": 500, "recaptured": 50})
    log["origin"] = ["wild", "hatchery"] * 3
    fit = recapture.fit(weeks(), trial_log=log, **QUICK)
    assert "slope[origin=hatchery]" in fit.parameters
    assert "“origin: hatchery” have a recapture rate of their own" in fit.assumptions.description


def test_a_group_says_when_much_of_the_catch_was_not_classed():
    table = weeks(fry=20, smolt=10, unassigned=70).drop(columns="unmarked")
    fit = recapture.fit(table, groups="fry,smolt", **QUICK)
    assert {row[-1] for row in groups_grid(fit)[1]} == {"70% of the catch was not classed"}
    assert "not classed" in fit.assumptions.description


def test_the_command_that_repeats_a_report_asks_its_questions(fit_of):
    assert fit_of("weekly").view(between="3..9").document().repeat.endswith("--between 3..9")


def test_notes_go_left_and_missing_numbers_right():
    table = Table((["Stratum", "Marked", "Group", "Note"], [["1", "-", "fry", "70% not classed"]]))
    assert table.wordy == [True, False, True, True]
