"""`recapture classical`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import recapture
from recapture.cli.shared import Json, Level, print_json, takes, warn
from recapture.options.classical import ClassicalOptions


@takes(ClassicalOptions)
def classical(
    file: Annotated[
        Path | None, typer.Argument(help="A season table, or repeated samples: caught, recaptured, returned.")
    ] = None,
    level: Level = 0.95,
    json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Give the classical estimates: Petersen, Chapman, Darroch, Schnabel and others."""
    from recapture.views.classical import classical_text
    from recapture.views.terminal import plain, show

    found = recapture.classical_estimates(file, level=level, **options)
    results = found if isinstance(found, list) else [found]
    if json:
        print_json({"seasons": found} if isinstance(found, list) else found)
    else:
        show(*map(classical_text, results))
    for result in results:
        where = f"Season {result.season}: " if len(results) > 1 else ""
        warn(plain(where + warning) for warning in result.warnings)
