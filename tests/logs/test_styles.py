"""One made-up season, written in many programmes' words. Each gives the right table, or asks."""

import numpy as np
import pandas as pd
import pytest

from recapture import import_logs, read_seasons
from recapture.tables.questions import Unanswered

DAYS = pd.date_range("2024-04-01", periods=42)
FISH = 40 + np.arange(42) % 5 * 10
RANDOM = np.random.default_rng(1)
WEEK_3 = np.arange(42) // 7 == 2
SURROUNDINGS = {
    "Weather": RANDOM.choice(["clear", "rain", "snow"], 42),
    "Rain": RANDOM.choice(["Y", "N"], 42),
    "Crew": RANDOM.choice(["AB", "CD/EF"], 42),
    "Crew hours": RANDOM.choice([8, 12], 42),
    "WaterTempC": RANDOM.choice([12, 24], 42),
    "Cloud cover": RANDOM.choice([0, 0.5, 1], 42),
    "Debris": RANDOM.choice(["light", "heavy"], 42),
    "Cone RPM": RANDOM.choice([3.5, 4, 5], 42),
    "pH": np.full(42, 7.2),
    "Gage height (ft)": RANDOM.random(42),
    "QC": RANDOM.choice(["Y", "N"], 42),
    "Time": RANDOM.choice(["8:30", "1:15"], 42),
    "Comments": RANDOM.choice(["", "otter on the bank", "cleaned the drum"], 42),
}


def logs(**changed):
    base = {
        "catch": pd.DataFrame({"date": DAYS, "count": FISH}),
        "visits": pd.DataFrame({"date": DAYS}),
        "releases": pd.DataFrame({"batch": list("ABCDEF"), "date": DAYS[1::7], "released": 200}),
        "recaptures": pd.DataFrame({"batch": list("ABCDEF"), "date": DAYS[2::7], "count": 20}),
    }
    return {name: changed.get(name, lambda log: log)(log) for name, log in base.items()}


def sums(imported):
    table = imported.table
    nights = 7 * (table["effort"] * table.get("gear", 1)).sum()
    return [table["unmarked"].sum(), round(nights, 2), table["marked"].sum(), table["recaptured"].sum()]


WHOLE = [FISH.sum(), 42, 1200, 120]


def outcomes(answered, given, **options):
    """The sums, if nothing is asked; or else those that each answer to the one question gives."""
    try:
        return [sums(import_logs(**given, **options))]
    except Unanswered as stop:
        (question,) = stop.questions
    answers = [
        answer for answer in question.remedies if answer.settings[0].name not in ("group_by", "by_site")
    ]
    results = []
    for answer in answers:
        try:
            results.append(sums(import_logs(**given, **answered(options, answer))))
        except Unanswered:  # A wrong answer may raise new doubts.
            continue
    return results


def test_clean_logs_ask_nothing_and_list_what_was_not_used():
    def fish(log):
        log = log.assign(**{name: SURROUNDINGS[name] for name in ("Weather", "Crew", "Rain", "Comments")})
        single = log.assign(count=1, fork_length=60, Sex="F", Mort="N", Stage="parr", Scales="Y")
        return pd.concat(
            [log.assign(count=FISH - 2, Stage="smolt"), single, single.assign(Sex="M", Mort="Y")]
        )

    imported = import_logs(
        **logs(
            catch=fish,
            visits=lambda log: log.assign(**SURROUNDINGS),
            releases=lambda log: log.assign(**{name: values[:6] for name, values in SURROUNDINGS.items()}),
        )
    )
    assert sums(imported) == WHOLE
    assert set(imported.unused["visits"]) == set(SURROUNDINGS)
    assert not imported.warnings


