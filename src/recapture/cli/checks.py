"""`recapture check`, `diagnose`, `compare` and `spline`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import recapture
from recapture.cli.one_sample import Plot
from recapture.cli.progress import progress_bar
from recapture.cli.shared import NOT_CONVERGED, Json, print_json, takes, warn
from recapture.cli.source import TableOrFit, fit_from, inputs_of
from recapture.files import check_output
from recapture.options.fitting import MODELS, FitOptions
from recapture.options.regression import SplineOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from recapture.results.comparison import Comparison
    from recapture.results.named import NamedDraws

Table = Annotated[Path, typer.Argument(help="A table: CSV, Excel or WinBUGS data.", metavar="FILE")]
Quantities = Annotated[
    list[str] | None,
    typer.Option(
        "--quantity",
        metavar="NAMES",
        help="As in total_unmarked,capture_noise; `unmarked` means every stratum's.",
    ),
]
MoreQuantities = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")]
EVERY_MODEL = ",".join(MODELS)
Models = Annotated[str, typer.Option(metavar="NAMES", help="The models to compare.")]


@takes(FitOptions)
def check(file: TableOrFit, options: dict[str, Any], plot: Plot = None, as_json: Json = False) -> None:
    """Check a fit: DIC, Bayesian p-values, and each trial predicted from the others."""
    from recapture.views.checks import checks_text
    from recapture.views.fit_text import verdict

    check_plot(plot, file, options)
    fit = fit_from(file, options)
    checks = recapture.check(fit)
    _show(checks.record() | _about(fit) if as_json else f"{checks_text(checks)}\n\n{verdict(fit)}")
    _finish(fit, plot, lambda: recapture.plots.checks(checks))


@takes(FitOptions)
def diagnose(
    file: TableOrFit,
    options: dict[str, Any],
    more: MoreQuantities = None,
    quantity: Quantities = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Give the statistics of any quantities, and plot their chains."""
    from recapture.views.checks import diagnosis_text

    check_plot(plot, file, options)
    fit = fit_from(file, options)
    given = [*(quantity or ()), *(more or ())]
    names = [
        name.strip() for text in given for name in ([text] if text in fit.quantities else text.split(","))
    ]
    table = recapture.diagnose(fit, *names)
    _show({"quantities": table.to_dict("index")} | _about(fit) if as_json else diagnosis_text(fit, table))
    _finish(fit, plot, lambda: recapture.plots.chains(fit, *names))


@takes(FitOptions, without=("model", "init"))
def compare(
    file: Table, options: dict[str, Any], models: Models = EVERY_MODEL, as_json: Json = False
) -> None:
    """Fit several models to a season table, and say whether the data tell them apart."""
    from recapture.views.checks import comparison_text

    with progress_bar() as progress:
        comparison = recapture.compare(file, models, progress=progress, **options)
    _show(comparison.record() if as_json else comparison_text(comparison))
    _finish(comparison)


@takes(SplineOptions)
def spline(file: Table, options: dict[str, Any], plot: Plot = None, as_json: Json = False) -> None:
    """Fit a smooth curve to any y against x, with a credible band and predictions."""
    from recapture.views.regression import regression_text

    check_plot(plot, file, options)
    with progress_bar() as progress:
        result = recapture.spline(file, progress=progress, **options)
    _show(result.record() if as_json else regression_text(result))
    _finish(result, plot, lambda: recapture.plots.spline(result))


def check_plot(plot: Path | None, file: Path, options: dict[str, Any]) -> None:
    if plot:
        from recapture.views.plots.style import SUFFIXES

        check_output(plot, inputs_of(file, options), SUFFIXES)


def _about(fit: NamedDraws) -> dict[str, Any]:
    return {"options": fit.options.changed(), "diagnostics": fit.diagnostics, "warnings": fit.warnings}


def _show(result: str | dict[str, Any]) -> None:
    from recapture.views import terminal

    terminal.show(result) if isinstance(result, str) else print_json(result)


def _finish(
    result: NamedDraws | Comparison, plot: Path | None = None, draw: Callable[[], Figure] | None = None
) -> None:
    """The plot comes after the numbers, so that its failure cannot lose them."""
    warn(result.warnings)
    if plot and draw:
        recapture.plots.save(draw(), plot)
    if not result.converged:
        raise typer.Exit(NOT_CONVERGED)
