"""Logs to a season table."""

import re
import shlex
from datetime import date

import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from recapture import InputError, import_logs
from recapture.season.table.reading import read_seasons

MILL_CREEK = """import --catch mill_2022_catch.csv --visits mill_2022_trap.csv
    --releases mill_efficiency_data_2022.csv --where "species=chinook salmon"
    --correct 2023-12-13=2023-04-13 --nights 1"""
VISITS = "date / 3-1 / 3-2 / 3-3"
CATCH = "date,count / 3-1,10"


@pytest.fixture
def raw(shared, monkeypatch):
    monkeypatch.chdir(shared / "data" / "raw")


def column(imported, name):
    return imported.table[name].astype(float).to_numpy()


def reasons(imported, log):
    return list(imported.account.query("log == @log and not used")["reason"])


def test_mill_creek_in_one_command(raw, command, tmp_path):
    out, account = tmp_path / "mill.csv", tmp_path / "account.csv"
    done = command(*shlex.split(MILL_CREEK), "--out", out, "--account", account)
    assert done.status == 0
    (season,) = read_seasons(out)
    assert season.catch["unmarked"][season.counted].sum() == 875
    # Of 90 visits, one found the trap stuck and one jammed.
    assert season.effort.sum() * 7 == pytest.approx(89, abs=0.001)
    assert (season.marked.sum(), season.recaptured.sum()) == (1200, 31 + 50 + 4 + 13)
    assert pd.read_csv(account)["log"].value_counts().to_dict() == {
        "catch": 1475,
        "visits": 90,
        "releases": 7,
    }
    assert "2023-04-03" in done.err
    assert done.err.count("out of order") == 1


@pytest.mark.parametrize(
    ("left_out", "words"),
    [
        ("--nights 1", "--nights all"),
        ("--correct 2023-12-13=2023-04-13", "row 63.*--correct 2023-12-13=2023-04-13"),
        ('--where "species=chinook salmon"', "mixes.*'hardhead'"),
        ("--visits mill_2022_trap.csv", "nothing was caught"),
    ],
)
def test_mill_creek_asks_for_what_it_needs(raw, command, left_out, words):
    done = command(*shlex.split(MILL_CREEK.replace(left_out, "")))
    assert (done.status, done.out) == (2, "")
    assert re.search(words, done.err, re.DOTALL)


def test_mill_creek_by_day_matches_the_published_catch(raw, command):
    ours = pd.DataFrame(command(*shlex.split(MILL_CREEK), "--by", "day", "--json").json["table"])
    published = pd.read_csv("../mill-creek-2023-chinook-daily.csv")
    differs = ours["unmarked"].fillna(-1) != published["unmarked"].fillna(-1)
    assert list(ours["stratum"][differs]) == ["2023-04-13"]  # the corrected visit


def test_two_creeks_and_two_seasons(raw, command):
    logs = "--releases deer_mill_release_edi.csv --recaptures deer_mill_recapture_edi.csv"
    joined = shlex.split(MILL_CREEK.replace("--releases mill_efficiency_data_2022.csv", logs))
    assert "mixes 'mill creek' and 'deer creek'" in command(*joined).err
    mill = pd.DataFrame(command(*joined, "--where", "stream=mill creek", "--json").json["table"])
    sums = mill.groupby("season")[["marked", "recaptured", "unmarked"]].sum()
    assert sums.to_numpy().tolist() == [[1199, 43 + 22 + 28, 0], [1200, 98, 875]]  # 2022 has no catch log
    deer = ["import", *logs.split(), "--where", "stream=deer creek"]
    assert "--correct recaptures:12=2023-01-24" in command(*deer).err
    deer += ["--correct", "recaptures:12=2023-01-24"]
    assert sum(row["recaptured"] for row in command(*deer, "--json").json["table"]) == 37
    assert "They give no lags" in command(*deer, "--lags").err


