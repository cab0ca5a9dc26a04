"""`recapture design season`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import recapture
from recapture.cli.one_sample import Plot
from recapture.cli.progress import progress_bar
from recapture.cli.shared import NOT_CONVERGED, Cores, Json, Scheduler, print_json, takes, warn
from recapture.cli.source import inputs_of
from recapture.files import check_output
from recapture.options.planning import DesignOptions


@takes(DesignOptions, without=["threads"])
def season(
    options: dict[str, Any],
    file: Annotated[
        Path | None,
        typer.Argument(help="The truth: a past season's table, or a saved fit.", metavar="[FILE]"),
    ] = None,
    plot: Plot = None,
    cores: Cores = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Find how many fish to mark next season, and when, by simulating and fitting each plan."""
    from recapture.views import terminal
    from recapture.views.season_design import season_design_text

    if plot:
        from recapture.views.plots.style import SUFFIXES

        check_output(plot, inputs_of(file, options) if file else (), SUFFIXES)
    with progress_bar() as progress:
        design = recapture.design_season(file, cores=cores, scheduler=scheduler, progress=progress, **options)
    if as_json:
        print_json({name: value for name, value in vars(design).items() if name != "outcomes"})
    else:
        terminal.show(season_design_text(design))
    warn(design.warnings)
    if plot:
        recapture.plots.save(recapture.plots.design_season(design), plot)
    if not design.converged:
        raise typer.Exit(NOT_CONVERGED)
