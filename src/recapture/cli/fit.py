"""`recapture fit`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import recapture
from recapture.cli.outputs import EveryOption, Files, take
from recapture.cli.progress import progress_bar
from recapture.cli.shared import BAD_INPUT, NOT_CONVERGED, Json, print_json, takes, warn
from recapture.cli.source import TableOrFit, fit_from, inputs_of
from recapture.options.results import Outputs, Questions

if TYPE_CHECKING:
    from recapture.results.fit import Fit

Checks = Annotated[
    bool, typer.Option("--checks", help="Add DIC, Bayesian p-values and each trial's prediction.")
]
Sensitive = Annotated[
    bool, typer.Option("--sensitivity", help="Add how the total moves under narrower and wider priors.")
]


@takes(EveryOption)
def fit(
    file: TableOrFit,
    options: dict[str, Any],
    checks: Checks = False,
    sensitivity: Sensitive = False,
    as_json: Json = False,
) -> None:
    """Estimate how many fish passed, from a table of catches and trials."""
    fit_and_write(file, options, "json" if as_json else "text", checks, sensitivity)


def fit_and_write(
    file: TableOrFit,
    options: dict[str, Any],
    form: Literal["text", "json", "brief"],
    checks: bool = False,
    sensitivity: bool = False,
) -> None:
    questions = take(Questions, options)
    files = Files(take(Outputs, options), questions, inputs_of(file, options))
    result = fit_from(file, options, files.check if files.wants_check else None)

    from recapture.results.record import record
    from recapture.views import fit_text, terminal

    try:
        more = prior_check(result, form == "json") if sensitivity else {}
        if form == "json":
            more |= {"checks": recapture.check(result).record()} if checks else {}
            print_json(record(result, questions) | more)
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


def prior_check(result: Fit, as_json: bool) -> dict[str, Any]:
    """Do what --sensitivity asks: show its table, unless the entry that this returns is to go in JSON."""
    from recapture.views import terminal
    from recapture.views.sensitivity import sensitivity_text

    with progress_bar() as progress:
        found = recapture.sensitivity(result, progress=progress)
    if not as_json:
        terminal.show(sensitivity_text(found) + "\n")
    return {"sensitivity": found}
