"""Running a batch: fit what is new or changed, and write a report for each job and a table of them all."""

import hashlib
import json
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from recapture.data import limits
from recapture.data.season import Season
from recapture.data.table import read_seasons
from recapture.errors import InputError
from recapture.files import PathLike, atomic
from recapture.options.fields import quoted
from recapture.options.fitting import FitOptions
from recapture.options.results import Questions
from recapture.planning.workers import Workers
from recapture.programme.jobs import RECORDS, Job, job_options, read_jobs
from recapture.results.fit import Fit
from recapture.results.fitting import fit_seasons
from recapture.results.record import season_record
from recapture.results.sources import Progress
from recapture.views.tables import csv_text

TABLE = "summary.csv"
Status = Literal["done", "not converged", "failed", "not run"]
STATISTICS = ("median", "lower", "upper", "mean", "sd")
COLUMNS = (
    *("job", "season", "quantity", "headline", *STATISTICS, "level", "status"),
    *("model", "seed", "file", "command", "report", "notes"),
)


@dataclass(frozen=True)
class Outcome:
    """What became of one job. `totals` has each total of each season. `reused`: by an earlier run."""

    name: str
    file: str
    status: Status
    totals: tuple[dict[str, Any], ...] = ()
    command: str = ""
    report: str | None = None
    warnings: tuple[str, ...] = ()
    error: str | None = None
    reused: bool = False


@dataclass(frozen=True)
class Batch:
    """The jobs in the batch file's order, and the folder that holds the table and the reports."""

    jobs: tuple[Outcome, ...]
    output: Path

    def summary(self) -> pd.DataFrame:
        """The table: a row for each total of each season, and one for each job that gave none."""
        rows = [
            {**vars(job), **total, "job": job.name, "notes": job.error or " ".join(job.warnings)}
            for job in self.jobs
            for total in job.totals or ({},)
        ]
        table = pd.DataFrame(rows, columns=list(COLUMNS), dtype=object)
        return table.astype(
            {**dict.fromkeys([*STATISTICS, "level"], float), "seed": "Int64", "headline": "boolean"}
        )


@dataclass(frozen=True)
class _Task:
    """A job that has been read. `key` is a digest of its inputs."""

    job: Job
    key: str
    table: tuple[Season, ...]
    options: FitOptions
    questions: Questions