def test_marsh_creek_tags_give_the_published_lags(raw):
    published = pd.read_csv("../marsh-creek-2013-chinook-daily-lags.csv")
    releases = published[["stratum", "marked"]].rename(columns={"stratum": "date"})
    imported = import_logs(
        releases=releases, recaptures="marsh_ptagis_tags.csv", lags=True, by="day", recapture_days=10
    )
    lags = published.filter(like="lag")
    assert_array_equal(imported.table[lags.columns].astype(int), lags)
    assert (imported.account["log"] == "recaptures").sum() == 19622


@pytest.mark.parametrize(
    "logs",
    [
        {
            "releases": "batch,date,released / A,3-3,300 / B,4-3,200",
            "recaptures": "batch,date,count / A,3-4,20 / a,3-5,7 / A,3-6,3 / B,4-4,0",
        },
        {
            "releases": "date,released / 3-3,300 / 4-3,200",
            "recaptures": "date,count / 3-4,20 / 3-5,7 / 3-6,3 / 4-4,0",
        },
        {
            "releases": "date,released,recap date,recaps / 3-3,300,3-4,20 / 3-3,300,3-5,7"
            " / 3-3,300,3-6,3 / 4-3,200,,0"
        },
        {"releases": "trial,date,released,recaps / 1,3-3,300,20 / 1,3-3,300,7 / 1,3-3,300,3 / 2,4-3,200,0"},
    ],
)
def test_a_release_is_joined_once(run, logs):
    imported = run(**logs, by="week")
    assert_array_equal(column(imported, "marked"), [300, 0, 0, 0, 200])
    assert_array_equal(column(imported, "recaptured"), [30, 0, 0, 0, 0])


def test_tags(run):
    imported = run(
        releases="tag,date / a,3-1 / b,3-1 / c,3-1 / d,3-2 / d,3-2",
        recaptures="tag,date / a,3-3 / a,3-2 / b,3-1 / c,4-1 / d,3-4 / z,3-2",
        lags=True,
        recapture_days=14,
    )
    assert imported.table.iloc[:2, 1:5].to_numpy().tolist() == [[3, 0, 1, 0], [1, 0, 0, 1]]
    assert len(set(reasons(imported, "recaptures"))) == 4


@pytest.mark.parametrize(
    ("rule", "catch"),
    [
        ({"nights": 1}, [0, nan, nan, 12]),
        ({"nights": 2}, [0, nan, 6, 6]),
        ({"nights": "all"}, [0, 4, 4, 4]),
        ({"nights": "all", "pulled_after": 2}, [0, nan, nan, 12]),
        ({"correct": "visits:3:hours=72"}, [0, 4, 4, 4]),
    ],
)
def test_nights_after_a_gap(run, rule, catch):
    imported = run(catch="date,count / 3-4,12", visits="date,hours / 3-1, / 3-4,", **rule)
    assert_array_equal(column(imported, "unmarked"), catch)


def test_hours_and_set_dates_give_effort(run):
    hours = run(catch=CATCH, visits="date,hours_fished / 3-1,12 / 3-2,26 / 3-3,0 / 3-4,22", by="week")
    assert_allclose(column(hours, "effort"), [60 / 168], rtol=1e-5)
    assert_array_equal(column(run(catch=CATCH, visits="set date,date / 2-28,3-1"), "unmarked"), [5, 5])


def test_a_failed_visit_takes_its_catch_and_nights_with_it(run):
    visits = "date,working / 3-1,yes / 3-2,no / 3-3,yes"
    imported = run(catch="date,count / 3-1,10 / 3-2,1 / 3-3,8", visits=visits, where="working=yes")
    assert_array_equal(column(imported, "unmarked"), [10, nan, 8])
    assert "visit is set aside" in reasons(imported, "catch")[0]


def test_visits_from_the_catch_include_other_species(run):
    catch = "date,species,count / 3-1,coho,4 / 3-2,dace,9"
    assert_array_equal(
        column(run(catch=catch, visits_from_catch=True, where="species=coho"), "unmarked"), [4, 0]
    )


