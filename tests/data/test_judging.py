"""Columns that matter by what they hold, whatever they are called."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from recapture import InputError, read_seasons
from recapture.tables.questions import Unanswered

BASE = {
    "week": [1, 2, 3, 4, 5, 6, 7, 8],
    "marked": [0, 200, 200, 0, 0, 200, 200, 0],
    "recaptured": [0, 20, 22, 0, 0, 19, 21, 0],
    "unmarked": [50, 120, 300, 0, 280, 200, 90, 40],
}
SHARES = np.array([1, 1, 0.5, 0, 1, 1, 1, 1])


def frame(columns, **changes):
    return pd.DataFrame(BASE | changes | columns)


def at(row, odd, usual):
    return [odd if each == row else usual for each in range(8)]


def questions(table, **options):
    with pytest.raises(Unanswered) as caught:
        read_seasons(table, **options)
    return caught.value.questions


def answered(table, choice=0, **options):
    """Take one answer to every question. That must settle them all."""
    given = {}
    for question in questions(table, **options):
        for setting in question.remedies[choice].settings:
            given.setdefault(setting.name, []).append(setting.value)
    (season, *_) = read_seasons(table, **options | given)
    return season


@pytest.mark.parametrize(
    ("name", "full"),
    [
        ("Sampling effort", 1),
        ("Trap operation", 1),
        ("PropWeekFished", 1),
        ("Uptime %", 100),
        ("No. of days trap operated", 7),
        ("Total hours sampled", 168),
        ("Minutes fished", 10_080),
    ],
)
def test_effort_that_is_plain_is_taken_and_said(name, full):
    (season,) = read_seasons(frame({name: SHARES * full}))
    assert_allclose(season.effort, SHARES)
    assert any(name in note for note in season.notes)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Anteil", SHARES),
        ("Tage", SHARES * 7),
        ("hrs", SHARES * 168),
        ("Abdeckung", SHARES * 100),
        ("Days out", (1 - SHARES) * 7),
        ("Hours not fishing", (1 - SHARES) * 168),
    ],
)
def test_effort_that_is_not_plain_is_asked_about(name, values):
    table = frame({name: values})
    assert [question.place.column for question in questions(table)] == [name]
    assert_allclose(answered(table).effort, SHARES)
    assert_array_equal(answered(table, -1).effort, np.ones(8))


@pytest.mark.parametrize(
    "column",
    [
        {"Status": at(3, "pulled", "ok")},
        {"Zustand": at(3, "B", "A")},
        {"RPM": [2.1, 3, 2.5, 0, 4, 3.3, 2, 2.2]},
        {"Outage": at(3, "yes", "no")},
        {"Comments": at(3, "Flood, trap out all week", None)},
    ],
)
def test_a_code_that_goes_with_no_catch_is_asked_about(column):
    assert_array_equal(answered(frame(column)).effort, at(3, 0, 1))
    assert answered(frame(column), -1).counted.all()


def test_void_trials():
    lost = {"recaptured": [0, 20, 0, 0, 0, 19, 21, 0]}
    for table in [
        frame({"Include": at(2, "N", "Y")}),
        frame({"QA": at(2, "void", "fine")}),
        frame({"Ort": at(2, "B", "A")}, **lost),
    ]:
        assert_array_equal(np.flatnonzero(answered(table).trials), [1, 5, 6])
    (plain,) = read_seasons(frame({"Valid trial": at(2, "no", "yes")}))
    assert_array_equal(np.flatnonzero(plain.trials), [1, 5, 6])
    assert "leaves out 1 trial" in plain.notes[0]


def test_counts_that_may_belong_with_others():
    assert_array_equal(answered(frame({"Morts": at(1, 10, 0)})).marked[1:3], [190, 200])
    assert_array_equal(answered(frame({"Late recaps": at(1, 3, 0)})).recaptured[1], [20, 3])
    assert answered(frame({"Plus count": at(2, 100, 0)})).total_catch[2] == 400
    assert answered(frame({"unassigned": at(2, 100, 0)})).total_catch[2] == 400
    assert_array_equal(answered(frame({"Traps": at(2, 1, 2)})).gear, at(2, 1, 2))
    assert_array_equal(answered(frame({"Cone": at(2, "half", "full")})).gear, at(2, 0.5, 1))
    assert list(answered(frame({"Hatchery": at(2, 100, 0)})).catch) == ["wild", "Hatchery"]
    assert questions(frame({"Remarks": at(2, "trap out 3 days", None)}))[0].kind == "perhaps_unfished"
    groups = frame({"fall": 5, "spring": 7, "Unclassified": 9}).drop(columns="unmarked")
    assert read_seasons(groups, groups="fall,spring")[0].total_catch[0] == 21
    assert list(answered(groups, groups="fall").catch) == ["fall", "spring"]


def test_all_is_asked_at_once():
    table = frame({"Tage": SHARES * 7, "Morts": at(1, 10, 0), "Use": at(2, "no", "yes")})
    table = table.rename(columns={"unmarked": "Catch"})
    assert {question.place.column for question in questions(table)} == {"Catch", "Tage", "Morts", "Use"}
    season = answered(table)
    assert_allclose(season.effort, SHARES)
    assert_array_equal(season.marked[1:3], [190, nan])


def test_the_surroundings_get_no_question_but_are_listed():
    others = {
        "Weather": at(3, "storm", "clear"),
        "Crew": at(3, "AB", "CD"),
        "Water temp": [7, 7, 5, 0, 7, 7, 6, 7],
        "Cloud cover": SHARES,
        "Efficiency": [nan, 0.1, 0.11, nan, nan, 0.095, 0.105, nan],
        "Fish sampled": [20, 20, 20, 0, 20, 20, 20, 7],
        "Mean length": [35, 36, 38, nan, 50, 60, 70, 80],
        "Hatchery release": at(2, 1, 0),
        "CPUE": [7, 17, 43, 0, 40, 29, 13, 6],
        "Trap morts": [1, 0, 3, 0, 2, 0, 0, 0],
    }
    (season,) = read_seasons(frame(others))
    assert (season.unused, season.notes) == (tuple(others), ())


def test_rows_that_repeat_point_to_the_column_that_parts_them():
    table = pd.concat([frame({"Station": "upper"}), frame({"Station": "lower"})])
    assert answered(table).site == "lower"
    moved = frame({"site": ["upper"] * 4 + ["lower"] * 4})
    assert (len(answered(moved)), len(answered(moved, -1))) == (4, 8)


def test_totals_with_no_label_do_not_count_twice():
    rows = frame({})
    total = rows.sum().to_frame().T
    for table in (pd.concat([total.assign(week=0), rows]), pd.concat([rows, total.assign(week=9)])):
        (season,) = read_seasons(table)
        assert (season.total_catch.sum(), len(season.notes)) == (1080, 1)
    years = [pd.concat([rows, total.assign(week=9)]).assign(season=year) for year in (2020, 2021)]
    assert questions(pd.concat(years))[0].kind == "unlabelled_total"


def test_names_may_hold_commas():
    table = frame({"Chinook, fall": 5, "Chinook, spring": 7, "coho": 1}).drop(columns="unmarked")
    names = ["Chinook, fall", "Chinook, spring", "coho"]
    assert list(read_seasons(table, groups=names)[0].catch) == list(answered(table).catch) == names


@pytest.mark.parametrize("headings", ["0,1,2", "X0,X1,X2", "Week 0,Week 1,Week 2"])
def test_columns_of_recovery_are_not_taken_for_lags(read, headings):
    matrix = f"week,marked,{headings},unmarked / 0,100,6,4,0,60 / 1,100,0,7,3,100 / 2,100,0,0,9,40"
    assert read(matrix).recaptured.tolist() == [[6, 4], [7, 3], [9, 0]]


def test_lags_are_not_taken_for_columns_of_recovery(read):
    rows = "1,100,6,4,0,60 / 2,100,7,3,0,100 / 3,100,9,0,0,40"
    assert read(f"week,marked,0,1,2,unmarked / {rows}").recaptured[1].tolist() == [7, 3, 0]
    named = f"week,marked,recovery 0,recovery 1,recovery 2,unmarked / {rows}"
    with pytest.raises(InputError) as caught:
        read(named)
    (setting,) = caught.value.notice.remedies[0].settings
    assert read(named, column=setting.value).recaptured[1].tolist() == [7, 3, 0]


def test_known_faults_of_effort(shared):
    (season,) = read_seasons(shared / "faults/effort-name.csv")
    assert_allclose(season.effort[9:11], [0, 0.571])
    (season,) = read_seasons(shared / "faults/ten-day-strata.csv")
    assert np.sum(season.total_catch / season.effort) == 320


@pytest.mark.parametrize(
    ("file", "command"), [("faults/trap-off/catch.csv", "import"), ("data/histories/hare.csv", "closed")]
)
def test_a_file_of_another_kind_names_its_command(shared, file, command):
    with pytest.raises(InputError) as caught:
        read_seasons(shared / file)
    assert caught.value.notice.remedies[0].command == command


@pytest.mark.parametrize("name", ["Not measured", "NotIdentified", "No run", "Count only", "unspecified"])
def test_fish_that_were_not_classed_are_not_left_out_of_the_groups(name):
    table = frame({"spring": BASE["unmarked"], name: BASE["unmarked"]}).rename(columns={"unmarked": "fall"})
    assert_array_equal(answered(table, groups="fall,spring").total_catch, 3 * table.fall)


RUN = np.array([20, 45, 130, 410, 880, 950, 620, 300, 110, 40, 12, 5])
MARKS = np.array([103, 211, 187, 254, 198, 143, 232, 176, 121, 99, 104, 87])
LONG = {"week": np.arange(12), "marked": MARKS, "recaptured": MARKS // 9, "unmarked": RUN}


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({"recaptured": None, "Recaptured (%)": 11}, "odd_count"),
        ({"unmarked": None, "Unmarked (expanded)": RUN}, "odd_count"),
        ({"unmarked": RUN.cumsum()}, "odd_count"),
        ({"marked": MARKS.cumsum(), "recaptured": (MARKS // 9).cumsum()}, "odd_count"),
        ({"marked": MARKS[:6].repeat(2), "recaptured": (MARKS // 9)[:6].repeat(2)}, "odd_count"),
        ({"Subsample": np.where(RUN > 500, "1:2", "1:1")}, "perhaps_subsample"),
        ({"Day catch": RUN // 3}, "perhaps_catch"),
        ({"PIT tagged": MARKS // 3}, "perhaps_marks"),
        ({"Following week": MARKS // 40}, "perhaps_recaptures"),
        ({"Type": np.where(RUN > 900, "estimated", "actual")}, "perhaps_unfished"),
    ],
)
def test_counts_that_may_not_be_what_they_seem(changes, kind):
    table = pd.DataFrame({name: cells for name, cells in (LONG | changes).items() if cells is not None})
    assert [question.kind for question in questions(table)] == [kind]
    assert_array_equal(answered(table, choice=-1).strata, LONG["week"])


@pytest.mark.parametrize(
    "changes",
    [
        {"unmarked": np.sort(RUN)},
        {"% Recaptured": 11},
        {"Unmarked fry": RUN // 3, "Unmarked parr": RUN - RUN // 3},
        {"Expansion factor": MARKS / (MARKS // 9)},
        {"Hatchery released": np.where(RUN > 900, 250_000, 0)},
    ],
)
def test_a_building_run_and_derived_columns_raise_no_question(changes):
    (season,) = read_seasons(pd.DataFrame(LONG | changes))
    assert_array_equal(season.recaptured[:, 0], MARKS // 9)


def test_minutes_and_blocks_side_by_side(read):
    names = "Week,Marked,Recaps,Unmarked,Effort (min)"
    season = read(f"{names},{names} / 1,50,5,10,10080,3,50,5,30,5040 / 2,50,5,20,10080,,,,,")
    assert_array_equal(season.catch["unmarked"], [10, 20, 30])
    assert_allclose(season.effort, [1, 1, 0.5])


@pytest.mark.parametrize("spelling", ["{}/7", "{} of 7", "{} of 7 days"])
def test_effort_as_a_fraction(spelling):
    days = [7, 7, 3, 0, 7, 5, 7, 7]
    cells = [spelling.format(each) for each in days]
    for name in ("Effort", "Days fished", "Operation"):
        assert_allclose(read_seasons(frame({name: cells}))[0].effort, np.divide(days, 7))
    (question,) = questions(frame({"Run": cells}))
    assert question.kind == "perhaps_effort"
    assert_allclose(read_seasons(frame({"Run": cells}), column="effort=Run")[0].effort, np.divide(days, 7))


def test_other_fractions_and_parts_of_the_catch_get_no_question():
    others = {
        "Page": ["1 of 2", "2 of 2"] * 4,
        "Starts": ["3/4", "3/11", "3/18", "3/25", "4/8", "4/15", "4/22", "5/7"],
        "Unmarked measured": np.minimum(BASE["unmarked"], 50),
    }
    assert_array_equal(read_seasons(frame(others))[0].effort, 1)


def test_counts_with_unknown_names_are_asked_about_at_once():
    names = {"marked": "Clipped & released", "recaptured": "Back", "unmarked": "Smolts"}
    asked = questions(frame({}).rename(columns=names))
    for question, (role, name) in zip(asked, names.items(), strict=True):
        assert f"{role}={name}" in [answer.settings[0].value for answer in question.remedies]