@pytest.mark.parametrize(
    ("name", "on", "off"),
    [
        ("Operating", "Y", "N"),
        ("InWater", True, False),
        ("TrapCond", 1, 5),
        ("Etat", "en marche", "arret"),
        ("GearStatus", "Normal", "Pulled"),
        ("zz", "a", "b"),
        ("Trap", "on", "off"),
        ("Down", "", "x"),
        ("Effort", 24, 0),
        ("revs", 3000, 0),
        ("PctFished", 100, 0),
        ("Notes", "", "trap not fishing, high water"),
    ],
)
def test_a_trap_that_is_out_is_not_a_zero(answered, name, on, off):
    given = logs(
        catch=lambda log: log.assign(count=np.where(WEEK_3, 0, FISH)),
        visits=lambda log: log.assign(**{name: np.where(WEEK_3, off, on)}),
        recaptures=lambda log: log.assign(count=[20, 20, 0, 20, 20, 20]),
    )
    assert [FISH[~WEEK_3].sum(), 35, 1000, 100] in outcomes(answered, given)


@pytest.mark.parametrize(
    ("name", "full", "half"),
    [
        ("Soak (h)", 24, 12),
        ("Dauer", 24, 12),
        ("MinutesFished", 1440, 720),
        ("Sample duration", "24:00", "12:00"),
        ("frac", 1, 0.5),
        ("halfCone", "No", "Yes"),
        ("Cone setting", "Full", "Half"),
        ("Traps fishing", 2, 1),
        ("Config", "Y", "N"),
        ("halfConeID", 2, 1),
        ("Trap hours", 48, 24),
    ],
)
def test_half_the_fishing_power(answered, name, full, half):
    given = logs(visits=lambda log: log.assign(**{name: np.where(WEEK_3, half, full)}))
    assert [FISH.sum(), 38.5, 1200, 120] in outcomes(answered, given)


@pytest.mark.parametrize(
    ("name", "ours", "other"),
    [
        ("Art", "lax", "oring"),
        ("SpCode", 11, 32),
        ("Taxon", "kōaro", "inanga"),
        ("Rear", "W", "H"),
        ("AdClip", "", "AD"),
        ("Prov", "N", "Y"),
        ("Capture type", "New", "Recap"),
        ("Status", "U", "R"),
        ("Mark", "U", "M"),
        ("Fin", "none", "upper caudal"),
        ("Record type", "Catch", "Efficiency"),
    ],
)
def test_other_fish_are_not_added_in(answered, name, ours, other):
    def both(log):
        return pd.concat([log.assign(**{name: ours}), log.assign(**{name: other, "count": 7})])

    assert outcomes(answered, logs(catch=both))[0] == WHOLE


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("Valid", "T", "F"),
        ("Void", "", "x"),
        ("Result", "OK", "Failed"),
        ("Godk", "ja", "nej"),
        ("Reach", "a", "b"),
    ],
)
def test_a_void_trial_is_not_used(answered, name, good, bad):
    given = logs(
        releases=lambda log: log.assign(**{name: [good] * 5 + [bad]}),
        recaptures=lambda log: log.assign(count=[20] * 5 + [1]),
    )
    assert [FISH.sum(), 42, 1000, 100] in outcomes(answered, given)


@pytest.mark.parametrize(
    "columns",
    [
        {"Trap on": "18:00", "Trap off": "06:00"},
        {"Lowered": DAYS - pd.Timedelta("6h"), "date": DAYS + pd.Timedelta("6h")},
    ],
)
def test_clock_times_under_any_name(answered, columns):
    assert [FISH.sum(), 21, 1200, 120] in outcomes(answered, logs(visits=lambda log: log.assign(**columns)))


@pytest.mark.parametrize(
    ("name", "ours", "other"),
    [
        ("Include", "Y", "N"),
        ("Spp", "CHN", "COH"),
        ("RecapSite", "upper", "lower"),
        ("Event Site", "TRAP", "GRJ"),
        ("Gear", "screw trap", "antenna"),
    ],
)
def test_other_recaptures_are_not_added_in(answered, name, ours, other):
    def both(log):
        return pd.concat([log.assign(**{name: ours}), log.assign(**{name: other, "count": 9})])

    assert outcomes(answered, logs(recaptures=both))[0] == WHOLE