def test_spellings_of_a_value(run):
    catch = "date,species,count / 3-1,Chinook.,4 / 3-2,CHINOOK ,2 / 3-3,chinok,1"
    imported = run(catch=catch, visits=VISITS, where="species=chinook")
    assert_array_equal(column(imported, "unmarked"), [4, 2, 0])
    assert "leaves out 'chinok'" in imported.warnings[0]


SAMPLED = (
    "date,species,length,stage,mort,count / 3-1,coho,40,fry,,3 / 3-1,coho,90,smolt,T,1 / 3-1,coho,,,,100"
    " / 3-1,dace,40,fry,,50 / 3-2,coho,95,smolt,,1 / 3-2,coho,,,,10 / 3-3,coho,0,,,7"
)


@pytest.mark.parametrize(
    ("condition", "catch"),
    [
        ("length<=60", [78, 0, 0]),
        ("stage=smolt", [26, 11, 7]),
        ("stage!=smolt", [78, 0, 0]),
        ("mort!=T", [103, 11, 7]),
    ],
)
def test_unmeasured_fish_are_shared_out_not_dropped(run, condition, catch):
    imported = run(catch=SAMPLED, visits=VISITS, where=["species=coho", condition])
    assert_array_equal(column(imported, "unmarked"), catch)


def test_groups_by_length_at_date(run):
    lengths = "run,month,day,min,max / Fry,1,1,0,60 / Age 1,1,1,61, / Fry,3,2,0,99 / Age 1,3,2,100,"
    imported = run(catch=SAMPLED, visits=VISITS, where="species=coho", length_at_date=lengths)
    assert imported.groups == ("age_1", "fry")
    assert imported.table[["fry", "age_1"]].to_numpy().tolist() == [[78, 26], [11, 0], [7, 0]]


def test_a_trial_is_judged_before_it_is_summed(run):
    logs = {
        "catch": CATCH,
        "visits": VISITS,
        "releases": "date,released,recaps / 3-1,100,9 / 3-2,50,4 / 3-3,300,0",
    }
    assert run(**logs, by="week").table.loc[0, ["marked", "recaptured"]].tolist() == [150, 13]
    assert_array_equal(column(run(**logs, trial_nights=2), "marked"), [0, 100, 0])


def test_dates_flow_and_seasons(run):
    gauge = "date,Discharge (cfs) / 3-1,99 / 3-2,10 / 3-2,20 / 3-3,45"
    week = run(catch=CATCH, visits=VISITS, gauge=gauge, start="2024-03-02", by="week")
    assert week.table.loc[0, ["stratum", "unmarked", "flow"]].tolist() == [date(2024, 3, 2), 0, 30]
    assert reasons(week, "catch") == ["outside the season"]
    years = run(catch=CATCH, visits="date / 3-1 / 2024-11-01", season_starts="10-01")
    assert list(years.table["season"]) == [2024, 2025]


