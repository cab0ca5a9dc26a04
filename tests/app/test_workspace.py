import shutil
import time
from types import SimpleNamespace

import pytest

from recapture import InputError
from recapture.app.controls import OPTIONS
from recapture.app.screen import html_of
from recapture.app.uploads import place_for
from recapture.app.work import Work
from recapture.app.workspace import Workspace
from tests.app.tab import EXAMPLES


@pytest.fixture
def copy(tmp_path):
    return lambda name, new=None: shutil.copy(
        EXAMPLES / name, place_for(new or name.split("/")[-1], tmp_path)
    )


@pytest.fixture
def space(tmp_path):
    made = Workspace(tmp_path)
    yield made
    made.act({"action": "cancel"})


def finished(space):
    while space.job.is_running:
        time.sleep(0.02)
    return space.job.outcome


@pytest.mark.parametrize("analysis", OPTIONS)
@pytest.mark.parametrize("name", ["init", "trial_log", "chops", "covariates", "sites", "logs.answers"])
def test_nothing_that_is_typed_can_name_a_file(space, copy, analysis, name, monkeypatch):
    monkeypatch.setattr("recapture.app.running.Job.run", lambda *arguments: None)
    space.open([copy("detections.csv")])
    space.act({"action": "analysis", "value": analysis})
    for event in (
        {"action": "set", "name": name, "value": str(EXAMPLES / "sites.csv")},
        {"action": "remedy", "value": [[name, str(EXAMPLES / "sites.csv")]]},
    ):
        space.act(event)
        work = space.job.work
        assert name in work.refusals or name not in work.settings


@pytest.mark.parametrize("name", ["../up.csv", "/root.csv", "..", "", "C:\\up.csv"])
def test_a_copy_stays_in_its_folder_whatever_its_name(tmp_path, name):
    assert place_for(name, tmp_path).resolve().parent.parent == tmp_path.resolve()


def test_a_remedy_adds_to_a_set_and_replaces_the_rest(copy):
    work = Work.of([copy("season.csv")]).with_typed("drop_marks", "4").with_typed("covariate", "flow")
    work = work.with_typed("groups", "a, b").with_typed("column", "marked=x; ignore=y")
    remedy = [("drop_marks", "5,7"), ("covariate", "none"), ("groups", "c"), ("marks_exposed", False)]
    work = work.with_remedy([*remedy, ("column", "marked=z"), ("column", "ignore=w")])
    assert work.items("drop_marks") == ("4", "5", "7")
    assert work.items("covariate") == ("none",)
    assert work.items("groups") == ("c",)
    assert work.items("column") == ("ignore=y", "marked=z", "ignore=w")
    assert work.settings["marks_exposed"] is False


def test_a_second_catch_log_is_new_work_unless_it_is_added(copy):
    work = Work.of([copy("logs/catch.csv"), copy("logs/visits.csv")])
    other = copy("logs/catch.csv", "other river catch.csv")
    assert not work.is_continued_by([other])
    assert len(work.with_files([other]).paths("catch")) == 2


def test_choices_that_a_model_cannot_use_are_set_aside_and_come_back(space, copy):
    space.open([copy("season.csv")])
    for name, value in {"jump_after": "7", "drop_marks": "4..5", "model": "pooled"}.items():
        space.act({"action": "set", "name": name, "value": value})
    assert finished(space).result.options.jump_after == ()
    assert html_of(space).count('aria-label="Drop trial 4..5" checked') == 2
    assert space.job.work.items("jump_after") == ("7",)


