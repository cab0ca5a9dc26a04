"""`recapture batch`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import recapture
from recapture.cli.progress import progress_bar
from recapture.cli.shared import BAD_INPUT, NOT_CONVERGED, Cores, Json, Scheduler, print_json, takes, warn
from recapture.options.fitting import FitOptions


@takes(FitOptions, without=["threads"])
def batch(
    file: Annotated[Path, typer.Argument(help="The jobs, and the options of each.", metavar="FILE.toml")],
    options: dict[str, Any],
    output: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Where the results go.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Run every job, changed or not.")] = False,
    cores: Cores = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Fit many files, sites or species: one table, and a report for each.

    An option of a fit that is given here overrides the file's, in every job.
    """
    from recapture.programme.text import batch_text
    from recapture.views import terminal

    # Progress moves only as jobs finish, and the first may take a minute.
    print("Fitting what is new or changed.", file=sys.stderr)
    with progress_bar() as progress:
        result = recapture.batch(
            file, output=output, force=force, cores=cores, scheduler=scheduler, progress=progress, **options
        )
    print_json(result) if as_json else terminal.show(batch_text(result))
    warn(
        terminal.plain(f"{job.name}: {warning}")
        for job in result.jobs
        if not job.reused
        for warning in job.warnings
    )
    for job in result.jobs:
        if job.error:
            print(terminal.plain(f"Error in job '{job.name}': {job.error}"), file=sys.stderr)
    statuses = {job.status for job in result.jobs}
    if statuses != {"done"}:
        raise typer.Exit(BAD_INPUT if "failed" in statuses else NOT_CONVERGED)
