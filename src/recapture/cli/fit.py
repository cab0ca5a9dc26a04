"""`recapture fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from recapture.cli.progress import progress_bar
from recapture.cli.shared import NOT_CONVERGED, Json, print_json, takes, warn
from recapture.options.fitting import FitOptions

File = Annotated[Path, typer.Argument(help="A season table: CSV, Excel or WinBUGS data.", metavar="FILE")]


@takes(FitOptions)
def fit(file: File, options: dict[str, Any], as_json: Json = False, save: Path | None = None) -> None:
    """Estimate how many fish passed, from a table of catches and trials."""
    from recapture.results.fitting import fit
    from recapture.results.record import record
    from recapture.views import fit_text, terminal

    with progress_bar() as progress:
        result = fit(file, progress=progress, **options)
    if as_json:
        print_json(record(result))
    else:
        terminal.show(fit_text.fit_text(result))
    if save:
        result.save(save)
    warn(result.warnings)
    if not result.converged:
        raise typer.Exit(NOT_CONVERGED)