def test_a_fault_of_ours_costs_no_work(space, copy, monkeypatch, capsys):
    monkeypatch.setattr("recapture.app.running.analyse", lambda *arguments: 1 / 0)
    space.open([copy("season.csv")])
    space.act({"action": "set", "name": "drop_marks", "value": "4"})
    assert "no fault of yours" in finished(space).problem
    assert "Drop trial 4" in html_of(space)
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_stratum_stays_at_its_site_and_in_its_season(space, tmp_path):
    rows = [
        f"{s},{year},{week},50,5,80" for s in ("Deer", "Mill") for year in (2020, 2021) for week in (1, 2)
    ]
    path = place_for("sites.csv", tmp_path)
    path.write_text("\n".join(["site,season,week,marked,recaptured,unmarked", *rows]))
    space.open([path])
    space.act({"action": "set", "name": "model", "value": "pooled"})
    finished(space)
    typed = [("site", "Mill"), ("season", "2020"), ("drop_marks", "2, Deer:2021:1"), ("site", "Deer")]
    for name, value in [*typed, ("season", "2021"), ("alone", True)]:
        space.act({"action": "set", "name": name, "value": value})
    assert space.job.work.items("drop_marks") == ("Mill:2020:2", "Deer:2021:1")
    assert finished(space).result.options.drop_marks == ("Deer:2021:1",)
    assert 'aria-label="Drop trial Deer:2021:1" checked' in html_of(space)


def test_another_rivers_logs_of_the_same_names_are_not_mixed_in(space, copy, monkeypatch):
    monkeypatch.setattr("recapture.app.running.Job.run", lambda *arguments: None)
    space.open([copy(f"logs/{name}.csv") for name in ("catch", "visits", "releases")])
    space.open([copy("logs/catch.csv")])
    assert "Still in use from before: visits.csv and releases.csv" in space.notice
    space.act({"action": "afresh"})
    assert [file.name for file in space.job.work.files] == ["catch.csv"]
    space.act({"action": "undo"})
    space.open([copy("logs/catch.csv"), copy("logs/releases.csv")])
    assert not space.job.work.paths("visits")


def test_the_example_leaves_a_file_of_its_name_alone(space, copy, monkeypatch):
    monkeypatch.setattr("recapture.app.running.Job.run", lambda *arguments: None)
    space.open([copy("season.csv", "example.csv")])
    own = space.job.work
    space.act({"action": "example"})
    assert list(space.other_files.values()) == [own]
    assert space.job.work.subject != own.subject


def test_strata_do_not_move_to_another_sheet_or_forecast_season(copy):
    work = Work.of([copy("season.csv")]).with_typed("sheet", "2023").with_typed("known_p", "2=0.1")
    assert work.with_typed("sheet", "2024").items("known_p") == ()
    seasons = [SimpleNamespace(site=None, name=year) for year in (2023, 2024)]
    assert work.with_analysis("forecast").pinned(seasons).items("known_p") == ("2024:2=0.1",)


def test_a_table_of_chops_is_used_whatever_the_histories_look_like(copy):
    work = Work.of([copy("lake.csv"), copy("carcass-chops.csv")])
    assert work.analysis == "escapement"
    assert work.with_analysis("closed").with_analysis("escapement").paths("chops")


@pytest.mark.parametrize("analysis", ["closed", "survival"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "ch\n0110\n1010\n1101\n"),
        ("b.csv", "c1,c2,c3\n0,1,1\n1,0,1\n1,1,0\n"),
        ("c.inp", "0110 1;\n1010 2;\n"),
    ],
)
def test_histories_are_not_fitted_until_they_are_said_to_be_closed_or_open(
    space, tmp_path, monkeypatch, name, text, analysis
):
    fitted = []

    def analyse(work, *_):
        fitted.append(work.analysis)
        raise InputError("Enough.")

    monkeypatch.setattr("recapture.app.running.analyse", analyse)
    (path := place_for(name, tmp_path)).write_text(text)
    space.open([path])
    space.act({"action": "set", "name": "level", "value": "0.9"})
    assert finished(space).notice.kind == "closed_or_open"
    assert f'data-action="analysis" value="{analysis}"' in html_of(space)
    space.act({"action": "analysis", "value": analysis})
    finished(space)
    assert fitted == [analysis]
    space.act({"action": "undo"})
    assert finished(space).notice.kind == "closed_or_open"


def test_counts_by_visit_can_only_be_of_a_closed_population(copy):
    assert not Work.of([copy("pond-samples.csv")]).may_be_open
