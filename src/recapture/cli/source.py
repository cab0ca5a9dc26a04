"""For commands that take either a season table or a saved fit."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recapture.cli.progress import progress_bar
from recapture.errors import InputError
from recapture.options.fields import flag_of

if TYPE_CHECKING:
    from recapture.results.fit import Fit

TableOrFit = Annotated[
    Path, typer.Argument(help="A season table (CSV, Excel or WinBUGS data), or a saved fit.", metavar="FILE")
]


def fit_from(file: Path, options: dict[str, Any]) -> Fit:
    """Fit a table with these options, or load a `.nc` file, for which only the level can be changed."""
    if file.suffix.lower() != ".nc":
        from recapture.results.fitting import fit

        with progress_bar() as progress:
            return fit(file, progress=progress, **options)
    if refused := [flag_of(name) for name in options if name != "level"]:
        raise InputError(
            f"This fit is already made, so {', '.join(refused)} can have no effect. To change it, fit the table again.",
            str(file),
        )
    from recapture.results.storage import load

    return load(file).at_level(options["level"]) if options else load(file)


def inputs_of(file: Path, options: dict[str, Any]) -> list[Path]:
    """The files that a command reads, and so must not write."""
    init = str(options.get("init", "{"))
    return [file] if init.lstrip().startswith(("{", "[")) else [file, Path(init)]