def batch(
    file: PathLike,
    *,
    output: PathLike | None = None,
    force: bool = False,
    cores: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Batch:
    """Fit every job of a TOML file, and write `summary.csv` and a report for each.

    A job that fails does not stop the rest. One whose file, options and report are unchanged is not rerun.

    Parameters
    ----------
    output
        The folder for the results, in place of the one that the file names.
    force
        Run every job, changed or not.
    cores, scheduler
        Cores to use (all unless given), or the address of a Dask scheduler. The result depends on neither.
    progress
        As for `fit`.
    **options
        Options of `fit`, which override the file's in every job.

    Examples
    --------
    >>> batch("examples/programme.toml").summary()
    """
    job_options(options)
    jobs, folder = read_jobs(file, output, options)
    workers = Workers(cores, scheduler)
    try:
        (folder / RECORDS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the output folder {folder}: {error.strerror}.") from None

    outcomes: dict[str, Outcome] = {}
    tasks: list[_Task] = []
    for job in jobs:
        try:
            chosen, questions = job_options(job.options)
            key = _key(job, chosen, questions)
            if not force and (earlier := _recall(job, key, folder)):
                outcomes[job.name] = earlier
                continue
            table = tuple(replace(season, source=job.file) for season in read_seasons(job.path, chosen))
            tasks.append(_Task(job, key, table, chosen, questions))
            outcomes[job.name] = Outcome(job.name, job.file, "not run")
        except Exception as error:
            outcomes[job.name] = _failure(job, error)
            _withdraw(job, folder)

    def publish() -> Batch:
        result = Batch(tuple(outcomes.values()), folder)
        _write(folder / TABLE, csv_text(result.summary()).encode("utf-8-sig"))
        return result

    # The longest first, so that no core is left with a long job at the end.
    tasks.sort(key=lambda task: -sum(map(len, task.table)))
    threads = 1 if scheduler else max(workers.local_cores // max(len(tasks), 1), 1)
    finished = workers.run(
        partial(_run, threads=threads), tasks, f"Fitting {len(tasks)} of {len(jobs)} jobs", progress
    )
    publish()  # Even if this run is killed, the table then holds no stale figure.
    try:
        with closing(finished):
            for number, (outcome, page) in finished:
                outcomes[outcome.name] = _keep(tasks[number].job, tasks[number].key, outcome, page, folder)
    finally:
        result = publish()
    return result


def _run(task: _Task, threads: int) -> tuple[Outcome, bytes]:
    """On a worker, which may have no disk in common with the user."""
    from recapture.views.report.page import report_html

    job, options = task.job, task.options
    try:
        fit = fit_seasons(task.table, replace(options, threads=options.threads or threads))
        fit = replace(fit, options=replace(fit.options, threads=None))
        status: Status = "done" if fit.converged else "not converged"
        command = f"recapture fit {quoted(job.file)} {fit.options.arguments()}"
        outcome = Outcome(job.name, job.file, status, _totals(fit), command, None, fit.warnings)
        return outcome, report_html(fit, task.questions, job.name).encode()
    except Exception as error:
        return _failure(job, error), b""


def _totals(fit: Fit) -> tuple[dict[str, Any], ...]:
    records = [season_record(fit, number) for number in range(len(fit.survey.seasons))]
    about = {"level": fit.options.level, "model": fit.model.name, "seed": fit.options.seed}
    return tuple(
        {
            "season": record["season"],
            "quantity": name + " (fished strata only)" * record["fished_strata_only"],
            "headline": name == fit.headline,
            **{statistic: getattr(total, statistic) for statistic in STATISTICS},
            **about,
        }
        for record in records
        for name, total in (
            {kind: record[kind] for kind in ("unmarked", "population")} | record["groups"]
        ).items()
    )


def _failure(job: Job, error: Exception) -> Outcome:
    if isinstance(error, InputError):
        return Outcome(job.name, job.file, "failed", error=str(error))
    return Outcome(job.name, job.file, "failed", error=f"An unexpected {type(error).__name__}: {error}")


def _key(job: Job, options: FitOptions, questions: Questions) -> str:
    """A digest of all that a job's results depend on. A file's date is not among those things."""
    try:
        with Path(job.path).open("rb") as file:
            content = _digest(file.read(limits.FILE_BYTES + 1))
    except OSError:
        content = ""  # Reading the table will say what is wrong.
    settings = replace(options, threads=None).changed() | questions.changed()
    return _digest(json.dumps([version("recapture"), job.name, job.file, content, settings]).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _write(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def _paths(job: Job, folder: Path) -> tuple[Path, Path]:
    return folder / f"{job.stem}.html", folder / RECORDS / f"{job.stem}.json"


def _recall(job: Job, key: str, folder: Path) -> Outcome | None:
    """An earlier outcome, if it came from these inputs and its report is intact."""
    report, record = _paths(job, folder)
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads(record.read_bytes())
        if kept["inputs"] == key and kept["report"] == _digest(report.read_bytes()):
            outcome = Outcome(**kept["outcome"])
            return replace(
                outcome, totals=tuple(outcome.totals), warnings=tuple(outcome.warnings), reused=True
            )
    return None


def _keep(job: Job, key: str, outcome: Outcome, page: bytes, folder: Path) -> Outcome:
    """Write the report and then its record, so that an interruption between the two only repeats the job."""
    if outcome.status == "failed":
        _withdraw(job, folder)
        return outcome
    report, record = _paths(job, folder)
    outcome = replace(outcome, report=report.name)
    kept = json.dumps({"inputs": key, "report": _digest(page), "outcome": asdict(outcome)})
    try:
        _write(report, page)
        _write(record, kept.encode())
    except InputError as error:
        return _failure(job, error)
    return outcome


def _withdraw(job: Job, folder: Path) -> None:
    """Set a failed job's earlier report aside: it would pass for current, but may be the only copy."""
    report, record = _paths(job, folder)
    with suppress(OSError):
        record.unlink()
        report.replace(report.with_suffix(".outdated.html"))