def test_a_date_in_three_columns_and_a_second_count(answered):
    catch = pd.DataFrame(
        {"Year": 2024, "Month": DAYS.month, "Day": DAYS.day, "count": FISH, "Ovriga": FISH + np.arange(42)}
    )
    caught = [each[0] for each in outcomes(answered, logs() | {"catch": catch})]
    assert caught == [FISH.sum(), FISH.sum() + catch["Ovriga"].sum(), catch["Ovriga"].sum()]


def test_every_column_renamed_takes_one_round(asked, answered):
    given = logs(
        catch=lambda log: log.set_axis(["Datum", "Antal"], axis=1),
        visits=lambda log: log.set_axis(["Dag"], axis=1),
        releases=lambda log: log.set_axis(["Grupp", "Utsatt", "Styck"], axis=1),
        recaptures=lambda log: log.set_axis(["Omgang", "Funnen", "Styck"], axis=1),
    )
    answers = [question.remedies[0] for question in asked(import_logs, **given)]
    assert sums(import_logs(**given, **answered({}, *answers))) == WHOLE


def test_a_failed_formula_matters_only_in_a_column_that_is_used(tmp_path, asked):
    given = logs(releases=lambda log: log.assign(Efficiency=["#DIV/0!", *[0.1] * 5]))
    given["releases"].to_excel(tmp_path / "releases.xlsx", index=False, engine="openpyxl")
    assert sums(import_logs(**given | {"releases": tmp_path / "releases.xlsx"})) == WHOLE
    given["catch"].assign(count=["#REF!", *FISH[1:]]).to_excel(
        tmp_path / "catch.xlsx", index=False, engine="openpyxl"
    )
    (question,) = asked(import_logs, **logs() | {"catch": tmp_path / "catch.xlsx"})
    assert (question.kind, question.place.row) == ("broken_cell", 2)


def test_idaho_layout_needs_no_options():
    fish = pd.concat(
        pd.DataFrame({"Date": days, "Species": "Chinook", "CMR": code, "Nfish": count})
        for code, days, count in [("C", DAYS, FISH - 30), ("M", DAYS, 30), ("RC", DAYS[1:], 3)]
    )
    operations = pd.DataFrame(
        {"Date": pd.date_range("2024-04-01", periods=49), "Operation": [1] * 41 + [0.5] + [0] * 7}
    )
    imported = import_logs(fish, operations)
    assert sums(imported) == [FISH.sum(), 41.5, 41 * 30, 41 * 3]
    assert imported.summary().query("reason == 'as a recapture'")["fish"].sum() == 123


def test_two_traps_under_any_name(answered):
    def both(log):
        return pd.concat([log.assign(Enhet="vanster"), log.assign(Enhet="hoger")[~WEEK_3]])

    assert [2 * FISH.sum() - FISH[WEEK_3].sum(), 38.5, 1200, 120] in outcomes(
        answered, logs(catch=both, visits=both), nights=1
    )


def test_several_sites():
    def both(log):
        upper = log.assign(site="Upper Weir")
        lower = log.assign(site="Lower")[3:]
        return pd.concat([upper, lower.assign(batch=lower["batch"] + "2") if "batch" in log else lower])

    imported = import_logs(**logs(catch=both, visits=both, releases=both, recaptures=both), by_site=True)
    by_site = imported.table.groupby("site")[["unmarked", "marked"]].sum()
    assert by_site.to_dict("list") == {"unmarked": [FISH[3:].sum(), FISH.sum()], "marked": [600, 1200]}
    assert [season.site for season in read_seasons(imported.table)] == ["Lower", "Upper Weir"]


