"""A real export, against sums made here with pandas."""

import math
import shlex
import zipfile

import pandas as pd
import pytest

from recapture import import_logs, read_seasons

WILD = ["commonName=Chinook salmon", "fishOrigin=Natural", "releases.markedFishOrigin!=Hatchery"]
STOPPED = "Trap stopped functioning"


@pytest.fixture(scope="module")
def export(shared):
    return shared / "data/raw/knights_landing.zip"


@pytest.fixture(scope="module")
def raw(export):
    with zipfile.ZipFile(export) as archive:
        names = ("catch", "trap", "release", "recapture")
        return {name: pd.read_csv(archive.open(f"knights_landing_{name}.csv")) for name in names}


@pytest.fixture(scope="module")
def imported(export):
    answers = {
        "recode": ["fishOrigin:NA=other", "commonName:NA=other"],
        "answer": "recaptures.no-release=aside",
    }
    return import_logs(export=export, where=WILD, group_by="run", **answers)


def season_of(times):
    times = pd.to_datetime(times)
    return times.dt.year + (times.dt.month >= 8)


def test_one_round_of_answers(command, export, tmp_path):
    questions = command("import", export, "--group-by", "run", "--json").json["questions"]
    columns = [question["column"] for question in questions]
    assert columns == ["commonName", "fishOrigin", "releaseID", "markedFishOrigin"]
    assert "1,959 of 3,082 fish in season 2021" in str(questions[1])
    answers = [word for question in questions for word in shlex.split(question["answers"][0]["options"])]
    assert command("import", export, "--group-by", "run", *answers, "--out", tmp_path / "t.csv").status == 0
    seasons = read_seasons(tmp_path / "t.csv")
    assert list(seasons[-1].catch) == ["fall", "late_fall", "spring", "winter"]
    # The crew wrote Natural for 1 of that season's fall fish, and Unknown for 1,613.
    assert next(sum(filter(math.isfinite, s.catch["fall"])) for s in seasons if s.name == 2021) >= 1614
    assert any("stopped functioning" in decision for decision in seasons[-1].decisions)
    logs = [season.trial_log for season in seasons if season.trial_log]
    assert {origin for log in logs for origin in log.covariates.get("origin", ())} <= {"natural", None}


def test_catch(raw, imported):
    included = raw["trap"].query("includeCatch == 'Yes'")["trapVisitID"]
    used = raw["catch"][raw["catch"]["trapVisitID"].isin(included)]
    fish = used.query("commonName == 'Chinook salmon' and fishOrigin == 'Natural'")
    ours = imported.table.groupby("season")[[*imported.groups, "unassigned"]].sum().sum(axis=1)
    # Each group's season is rounded to whole fish.
    assert (ours - fish.groupby(season_of(fish["visitTime"]))["n"].sum()).abs().max() <= 2


def test_recoded_blanks_are_not_left_out_in_silence(imported):
    assert any("1,959 of 2,625 fish in season 2021" in warning for warning in imported.warnings)


def test_hours(raw, imported):
    """By the export's own start and end of each set: a day if over a week, and half if it stopped."""
    sets = raw["trap"].query(
        "visitType in ['Continue trapping', 'Unplanned restart', 'End trapping'] and includeCatch == 'Yes'"
        " and fishProcessed in ['Processed fish', 'No fish were caught']"
        " and trapFunctioning != 'Trap not in service'"
    )
    hours = (pd.to_datetime(sets["trap_end_date"]) - pd.to_datetime(sets["trap_start_date"])) / pd.Timedelta(
        "1h"
    )
    hours = hours.where(hours.between(0, 174), 24)
    theirs = (
        hours.mask(sets["trapFunctioning"] == STOPPED, hours / 2).groupby(season_of(sets["visitTime"])).sum()
    )
    table = imported.table
    ours = (table["effort"] * table["gear"] * 2 * 168).groupby(table["season"]).sum()
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.001)
    # Five visits that set the trap also took fish from it, and count as a night each.
    assert (ours - theirs).abs().max() <= 4 * 24 + 4


def test_a_stopped_cone_catches_half_as_much_as_its_running_twin(raw):
    """The ground for counting a stop as half the time."""
    fish = raw["catch"].query("commonName == 'Chinook salmon'").groupby("trapVisitID")["n"].sum()
    checks = raw["trap"].query(
        "visitType in ['Continue trapping', 'Unplanned restart', 'End trapping'] and includeCatch == 'Yes'"
    )
    checks = checks.assign(fish=checks["trapVisitID"].map(fish).fillna(0), hour=checks["visitTime"].str[:13])
    stopped = checks[checks["trapFunctioning"] == STOPPED]
    running = checks[checks["trapFunctioning"] == "Trap functioning normally"]
    pairs = stopped.merge(running, on="hour").query("subSiteName_x != subSiteName_y")
    assert len(pairs) > 950
    assert pairs["fish_x"].sum() / pairs["fish_y"].sum() == pytest.approx(0.5, abs=0.03)


def test_releases_and_recaptures(raw, imported):
    # The trap was pulled on the evening of release 262.
    releases = raw["release"].query("IncludeInAnalysis == 'Yes' and releaseID != 262").set_index("releaseID")
    releases = releases.query("markedFishOrigin != 'Hatchery'")
    # One recapture of release 616 is from a visit that the programme left out.
    left_out = raw["trap"].query("includeCatch == 'No'")["trapVisitID"]
    counted = raw["recapture"][~raw["recapture"]["trapVisitID"].isin(left_out)]
    back = counted.drop_duplicates("catchRawID").groupby("releaseID")["n"].sum()
    theirs = releases.assign(back=back).fillna({"back": 0}).sort_values("releaseTime")
    assert (
        imported.trials[["marked", "recaptured"]].to_numpy().tolist()
        == theirs[["nReleased", "back"]].to_numpy().tolist()
    )
    assert (
        imported.table[["marked", "recaptured"]].sum().tolist()
        == theirs[["nReleased", "back"]].sum().tolist()
    )
