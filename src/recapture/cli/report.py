"""`recapture report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from recapture.cli.fit import fit_and_write
from recapture.cli.outputs import EveryOption
from recapture.cli.shared import takes
from recapture.cli.source import TableOrFit

Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", "--report", help="The report, if not FILE's name with .html.", metavar="FILE.html"
    ),
]


@takes(EveryOption, without=["report"])
def report(file: TableOrFit, options: dict[str, Any], output: Output = None) -> None:
    """Write a report from a saved fit, with no refit, or from a table."""
    fit_and_write(file, options | {"report": output or file.parent / f"{file.stem}.html"}, "brief")