def test_several_files_and_their_overlap(asked):
    given = logs()
    early, late = given["catch"][:20], given["catch"][20:].rename(columns={"count": "Qty"})
    assert sums(import_logs(**given | {"catch": [early, late]})) == WHOLE
    overlapping = given | {"catch": [given["catch"][:22], late]}
    assert asked(import_logs, **overlapping)[0].fish == FISH[20:22].sum()
    assert sums(import_logs(**overlapping, answer="catch.repeats=once")) == WHOLE


def test_groups_of_several_columns_with_merged_codes():
    def classed(log):
        return pd.concat(
            log.assign(run=run, brood=year) for run, year in [("F", 2023), ("LF", 2023), ("S", 2022)]
        )

    imported = import_logs(
        **logs(catch=classed), group_by="run,brood", recode=["run:F|LF=fall", "run:S=spring"]
    )
    assert imported.table[list(imported.groups)].sum().to_dict() == {
        "fall_2023": 2 * FISH.sum(),
        "spring_2022": FISH.sum(),
    }


def test_a_trial_knows_the_nights_that_it_was_exposed_to():
    """Half of the marks pass on each of two nights, and the trap is out on the last trial's second."""
    second = pd.DataFrame({"batch": list("ABCDE"), "date": DAYS[3:35:7], "count": 20})
    given = logs(
        catch=lambda log: log.drop(38),
        visits=lambda log: log.drop(38),
        recaptures=lambda log: pd.concat([log, second]),
    )
    imported = import_logs(**given, nights=1)
    assert list(imported.trials["effort"]) == [1] * 5 + [0.5]
    assert list(read_seasons(imported.table)[0].releases.effort) == [1] * 5 + [0.5]


def test_a_condition_never_drops_recaptures_and_keeps_their_releases():
    given = logs(
        catch=lambda log: log.assign(origin="wild"), recaptures=lambda log: log.assign(origin="hatchery")
    )
    assert sums(import_logs(**given, where="origin=wild")) == WHOLE


def test_answers_are_kept_and_survive_an_old_terminal(command, tmp_path, monkeypatch):
    def both(log):
        return pd.concat([log.assign(species="kōaro"), log.assign(species="inanga", count=1)])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    for name, log in logs(catch=both).items():
        log.to_csv(f"logs/{name}.csv", index=False)
    refusal = command("import", "logs").err
    assert refusal.isascii()
    assert "--where species=koaro" in refusal
    first = command(
        "import",
        "logs",
        "--where",
        "species=koaro",
        "--recode",
        "species:inanga=īnanga",
        "--save-answers",
        "a.toml",
    )
    assert first.status == 0
    assert command("import", "logs", "--answers", "a.toml").out == first.out


@pytest.mark.parametrize(
    "columns",
    [
        {"Configuration": np.where(WEEK_3, "Half", "Full")},
        {"Comments": np.where(WEEK_3, "fished half cone", "")},
        {"Comments": np.where(WEEK_3, "log jammed the cone", "no jam")},
        {"Hours not fished": 12 * WEEK_3},
        {"Downtime (mins)": 720 * WEEK_3},
        {"Hours trap 1": 24, "Hours trap 2": 24 * ~WEEK_3},
        {"Left fishing": "Y", "Right fishing": np.where(WEEK_3, "N", "Y")},
        {"RST1 status": "fishing", "RST2 status": np.where(WEEK_3, "not fishing", "fishing")},
        {"Comments": np.where(WEEK_3, "only fished 12 hrs", "fished 24 hrs")},
        {"RPM": np.where(WEEK_3, 0, 4.5)},
        {"Fishing on arrival": np.where(WEEK_3, "N", "Y")},
        {"Time stopped": np.where(WEEK_3, "21:00", "")},
    ],
)
def test_half_the_fishing_power_in_other_layouts(answered, columns):
    given = logs(visits=lambda log: log.assign(**columns))
    assert [FISH.sum(), 38.5, 1200, 120] in outcomes(answered, given)


