"""`recapture binomial` and `recapture petersen`."""

from pathlib import Path
from typing import Annotated

import typer

import recapture
from recapture.cli.shared import Json, Level, print_json, warn

Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Save a plot as PNG, SVG or PDF.")]
Likelihood = Annotated[
    str, typer.Option(metavar="hypergeometric|binomial", help="The exact likelihood, or its approximation.")
]


def binomial(
    marked: Annotated[
        list[str],
        typer.Option("--marked", "--trials", metavar="N", help="Fish released; 30,20 for two experiments."),
    ],
    recaptured: Annotated[
        list[str], typer.Option("--recaptured", "--successes", metavar="N", help="Those of them caught.")
    ],
    belief: Annotated[
        str | None, typer.Option(metavar="M/N", help="A prior worth M recaptures of N imagined fish.")
    ] = None,
    prior: Annotated[str, typer.Option(metavar="beta(A,B)", help="The prior before any fish.")] = "beta(1,1)",
    level: Level = 0.95,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Estimate a capture probability from one or more trials, exactly."""
    from recapture.views.one_sample import binomial_text

    result = recapture.binomial(marked, recaptured, belief=belief, prior=prior, level=level)
    if plot:
        recapture.plots.save(recapture.plots.binomial(result), plot)
    print_json(result) if json else print(binomial_text(result))
    warn(result.warnings)


def petersen(
    marked: Annotated[int, typer.Option(help="Animals marked on the first visit.")],
    caught: Annotated[int, typer.Option(help="All animals caught on the second visit.")],
    recaptured: Annotated[int, typer.Option(help="Marked animals among those.")],
    likelihood: Likelihood = "hypergeometric",
    prior: Annotated[str, typer.Option(metavar="flat|reciprocal", help="Reciprocal is 1/N.")] = "flat",
    max_population: Annotated[int | None, typer.Option(help="An upper bound on the population.")] = None,
    level: Level = 0.95,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Estimate a closed population from two visits, exactly."""
    from recapture.views.one_sample import petersen_text

    result = recapture.petersen(
        marked,
        caught,
        recaptured,
        likelihood=likelihood,
        prior=prior,
        max_population=max_population,
        level=level,
    )
    if plot:
        recapture.plots.save(recapture.plots.petersen(result), plot)
    print_json(result) if json else print(petersen_text(result))
    warn(result.warnings)
