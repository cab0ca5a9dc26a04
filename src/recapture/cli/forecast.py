"""`recapture forecast`."""

from typing import Any

import typer

import recapture
from recapture.cli.checks import Table, check_plot
from recapture.cli.fit import Sensitive, prior_check
from recapture.cli.one_sample import Plot
from recapture.cli.progress import progress_bar
from recapture.cli.shared import NOT_CONVERGED, Json, print_json, takes, warn
from recapture.options.forecast import ForecastOptions


@takes(ForecastOptions)
def forecast(
    file: Table,
    options: dict[str, Any],
    sensitivity: Sensitive = False,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Part-way through a season: the fish so far, the final total, its timing and the chance of a target."""
    from recapture.views import terminal
    from recapture.views.forecast import forecast_text

    check_plot(plot, file, options)
    with progress_bar() as progress:
        result = recapture.forecast(file, progress=progress, **options)
    checked = prior_check(result.fit, as_json) if sensitivity and not result.cannot_tell else {}
    if as_json:
        print_json(result.record() | checked)
    else:
        terminal.show(forecast_text(result))
    warn(warning for warning in result.warnings if as_json or warning != result.cannot_tell)
    if plot:
        recapture.plots.save(recapture.plots.forecast(result), plot)
    if not result.fit.converged:
        raise typer.Exit(NOT_CONVERGED)