@pytest.mark.parametrize(
    "visits",
    [
        pd.DataFrame({"date": DAYS, "hours": np.where(WEEK_3, np.nan, 12)}),
        pd.DataFrame({"date": DAYS, "Open": np.tile([12, 12, 12, 12, 10, 14], 7)}),
        pd.DataFrame({"Start": DAYS - pd.Timedelta("5h"), "End": DAYS + pd.Timedelta("7h")}),
    ],
)
def test_a_trap_that_fishes_by_night(answered, visits):
    assert outcomes(answered, logs() | {"visits": visits})[0] == [FISH.sum(), 21, 1200, 120]


@pytest.mark.parametrize(
    ("log", "name", "on", "off"),
    [("visits", "RPM", 4, 0), ("visits", "Notes", "", "pulled - ice"), ("catch", "Notes", "", "not fishing")],
)
def test_one_night_out_is_not_a_zero(answered, log, name, on, off):
    is_out = np.arange(42) == 18
    given = logs(catch=lambda catch: catch.assign(count=FISH * ~is_out))
    given[log] = given[log].assign(**{name: np.where(is_out, off, on)})
    assert [FISH[~is_out].sum(), 41, 1200, 120] in outcomes(answered, given)


@pytest.mark.parametrize(
    ("name", "ours", "other"),
    [
        ("Comments", "no recaps", "recaps"),
        ("Conditional Comments", "", "RE"),
        ("Condition", "good", "recap"),
        ("Stage", "smolt", "hatchery smolt"),
        ("Tagged", "N", "Y"),
        ("FishID", 1, 2),
    ],
)
def test_other_fish_noted_in_any_column(answered, name, ours, other):
    def both(log):
        return pd.concat([log.assign(**{name: ours}), log.assign(**{name: other, "count": 7})])

    assert WHOLE in outcomes(answered, logs(catch=both))


def test_one_kind_of_fish_after_another_is_asked_about(asked):
    given = logs(catch=lambda log: log.assign(Grp=["CO"] * 20 + ["SH"] * 22))
    assert [question.place.column for question in asked(import_logs, **given)] == ["Grp"]


@pytest.mark.parametrize("days", [1, 7, 42])
def test_totals_with_no_label(answered, days):
    parts = pd.DataFrame({"date": DAYS.repeat(2), "count": np.c_[FISH - 11, np.full(42, 11)].ravel()})
    totals = pd.DataFrame({"date": DAYS[days - 1 :: days], "count": FISH.reshape(-1, days).sum(axis=1)})
    assert outcomes(answered, logs() | {"catch": pd.concat([parts, totals])})[0] == WHOLE


def test_counts_that_are_no_counts(answered):
    running = pd.DataFrame({"date": DAYS, "Today": FISH, "Total": FISH.cumsum()})
    assert outcomes(answered, logs() | {"catch": running}) == [WHOLE]
    nines = logs(catch=lambda log: log.assign(count=[*FISH[:18], 9999, *FISH[19:]]))
    assert outcomes(answered, nines)[0] == [FISH.sum() - FISH[18], 41, 1200, 120]


def test_a_second_traps_column_is_not_dropped(answered):
    catch = pd.DataFrame({"date": DAYS, "Trap 1 count": FISH - 9, "Trap 2 count": 9})
    assert WHOLE in outcomes(answered, logs() | {"catch": catch}, column="catch.count=Trap 1 count")


def test_one_of_two_traps_has_no_rows_for_a_week(answered):
    given = logs(catch=lambda log: pd.concat([log.assign(trap="L"), log.assign(trap="R")[~WEEK_3]]))
    assert outcomes(answered, given, mix_sites=True)[0] == [FISH.sum() + FISH[~WEEK_3].sum(), 38.5, 1200, 120]