def test_columns_can_be_mapped_and_impossible_dates_corrected(run):
    logs = {
        "catch": "when,fishes / 2024-02-31,5",
        "visits": VISITS,
        "column": "catch.date=when,catch.count=fishes",
    }
    with pytest.raises(InputError, match="catch:2=DATE"):
        run(**logs)
    assert_array_equal(column(run(**logs, correct="2024-02-31=2024-03-02"), "unmarked"), [0, 5, 0])


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"catch": "date,count / 3-9,1"}, "no visit"),
        ({"catch": "date,count / 3-1,"}, "no count"),
        ({"catch": "date,fishes / 3-1,4"}, "catch.count=none"),
        ({"catch": "date,count,recap / 3-1,4, / 3-1,2,Y"}, "mixes"),
        ({"catch": "date,count,site / 3-1,4,A", "visits": "date,site / 3-1,B"}, "mix_sites"),
        ({"visits": "date,trap_location / 3-1,left / 3-1,right"}, "mix_sites"),
        ({"visits": "date,hours / 3-1,0 / 3-2,24"}, "0 hours"),
        ({"visits": "date,hours / 3-1,24 / 3-2,240"}, "cannot have been fished"),
        ({"visits": "date / 3-1 / 2042-03-02"}, "nothing between"),
        ({"releases": "date,released,recaps / 3-1,10,11"}, "has 11 recaptures"),
        ({"releases": "date,released,recaps / 3-1,10,1 / 3-1,10,2"}, "second release"),
        ({"releases": "date,released / 3-1,9 / 3-2,9", "recaptures": "date,count / 3-3,1"}, "may be from"),
        ({"releases": "batch,date,n / A,3-1,9", "recaptures": "batch,date,n / B,3-3,1"}, "No release has"),
        ({"releases": "tag,date,recapture date / a,3-1,3-2"}, "Every tag"),
        ({"where": "cuont>1"}, "Did you mean 'count'"),
        ({"where": "catch.date>2024-03-01"}, "zeros"),
        ({"correct": "2020-01-01=2024-03-01"}, "matches no cell"),
        ({"lags": True}, "no effect"),
    ],
)
def test_refusals(run, given, words):
    with pytest.raises(InputError, match=words):
        run(**{"catch": CATCH, "visits": VISITS} | given)


def test_the_table_never_overwrites_a_log(command, save):
    log = save("date,count / 2024-03-01,4")
    assert command("import", "--catch", log, "--visits-from-catch", "--out", log).status == 2
    assert log.read_text().startswith("date,count")


@pytest.mark.parametrize(
    ("catch", "options", "fish"),
    [
        ("date,count,plus count / 3-1,10,250 / 3-1,5,", {}, 265),
        ("date,count,plus count / 3-1,10, / 3-1,,250", {}, 260),
        ("date,count,plus count / 3-1,10,4", {"column": {"catch.plus_count": "plus count"}}, 14),
        ("date,count,plus count / 3-1,10,4", {"column": {"catch.plus_count": "none"}}, 10),
        ("date,length,plus count / 3-1,40, / 3-1,,250", {"column": {"catch.count": "none"}}, 251),
        ("date,count,length,plus count / 3-1,1,40, / 3-1,1,90, / 3-1,0,,100", {"where": ["length<60"]}, 51),
        ("date,count,mark type / 3-1,10, / 3-1,4,BB", {"where": ["mark type=NA"]}, 10),
        ("date,count,mark type / 3-1,10, / 3-1,4,BB", {"where": ["mark type!=BB"]}, 10),
        ("date,unmarked,recaptured / 3-1,10,0 / 3-1,4,1", {}, 14),
    ],
)
def test_no_fish_is_lost_and_no_mark_is_counted(run, catch, options, fish):
    assert column(run(catch=catch, visits=VISITS, **options), "unmarked").sum() == fish


@pytest.mark.parametrize(
    ("catch", "message"),
    [
        ("date,count,plus count / 3-1,10,4", "may or may not be among those in 'count'"),
        ("date,count,Spp / 3-1,10,CHN / 3-1,4,RBT", "mixes 'chn' and 'rbt'"),
        ("date,count,Mark Type / 3-1,10, / 3-1,4,BB", "mixes 'NA' and 'bb'"),
        ("date,count,Recaptured / 3-1,10,N / 3-1,4,Y", "mixes 'n' and 'y'"),
    ],
)
def test_a_catch_that_could_be_counted_two_ways_is_refused(run, catch, message):
    with pytest.raises(InputError, match=message):
        run(catch=catch, visits=VISITS)


def test_a_visit_to_an_idle_trap_is_not_a_zero(run):
    visits = "date,Trap Status / 3-1,Fishing / 3-2,Not fishing / 3-3,Fishing"
    assert_array_equal(column(run(catch=CATCH, visits=visits), "unmarked"), [10, nan, 0])
    imported = run(catch=CATCH, visits=visits, where=["Trap Status=fishing"])
    assert_array_equal(column(imported, "unmarked"), [10, nan, 0])
