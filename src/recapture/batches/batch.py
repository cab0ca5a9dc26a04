"""Running a batch: fit what is new or changed, and write a report for each job and a table of them all."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from recapture.batches.individuals import run_records
from recapture.batches.jobs import RECORDS, Job, job_options, read_jobs
from recapture.batches.outcomes import STATISTICS, TABLE, Batch, Outcome, Status, failure
from recapture.batches.records import check_report, check_table, inputs_digest, keep, recall, withdraw
from recapture.display.spreadsheets import csv_text
from recapture.errors import InputError
from recapture.files import PathLike, write_bytes
from recapture.inference.samplers import Progress
from recapture.notices import worded
from recapture.options.chains import ChainOptions
from recapture.options.fitting import FitOptions
from recapture.options.keywords import keywords
from recapture.options.records import record_options
from recapture.options.results import Questions
from recapture.parallel import Workers
from recapture.planning.refits import compile_sampler
from recapture.season.answers.totals import season_record
from recapture.season.data.season import Season
from recapture.season.fit import Fit, fit_seasons
from recapture.season.table.reading import read_seasons
from recapture.shell import quoted


@dataclass(frozen=True)
class _Task:
    """A job that has been read. `key` is a digest of its inputs."""

    job: Job
    key: str
    table: tuple[Season, ...]
    options: ChainOptions
    questions: Questions


@keywords(FitOptions, without=["threads"])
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
        As for `fit`, whose other options override the file's in every job.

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

    check_table(folder)

    outcomes: dict[str, Outcome] = {}
    tasks: list[_Task] = []
    for job in jobs:
        try:
            chosen, questions = _chosen(job)
            key = inputs_digest(job, chosen, questions)
            if not force and (earlier := recall(job, key, folder)):
                outcomes[job.name] = earlier
                continue
            check_report(job, folder)
            seasons = read_seasons(job.path, chosen) if isinstance(chosen, FitOptions) else ()
            table = tuple(replace(season, source=job.file) for season in seasons)
            tasks.append(_Task(job, key, table, chosen, questions))
            outcomes[job.name] = Outcome(job.name, job.file, "not run")
        except Exception as error:
            outcomes[job.name] = failure(job, error)
            withdraw(job, folder)

    def publish() -> Batch:
        result = Batch(tuple(outcomes.values()), folder)
        write_bytes(folder / TABLE, csv_text(result.summary()).encode("utf-8-sig"))
        return result

    # The longest first, so that no core is left with a long job at the end.
    tasks.sort(key=lambda task: -sum(map(len, task.table)))
    threads = 1 if scheduler else max(workers.local_cores // max(len(tasks), 1), 1)
    finished = workers.run(
        partial(_run, threads=threads),
        tasks,
        f"Fitting {len(tasks)} of {len(jobs)} jobs",
        progress,
        prepare=compile_sampler,
        lost=lambda task, error: (failure(task.job, error), b""),
    )
    publish()  # Even if this run is killed, the table then holds no stale figure.
    try:
        with closing(finished):
            for number, (outcome, page) in finished:
                outcomes[outcome.name] = keep(tasks[number].job, tasks[number].key, outcome, page, folder)
    finally:
        result = publish()
    return result


def _chosen(job: Job) -> tuple[ChainOptions, Questions]:
    if job.analysis == "fit":
        return job_options(job.options)
    return record_options(job.analysis, job.options), Questions()


def _run(task: _Task, threads: int) -> tuple[Outcome, bytes]:
    """On a worker, which may have no disk in common with the user."""
    job, options = task.job, task.options
    if not isinstance(options, FitOptions):
        return run_records(job, options, threads)
    try:
        fit = fit_seasons(task.table, replace(options, threads=options.threads or threads))
        fit = replace(fit, options=replace(fit.options, threads=None))
        status: Status = "done" if fit.converged else "not converged"
        command = f"recapture fit {quoted(job.file)} {fit.options.arguments()}"
        warnings = tuple(worded(warning, "command") for warning in fit.warnings)
        outcome = Outcome(job.name, job.file, status, _totals(fit), command, None, warnings)
        return outcome, fit.report_html(job.name, **task.questions.changed()).encode()
    except Exception as error:
        return failure(job, error), b""


def _totals(fit: Fit) -> tuple[dict[str, Any], ...]:
    records = [season_record(fit, number) for number in range(len(fit.trapping.seasons))]
    about = {"level": fit.options.level, "model": fit.model.name, "seed": fit.options.seed}
    return tuple(
        {
            "site": season.site,
            "season": record["season"],
            "quantity": f"{name} (fished strata only)" if record["fished_strata_only"] else name,
            "headline": name == fit.headline,
            **{statistic: getattr(total, statistic) for statistic in STATISTICS},
            **about,
        }
        for season, record in zip(fit.trapping.seasons, records, strict=True)
        for name, total in (
            {kind: record[kind] for kind in ("unmarked", "population")} | record["groups"]
        ).items()
    )