@pytest.mark.parametrize(
    ("columns", "marked", "recaptured"),
    [
        ({"Recap day 1": 20, "Recap day 2": 3}, 1200, 138),
        ({"recaptured": 20, "Late recaps": 1}, 1200, 126),
        ({"recaptured": 20, "Mark retention": 0.9}, 1080, 120),
        ({"recaptured": 20, "Holding survival": 0.9}, 1080, 120),
        ({"recaptured": 20, "Tag loss": 0.1}, 1080, 120),
        ({"recaptured": 20, "Delayed mortality %": 10}, 1080, 120),
        ({"recaptured": 20, "Notes": ["released below trap", *[""] * 5]}, 1000, 100),
        ({"recaptured": 20, "Notes": ["trap stopped", *["none lost"] * 5]}, 1000, 100),
    ],
)
def test_more_beside_a_release(answered, columns, marked, recaptured):
    given = logs(releases=lambda log: log.assign(**columns), recaptures=lambda log: None)
    assert [FISH.sum(), 42, marked, recaptured] in outcomes(answered, given)


def test_a_release_in_two_files_has_its_recaptures_once():
    releases = logs()["releases"].assign(recaptured=20)
    assert (
        sums(import_logs(**logs() | {"releases": [releases[:4], releases[3:]], "recaptures": None})) == WHOLE
    )


def test_marks_that_died_were_not_released():
    rows = [
        ("C", "N", DAYS, FISH),
        ("M", "N", DAYS[1::7], 200),
        ("M", "Y", DAYS[1::7], 5),
        ("RC", "N", DAYS[2::7], 20),
    ]
    fish = pd.concat(
        pd.DataFrame({"date": days, "count": count, "CMR": code, "Mort": dead})
        for code, dead, days, count in rows
    )
    assert sums(import_logs(fish, logs()["visits"])) == [FISH.sum() + 1230, 42, 1200, 120]


def test_one_workbook_holds_every_log(tmp_path):
    with pd.ExcelWriter(tmp_path / "2024.xlsx") as book:
        for sheet, log in zip(["Fish", "Trap ops", "Releases", "Recaps"], logs().values(), strict=True):
            log.to_excel(book, sheet_name=sheet, index=False)
    assert sums(import_logs(export=tmp_path / "2024.xlsx")) == WHOLE


@pytest.mark.parametrize("none", [0, np.nan])
def test_a_daily_sheet_has_recaptures_on_the_day_they_came_back(answered, none):
    weekday = np.arange(42) % 7
    sheet = pd.DataFrame(
        {
            "date": DAYS,
            "unmarked": FISH,
            "Marked": np.where(weekday == 1, 200, none),
            "Recaps": np.select([weekday == 2, weekday == 3], [15, 5], none),
        }
    )
    assert outcomes(answered, {"catch": sheet, "releases": sheet}, visits_from_catch=True)[0] == WHOLE


@pytest.mark.parametrize(
    "columns",
    [
        {"hours": 24, "Operation": np.where(WEEK_3, 0.5, 1)},
        {"hours": np.where(WEEK_3, 12, 24), "Operation": np.where(WEEK_3, 0.5, 1)},
        {"hours": 24, "Downtime": 12 * WEEK_3},
        {"hours": np.where(WEEK_3, 12, 24), "Downtime": 12 * WEEK_3},
        {"hours": 24, "Actual hours": np.where(WEEK_3, 12, 24)},
    ],
)
def test_time_lost_counts_once_beside_the_hours(answered, columns):
    given = logs(visits=lambda log: log.assign(**columns))
    assert [FISH.sum(), 38.5, 1200, 120] in outcomes(answered, given)


