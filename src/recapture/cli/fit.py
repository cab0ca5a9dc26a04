"""`recapture fit`."""

from typing import Annotated, Any, Literal

import typer

import recapture
from recapture.cli.outputs import EveryOption, Files, take
from recapture.cli.shared import BAD_INPUT, NOT_CONVERGED, Json, print_json, takes, warn
from recapture.cli.source import TableOrFit, fit_from, inputs_of
from recapture.options.results import Outputs, Questions

Checks = Annotated[
    bool, typer.Option("--checks", help="Add DIC, Bayesian p-values and each trial's prediction.")
]


@takes(EveryOption)
def fit(file: TableOrFit, options: dict[str, Any], checks: Checks = False, as_json: Json = False) -> None:
    """Estimate how many fish passed, from a table of catches and trials."""
    fit_and_write(file, options, "json" if as_json else "text", checks)


def fit_and_write(
    file: TableOrFit, options: dict[str, Any], form: Literal["text", "json", "brief"], checks: bool = False
) -> None:
    questions = take(Questions, options)
    files = Files(take(Outputs, options), questions, inputs_of(file, options))
    result = fit_from(file, options, files.check if files.wants_check else None)

    from recapture.results.record import record
    from recapture.views import fit_text, terminal

    try:
        if form == "json":
            print_json(
                record(result, questions) | ({"checks": recapture.check(result).record()} if checks else {})
            )
        else:
            if checks:
                from recapture.views.checks import checks_text

                terminal.show(checks_text(recapture.check(result)) + "\n")
            terminal.show(fit_text.fit_text(result, questions) if form == "text" else fit_text.brief(result))
        warn(result.warnings)
    finally:  # Even if the reader of the output has gone, as `head` does.
        written = files.write(result)
    if not (written and result.converged):
        raise typer.Exit(NOT_CONVERGED if written else BAD_INPUT)
