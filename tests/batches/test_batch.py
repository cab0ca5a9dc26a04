import os
import re
from pathlib import Path

import pandas as pd
import pytest

import recapture
from recapture import InputError, Scenario, batch, simulate, to_frame

DEFAULTS = '[defaults]\nmodel = "pooled"\nseed = 1\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Three traps' files. Drawing a report takes seconds, so here each is only its title and options."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "recapture.display.report.report_html",
        lambda view, title, author: f"{title} {view.questions.arguments()}",
    )
    Path("traps").mkdir()
    for seed, name in enumerate("abc"):
        to_frame(simulate(Scenario(strata=5), seed).season).to_csv(f"traps/{name}.csv", index=False)


def written(*jobs, head=DEFAULTS):
    Path("all.toml").write_text(head + "".join(f"[[job]]\n{job}\n" for job in jobs), encoding="utf-8")
    return "all.toml"


def fitted(file="all.toml", **options):
    return [job.name for job in batch(file, cores=1, **options).jobs if not job.reused]


def table():
    return pd.read_csv("all-results/summary.csv")


def test_each_job_gets_the_result_of_its_own_options():
    fitted(
        written(
            'file = "traps/a.csv"', 'file = "traps/b.csv"\ndrop-marks = [2]\ntwo_sites = true\ntiming = 0.5'
        )
    )
    rows = table().query("headline").set_index("job")
    alone = recapture.fit("traps/b.csv", "pooled", drop_marks=[2], seed=1)
    assert rows.loc["b", "median"] == alone["total_population"].median
    assert rows["quantity"].tolist() == ["unmarked", "population"]
    assert Path("all-results/b.html").read_text() == "b --timing 0.5"


def test_bad_jobs_do_not_stop_the_rest(command):
    Path("traps/b.csv").write_text("stratum,marked,recaptured,unmarked\n1,10,2,5\n2,ten,3,8\n")
    Path("traps/c.csv").write_text("stratum,marked,recaptured,unmarked\n1,10,0,5\n")
    file = written(
        'file = "traps/*.csv"', 'file = "lost.csv"', 'file = "traps/a.csv"\nname = "d"\nmodle = "x"'
    )
    outcome = command("batch", file, "--cores", 1)
    assert outcome.status == 2
    for cause in ("row 3", "no recapture", "cannot be opened", "Did you mean 'model'"):
        assert cause in outcome.err
    assert table().groupby("job")["status"].first().to_dict() == {"a": "done"} | dict.fromkeys(
        [*"bcd", "lost"], "failed"
    )


def test_a_fit_that_did_not_converge_is_written_and_marked(command):
    file = written('file = "traps/a.csv"\nmodel = "smooth"\ndraws = 10')
    for _ in range(2):
        outcome = command("batch", file, "--cores", 1, "--json")
        assert (outcome.status, outcome.json["jobs"][0]["status"]) == (3, "not converged")


def test_a_rerun_does_only_what_is_needed():
    assert fitted(written('file = "traps/*.csv"')) == ["a", "b", "c"]
    first = Path("all-results/summary.csv").read_bytes()
    os.utime("traps/a.csv", (0, 0))
    assert fitted() == []
    assert Path("all-results/summary.csv").read_bytes() == first
    Path("traps/b.csv").write_bytes(Path("traps/a.csv").read_bytes())
    assert fitted() == ["b"]
    Path("all-results/a.html").unlink()
    Path("all-results/.done/c.json").write_text("{")
    assert fitted() == ["a", "c"]
    assert fitted(written('file = "traps/a.csv"\nlevel = 0.8', 'file = "traps/b.csv"')) == ["a"]
    assert fitted(level=0.8) == ["b"]
    assert fitted(level=0.8, force=True) == ["a", "b"]