@pytest.mark.parametrize(("name", "value"), [("Subsample", 0.5), ("Subsample %", 50), ("Expansion", 2)])
def test_a_subsample_that_never_changes(answered, name, value):
    given = logs(catch=lambda log: log.assign(**{"count": FISH // 2, name: value}))
    assert WHOLE in outcomes(answered, given)


def test_a_date_that_is_written_once_and_a_column_for_each_stage(answered):
    catch = pd.DataFrame({"date": DAYS.repeat(2), "count": np.c_[FISH - 11, np.full(42, 11)].ravel()})
    catch.loc[1::2, "date"] = None
    assert WHOLE in outcomes(answered, logs() | {"catch": catch})
    stages = pd.DataFrame({"date": DAYS, "Smolt": FISH - 9, "Parr": 9})
    assert WHOLE in outcomes(answered, logs() | {"catch": stages}, column="catch.count=Smolt")


@pytest.mark.parametrize(("log", "column"), [("releases", "released"), ("recaptures", "count")])
def test_a_total_below_the_trials(answered, log, column):
    given = logs()
    total = given[log][-1:].assign(**{column: given[log][column].sum()})
    given[log] = pd.concat([given[log], total])
    assert outcomes(answered, given)[0] == WHOLE


@pytest.mark.parametrize(
    "columns",
    [
        {"Comments": np.where(WEEK_3, "cone stopped by a log", "")},
        {"trapFunctioning": np.where(WEEK_3, "Trap stopped functioning", "Trap functioning normally")},
    ],
)
def test_a_stop_that_is_noted_in_the_catch_log_counts_once(answered, columns):
    def noted(log):
        return log.assign(**columns)

    halved = [FISH.sum(), 38.5, 1200, 120]
    assert halved in outcomes(answered, logs(catch=noted))
    assert outcomes(answered, logs(catch=noted, visits=noted))[0] == halved
    timed = logs(catch=noted, visits=lambda log: log.assign(hours=np.where(WEEK_3, 12, 24)))
    assert outcomes(answered, timed) == [halved]


@pytest.mark.parametrize(
    ("name", "remark"), [("visits", "live box open, fish escaped"), ("catch", "estimated from adjacent days")]
)
def test_a_catch_that_is_no_real_count(answered, name, remark):
    given = logs(**{name: lambda log: log.assign(Notes=np.where(WEEK_3, remark, "2 fish escaped"))})
    assert FISH[~WEEK_3].sum() in [fish for fish, *_ in outcomes(answered, given)]


def test_running_totals_are_not_added_up(answered):
    assert outcomes(answered, logs(catch=lambda log: log.assign(count=FISH.cumsum())[::-1]))[0] == WHOLE

    def so_far(log):
        later = [log.assign(date=log["date"] + pd.Timedelta(days=n), count=16 + 2 * n) for n in range(3)]
        return pd.concat(later)

    assert outcomes(answered, logs(recaptures=so_far))[0] == WHOLE


@pytest.mark.parametrize("same", [None, '"', "ditto"])
def test_a_species_that_is_written_once(answered, same):
    counts = np.column_stack([FISH - 5, np.full((42, 3), [5, 3, 30])]).ravel()
    catch = pd.DataFrame(
        {"date": DAYS.repeat(4), "species": ["coho", same, "trout", same] * 42, "count": counts}
    )
    assert outcomes(answered, logs() | {"catch": catch}, where="species=coho")[0] == WHOLE


def test_fish_that_were_counted_by_weight(answered):
    assert WHOLE in outcomes(
        answered, logs(catch=lambda log: log.assign(count=FISH - 10, **{"Est. by weight": 10}))
    )


@pytest.mark.parametrize(("name", "above", "below"), [("Efficiency", "Y", "N"), ("rkm", 1.5, -0.1)])
def test_tags_that_were_released_below_the_trap(answered, name, above, below):
    tags = pd.DataFrame({"tag": [f"3DD.{n:04}" for n in range(1800)], "date": DAYS[1::7].repeat(300)})
    tags[name] = np.where(tags.index % 3, above, below)
    back = tags[tags[name] == above][::10]
    back = pd.DataFrame({"tag": back["tag"], "date": back["date"] + pd.Timedelta(days=1)})
    assert outcomes(answered, logs() | {"releases": tags, "recaptures": back})[0] == WHOLE
