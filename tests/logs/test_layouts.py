"""A simulated river, logged as different programmes would. Each layout must give the river's own table."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas import DataFrame

from recapture import InputError, import_logs

RANDOM = np.random.default_rng(3)
DAYS = pd.date_range("2024-03-04", periods=70)
FISH = RANDOM.poisson(8 + 220 * np.exp(-(((np.arange(70) - 35) / 14) ** 2)) * RANDOM.lognormal(0, 0.3, 70))
OTHERS = RANDOM.poisson(25, 70)
RELEASED = DAYS[8::16]
MARKS = RANDOM.integers(250, 400, 4)
COLOURS = ["red", "blue", "green", "red"]
BY_NIGHT = RANDOM.multinomial(MARKS, [0.09, 0.04, 0.02, 0.85])[:, :3]
BACK = DataFrame(
    {"Date": day + pd.Timedelta(days=night), "Mark": colour, "Count": count}
    for day, colour, counts in zip(RELEASED, COLOURS, BY_NIGHT, strict=True)
    for night, count in enumerate(counts, 1)
)
BY_COLOUR = BACK.pivot_table("Count", "Date", "Mark").reset_index()
DAILY_BACK = BACK.set_index("Date")["Count"].reindex(DAYS, fill_value=0).to_numpy()
PART = FISH // 4
SCALE = np.where(FISH % 2, 1, 2)
EVE = DAYS - pd.Timedelta(days=1)


def daily(**columns):
    return DataFrame({"Date": DAYS, **{name.replace("_", " "): cells for name, cells in columns.items()}})


def twice(*columns):
    """Two rows a day, from pairs of a name and its two values."""
    pairs = {name: np.column_stack([np.resize(each, 70) for each in two]).ravel() for name, *two in columns}
    return DataFrame({"Date": DAYS.repeat(2), **pairs})


def releases(**columns):
    return DataFrame({"Date": RELEASED, **{name.replace("_", " "): own for name, own in columns.items()}})


def logs(**changed):
    base = {
        "catch": daily(Count=FISH),
        "visits": daily(),
        "releases": releases(Released=MARKS, Recaptured=BY_NIGHT.sum(axis=1)),
    }
    given = {name: log for name, log in (base | changed).items() if log is not None}
    return given if "visits" in given else given | {"visits_from_catch": True}


def assert_true_table(imported, effort=1.0):
    table = imported.table
    assert table["unmarked"].tolist() == FISH.reshape(-1, 7).sum(axis=1).tolist()
    assert_allclose(table["effort"], effort, atol=1e-5)
    trials = imported.trials
    assert trials["marked"].tolist() == MARKS.tolist()
    assert trials["recaptured"].tolist() == BY_NIGHT.sum(axis=1).tolist()


TWO_COUNTS = ("Count", FISH - PART, PART)
BY_MARK = releases(Mark=COLOURS, Released=MARKS)
PLAIN = {
    "two checks a day": logs(catch=twice(("Check", "AM", "PM"), ("Hours", 14, 10), TWO_COUNTS), visits=None),
    "two like checks": logs(catch=twice(("Diel", "N", "D"), ("Hours", 12, 12), TWO_COUNTS), visits=None),
    "a day's hours twice": logs(catch=twice(("Check", 1, 2), ("Hours", 24, 24), TWO_COUNTS), visits=None),
    "round the clock": logs(visits=daily(Set_time="7:00", Check_time="7:00")),
    "days as a duration": logs(visits=daily(**{"Duration (d)": 1})),
    "day of the year": logs(catch=DataFrame({"Year": 2024, "Julian day": range(64, 134), "Count": FISH})),
    "live and dead": logs(catch=daily(Live=FISH - PART, Dead=PART, Total=FISH)),
    "a running total": logs(catch=daily(Catch=FISH, Season_total=FISH.cumsum(), Catch_per_hour=FISH // 24)),
    "each day's total": logs(catch=twice(("Stage", "fry", "parr"), TWO_COUNTS, ("Total fish", FISH, FISH))),
    "a column for each mark": logs(releases=BY_MARK, recaptures=BY_COLOUR),
    "those in the catch log": logs(catch=daily(Unmarked=FISH).merge(BY_COLOUR, how="left"), releases=BY_MARK),
    "marks among the catch": logs(catch=pd.concat([daily(Count=FISH, Mark="none"), BACK]), releases=BY_MARK),
    "a flag for recaptures": logs(
        catch=pd.concat([daily(Count=FISH, Recap="N"), BACK.drop(columns="Mark").assign(Recap="Y")]),
        releases=releases(Released=MARKS),
    ),
    "recaptures by the catch": logs(
        catch=daily(Unmarked=FISH, Recaps=DAILY_BACK), releases=releases(Released=MARKS)
    ),
    "a release beside each day's": logs(
        releases=DataFrame(
            {"Date": BACK["Date"], "Release date": RELEASED.repeat(3), "Released": MARKS.repeat(3)}
        ).assign(Recaptured=BACK["Count"])
    ),
    "recaptures with their parts": logs(
        releases=releases(
            Released=MARKS,
            Recaps=BY_NIGHT.sum(axis=1),
            **{f"Day {night + 1}": BY_NIGHT[:, night] for night in range(3)},
            **{"% Recaptured": [15, 14, 16, 15]},
        )
    ),
}


@pytest.mark.parametrize("layout", PLAIN)
def test_a_plain_layout_is_read_unasked(layout):
    assert_true_table(import_logs(**PLAIN[layout]))


def over_two_days(second_recaptures):
    first = releases(Released=MARKS - 80, Recaptured=BY_NIGHT.sum(axis=1))
    second = first.assign(Date=RELEASED + pd.Timedelta(days=1), Released=80, Recaptured=second_recaptures)
    return pd.concat([first, second])


BOTH_STAGES = pd.concat(
    [releases(Released=MARKS, Recaptured=BY_NIGHT.sum(axis=1)), releases(Released=900, Recaptured=20)]
)
# Each with the options of the answer that is right.
DOUBTFUL = {
    "a factor": (logs(catch=daily(Count=FISH // SCALE, Exp_factor=SCALE)), "catch.exp-factor=multiply"),
    "a ratio": (
        logs(catch=daily(Count=FISH // SCALE, Subsample=[f"1:{each}" for each in SCALE])),
        "catch.subsample=divide",
    ),
    "a percentage": (
        logs(catch=daily(Count=FISH // SCALE, **{"% Sampled": 100 // SCALE})),
        "catch.sampled=divide",
    ),
    "a sample's count": (
        logs(catch=daily(N=np.minimum(FISH, 30), Total_smolts=FISH)),
        "catch.total-smolts=instead",
    ),
    "a second catch": (logs(catch=daily(Catch=FISH - PART, Day_catch=PART)), "catch.day-catch=add"),
    "two catches": (logs(catch=daily(AM_catch=FISH - PART, PM_catch=PART)), "catch.count=AM catch|PM catch"),
    "species and their total": (
        logs(catch=daily(CO=FISH, ST=OTHERS, Total=FISH + OTHERS)),
        "catch.count=CO",
    ),
    "dated by the set": (
        logs(catch=daily(Count=FISH).assign(Date=EVE), visits=daily(Set_date=EVE)),
        "catch.dated-by=set",
    ),
    "hours saved as days": (logs(visits=daily(Hours_fished=1)), "visits.few-hours=days"),
    "further marks": (
        logs(releases=releases(Marked=MARKS - 90, PIT_released=90, Recaptured=BY_NIGHT.sum(axis=1))),
        "releases.pit-released=add",
    ),
    "marks on two banks": (
        logs(releases=releases(Released_left=MARKS - 90, Released_right=90, Recaps=BY_NIGHT.sum(axis=1))),
        "releases.marked=Released left|Released right",
    ),
    "recaptures by night": (
        logs(releases=releases(Released=MARKS, **{f"Day {n + 1}": BY_NIGHT[:, n] for n in range(3)})),
        "releases.recaptured=Day 1|Day 2|Day 3",
    ),
    "a draft beside its copy": (
        logs(catch=[daily(Count=FISH), daily(Count=FISH + 1)]),
        "catch.overlap.the-catch-table.the-catch-table.2024-03-04=first",
    ),
    "marks over two days": (logs(releases=over_two_days(np.nan)), "releases.no-recaptures=before"),
    "their recaptures on both": (
        logs(releases=over_two_days(BY_NIGHT.sum(axis=1))),
        "releases.same-recaptures=once",
    ),
    "blanks for no recapture": (
        logs(
            releases=releases(Released=MARKS),
            recaptures=daily(Recaps=np.where(DAILY_BACK, DAILY_BACK, np.nan))[9:],
        ),
        "recaptures.no-count=zero",
    ),
    "recaptures beside the catch": (
        logs(releases=BY_MARK, recaptures=BACK.rename(columns={"Count": "Marked"}).assign(Catch=90)),
        "recaptures.count=Marked",
    ),
    "one daily sheet": (
        logs(
            catch=daily(Unmarked=FISH, Recaptures=DAILY_BACK).merge(releases(Marked=MARKS), how="left"),
            visits=None,
            releases=None,
        ),
        "releases.daily=latest",
    ),
    "trials of other fish": (
        logs(releases=BOTH_STAGES.assign(Code=["CO"] * 4 + ["CM"] * 4)),
        "releases.Code=co",
    ),
    "trials of another stage": (
        logs(
            catch=twice(("Stage", "smolt", "fry"), ("Count", FISH, OTHERS)),
            releases=BOTH_STAGES.assign(**{"Life stage": ["smolt"] * 4 + ["fry"] * 4}),
            where=["Stage=smolt"],
        ),
        "releases.Life stage=smolt",
    ),
}


@pytest.fixture
def settled(asked, answered):
    """Import with this answer, which the one question must offer."""

    def importing(given, value):
        (question,) = asked(import_logs, **given)
        (answer,) = (each for each in question.remedies if each.settings[0].value == value)
        return import_logs(**answered(given, answer))

    return importing


@pytest.mark.parametrize("layout", DOUBTFUL)
def test_a_doubtful_layout_gets_one_question(settled, layout):
    assert_true_table(settled(*DOUBTFUL[layout]))


@pytest.mark.parametrize(
    ("visits", "answer"),
    [
        (daily(TrapStartDate=EVE, TrapStartTime="19:00", SampleTime="07:00", FlowSetTime=300), None),
        (daily(**{"Time fished (min)": 720}), None),
        (daily(Soak_time="12h 00m"), None),
        (
            daily(Hours=np.resize([11, 12, 11, 12, 11, 12, 12], 70), Minutes=np.resize([30] * 6 + [0], 70)),
            None,
        ),
        (
            daily(Set_time=np.resize(["19:00", "19:00", "7:00"], 70), Check_time="7:00"),
            "visits.am-or-pm=evening",
        ),
        (
            daily(Set_time=["9:00 PM", "9:00"] * 35, Check_time="9:00 AM"),
            "visits.am-or-pm=evening",
        ),
        (daily(Date_set=EVE, Cone_down="19:00", Cone_up="07:00"), "visits.set_time=Cone down"),
        (daily(Start=1900, Stop=700), "visits.set_time=Start"),
    ],
)
def test_a_trap_that_fishes_by_night(settled, visits, answer):
    given = logs(visits=visits)
    assert_true_table(settled(given, answer) if answer else import_logs(**given), effort=0.5)


def test_sets_that_never_follow_their_checks_may_be_of_the_evening(settled):
    given = logs(visits=daily(Set_time="8:00", Check_time="6:00"))
    assert_true_table(settled(given, "visits.am-or-pm=evening"), effort=10 / 24)


def test_a_visits_columns_may_be_filled_on_its_first_row_alone():
    catch = twice(("Stage", "fry", "parr"), TWO_COUNTS, ("Soak hrs", 12, np.nan))
    assert_true_table(import_logs(**logs(catch=catch, visits=None)), effort=0.5)


def test_a_catch_that_was_filled_in_is_asked_about(settled):
    catch = daily(Count=FISH, Type=["Actual"] * 63 + ["Estimated"] * 7)
    assert settled(logs(catch=catch), "catch.type.estimated=off").table["unmarked"].sum() == FISH[:63].sum()


@pytest.mark.parametrize(
    ("name", "usual", "out", "answer"),
    [
        ("Notes", None, "RST up", "catch.notes.not-fishing=off"),
        ("Temp", 8.5, None, "catch.temp.unvisited=off"),
    ],
)
def test_zeros_at_the_peak_with_a_sign_of_an_outage(settled, name, usual, out, answer):
    is_out = np.isin(range(70), [36, 37, 38])
    catch = daily(Count=FISH * ~is_out, **{name: np.where(is_out, out, usual)})
    assert settled(logs(catch=catch, visits=None), answer).table["effort"][5] == pytest.approx(4 / 7)


def test_blocks_side_by_side(save):
    catch = daily(Catch=FISH)
    blocks = pd.concat([catch[:36], catch[36:].reset_index(drop=True)], axis=1)
    assert_true_table(import_logs(**logs(catch=save(blocks.to_csv(index=False)))))


def test_a_heading_over_two_columns(save, settled):
    rows = daily(live=FISH - PART, dead=PART, other=OTHERS).to_csv(index=False, header=False)
    catch = save("Date,Chinook,,Coho / ,Live,Mort,Live / " + rows)
    given = logs(catch=catch)
    assert_true_table(settled(given, "catch.count=Chinook (Live)|Chinook Mort"))


@pytest.fixture
def workbook(tmp_path):
    def write(sheets):
        with pd.ExcelWriter(tmp_path / "catch.xlsx") as book:
            for name, table in sheets.items():
                table.to_excel(book, sheet_name=name, index=False)
        return logs(catch=tmp_path / "catch.xlsx", visits=None)

    return write


MONTHS = dict(list(daily(Count=FISH).groupby(DAYS.month_name(), sort=False)))


def test_a_sheet_for_each_month(workbook, settled, tmp_path):
    summary = DataFrame({"Month": list(MONTHS), "Fish": [1, 2, 3]})
    imported = import_logs(**workbook(MONTHS | {"Summary": summary}))
    assert_true_table(imported)
    assert imported.account["file"].iloc[69].endswith("catch.xlsx [May]")

    given = workbook(MONTHS | {"May": MONTHS["May"].rename(columns={"Date": "When", "Count": "Smolts"})})
    given["column"] = ["catch.count=Smolts"]
    imported = settled(given, "catch=March|April|May")
    imported.save_answers(tmp_path / "answers.toml")
    assert_true_table(import_logs(**given, answers=tmp_path / "answers.toml"))


@pytest.mark.parametrize(
    "sheets", [MONTHS | {"All": daily(Count=FISH)}, {"Chum": MONTHS["March"], "Coho": MONTHS["May"]}]
)
def test_copies_and_other_fish_are_not_joined(workbook, sheets):
    with pytest.raises(InputError, match="has the sheets"):
        import_logs(**workbook(sheets))


def test_dates_that_a_spreadsheet_swapped(workbook):
    typed = [date(day.year, day.day, day.month) if day.day <= 12 else f"{day:%d/%m/%Y}" for day in DAYS]
    given = workbook({"Sheet1": DataFrame({"Date": typed, "Count": FISH})})
    with pytest.raises(InputError, match="swapped day and month"):
        import_logs(**given)
    assert_true_table(import_logs(**given, date_order="dmy"))


def test_a_question_on_origin_does_not_hide_that_on_recaptures_not_entered(asked, answered):
    days = DAYS[2::10]
    origins = ["wild"] * 2 + ["hatchery"] * 2 + ["wild"] * 3
    given = logs(
        releases=DataFrame({"Date": days, "Batch": list("ABCDEFG"), "Released": 300, "Origin": origins}),
        recaptures=DataFrame({"Batch": list("ABCDEF"), "Count": [40, 41, 4, 5, 42, 43]}),
    )
    questions = asked(import_logs, **given)
    assert [question.kind for question in questions] == ["which_trials", "recaptures_stop"]
    imported = import_logs(**answered(given, *(question.remedies[0] for question in questions)))
    assert imported.trials["recaptured"].tolist() == [40, 41, 42, 43]


@pytest.mark.parametrize("names", [("Set date", "Pull date"), ("Deployed", "Retrieved")])
@pytest.mark.parametrize("pulls", [[69], [2, 9, 69]])
def test_visits_that_are_deployments(names, pulls):
    visits = DataFrame(dict(zip(names, [[EVE[0], *DAYS[pulls[:-1]]], DAYS[pulls]], strict=True)))
    assert_true_table(import_logs(**logs(visits=visits)))
    visits["Hours"] = 12 * (visits[names[1]] - visits[names[0]]).dt.days
    assert_true_table(import_logs(**logs(visits=visits)), effort=0.5)


def test_a_deployment_with_holes_in_its_catch(asked):
    visits = DataFrame({"Set date": EVE[:1], "Pull date": DAYS[-1:]})
    weekend = logs(visits=visits, catch=daily(Count=FISH).drop([33, 34]))
    by_day = import_logs(**weekend, by="day").table["unmarked"]
    assert_allclose(by_day[33:36], FISH[35] / 3, atol=1)
    (question,) = asked(import_logs, **logs(visits=visits, catch=daily(Count=FISH).drop(range(30, 45))))
    assert question.kind == "catch_stops"


def test_recaptures_in_two_catch_files_that_spell_them_differently():
    catch = daily(Unmarked=FISH, Recaps=DAILY_BACK)
    for spelling in ("RECAPS", "Recaptures"):
        files = [catch[:35], catch[35:].rename(columns={"Recaps": spelling})]
        assert_true_table(import_logs(**logs(catch=files, releases=releases(Released=MARKS))))


def test_counts_with_unknown_names_take_one_round(asked):
    given = logs(
        catch=daily(Indiv=FISH - PART, Dead=PART), releases=releases(Out=MARKS, Back=BY_NIGHT.sum(axis=1))
    )
    assert len(asked(import_logs, **given)) == 4
    columns = ["catch.count=Indiv", "releases.marked=Out", "releases.recaptured=Back"]
    assert_true_table(import_logs(**given, column=columns, answer=["catch.dead=add"]))


def test_time_fished_as_a_fraction(settled):
    imported = settled(logs(visits=daily(Run="18/24")), "visits.run=time")
    assert_true_table(imported, effort=0.75)


def test_chores_and_small_talk_get_no_question():
    visits = daily(
        Trap_cleaned=np.where(FISH % 2, "Y", "N"),
        Last_cleaned=EVE,
        Date_installed=EVE[0],
        Notes=np.where(FISH % 3, "river dropping", "rain stopped at 9"),
    )
    assert_true_table(import_logs(**logs(visits=visits)))
    few = np.random.default_rng(1).poisson(2.5, 70)
    sparse = import_logs(daily(Count=few), daily(Notes=[f"river at {day} cm" for day in range(70)]))
    assert sparse.table["unmarked"].sum() == few.sum()


def test_a_rare_stop_that_may_not_be_the_traps_is_asked_about(asked):
    visits = daily(Notes=np.where(DAYS.day_of_year == 100, "warden stopped by", ""))
    (question,) = asked(import_logs, **logs(visits=visits))
    assert question.kind == "visit_code"


def test_sheets_of_other_names_can_be_read_as_one(workbook, answered):
    given = workbook({"Upper crew": daily(Count=FISH)[:30], "Flood crew": daily(Count=FISH)[30:]})
    with pytest.raises(InputError) as stop:
        import_logs(**given)
    assert_true_table(import_logs(**answered(given, stop.value.notice.remedies[-1])))


def test_a_sheet_of_temperatures_is_no_catch(workbook):
    temperatures = DataFrame({"Date": DAYS - pd.Timedelta(days=200), "Temp": 4.5})
    assert_true_table(import_logs(**workbook({"Catch": daily(Count=FISH), "Logger": temperatures})))