def test_an_interrupted_run_keeps_what_it_finished():
    def interrupt(stage, share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(written('file = "traps/*.csv"'), progress=interrupt)
    assert table().groupby("job")["status"].first().tolist() == ["done", "not run", "not run"]
    assert fitted() == ["b", "c"]


def test_the_report_of_a_job_that_now_fails_is_set_aside():
    fitted(written('file = "traps/a.csv"'))
    Path("traps/a.csv").unlink()
    fitted()
    assert [path.name for path in Path("all-results").glob("*.html")] == ["a.outdated.html"]
    assert table()["median"].isna().all()


def test_names_stay_inside_the_output_folder_and_stay_text():
    names = ["../../up", "=1+1", "NUL", "Rivière " * 60]
    result = batch(written(*(f'file = "traps/a.csv"\nname = "{name}"' for name in names)), cores=1)
    assert {path.resolve() for path in Path().rglob("*.html")} == {
        (result.output / job.report).resolve() for job in result.jobs
    }
    assert [job.report for job in result.jobs[:3]] == ["up.html", "1-1.html", "NUL-job.html"]
    assert "'=1+1" in table()["job"].tolist()


def test_files_are_found_from_the_batch_file_and_results_are_never_read_as_data(tmp_path, monkeypatch):
    written('file = "**/*.csv"')
    monkeypatch.chdir("traps")
    assert fitted(tmp_path / "all.toml") == ["traps/a", "traps/b", "traps/c"]
    assert fitted(tmp_path / "all.toml") == []


@pytest.mark.parametrize(
    ("head", "jobs", "message"),
    [
        ("", [], "no jobs"),
        ("", ["file = traps/a.csv"], "not valid TOML"),
        ("", ['name = "a"'], "does not name one file"),
        ("seed = 1\n", ['file = "traps/a.csv"'], "under .defaults."),
        ("[defaults]\nsed = 1\n", ['file = "traps/a.csv"'], "Did you mean 'seed'"),
        ("", ['file = "traps/a.csv"', 'file = "traps/b.csv"\nname = "A!"'], "would both be reported"),
        ('output = "traps"\n', ['file = "traps/*.csv"'], "folder of their own"),
        ('output = "traps/b.csv"\n', ['file = "traps/a.csv"'], "Cannot make the output folder"),
    ],
)
def test_a_fault_in_the_whole_file_is_refused_before_any_work(head, jobs, message):
    with pytest.raises(InputError, match=message):
        batch(written(*jobs, head=head))
    assert not list(Path().rglob("summary.csv"))


def test_a_total_is_rounded_as_a_fit_rounds_it(command):
    fit = recapture.fit("traps/a.csv", "pooled", seed=1)
    printed = command("batch", written('file = "traps/a.csv"'), "--cores", 1).out
    median, ends = re.search(r"Unmarked fish .*: (\S+) \(95% interval (.*)\)", str(fit)).groups()
    assert f" {median}  {ends} (95%)" in printed


def test_the_table_says_which_site_a_total_is_of(command):
    season = pd.read_csv("traps/a.csv").assign(season=2024)
    sites = [season.assign(site="Mill"), season.assign(site="Deer", unmarked=2 * season.unmarked)]
    pd.concat(sites).to_csv("sites.csv", index=False)
    assert "Deer:2024" in command("batch", written('file = "sites.csv"'), "--cores", 1).out
    medians = table().query("headline").set_index("site")["median"]
    assert medians["Deer"] > 1.5 * medians["Mill"]
    table().drop(columns="site").to_csv("all-results/summary.csv", index=False)
    assert fitted(force=True) == ["sites"]


def test_a_trial_log_is_found_beside_the_batch_file_and_watched_for_changes(monkeypatch):
    Path("weeks.csv").write_text("stratum,unmarked\n1,500\n2,500\n")
    written('file = "weeks.csv"\ntrial_log = "trials.csv"')
    monkeypatch.chdir("traps")
    for recaptured in (100, 200):
        Path("../trials.csv").write_text(f"stratum,marked,recaptured\n1,1000,{recaptured}\n")
        total = batch("../all.toml", cores=1).summary().query("headline")["median"].item()
        assert total == pytest.approx(1e6 / recaptured, rel=0.03)
