"""The one way to fit a model to seasons."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from recapture.arrays import Floats, Integers
from recapture.display.presented import Presented
from recapture.errors import InputError
from recapture.files import is_json_text
from recapture.inference.quantities import Draws
from recapture.inference.result import Assumptions
from recapture.inference.samplers import Exact, Progress, Sampled
from recapture.inference.sampling import USUAL, draw_enough
from recapture.inference.stopping import Diagnostics, Goal, Mixing
from recapture.options.fitting import FitOptions
from recapture.options.keywords import keywords
from recapture.options.results import Questions
from recapture.season.answers.formulas import Formula
from recapture.season.answers.timing import SHARES, Target, When, target, timing
from recapture.season.answers.trend import Trend, trend
from recapture.season.checks.cautions import cautions
from recapture.season.data.season import Season
from recapture.season.model.assembly import Assembly
from recapture.season.model.description import description
from recapture.season.model.model import Model
from recapture.season.model.outline import Outline
from recapture.season.model.outlining import outline_of
from recapture.season.model.setup import Setup, set_up
from recapture.season.model.starts import starting_values
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.new_trials import predict_recaptures
from recapture.season.results.quantities import every_quantity, totals
from recapture.season.results.suspects import Suspect, suspects
from recapture.season.table.reading import Table, read_seasons
from recapture.season.views.view import FitView


class Fit(RunEstimate, Presented):
    """How many fish passed: draws from the posterior, with the data, model and options that gave them.

    Examples
    --------
    >>> fit = recapture.fit("examples/season.csv", seed=1)
    >>> fit["total_unmarked"].median
    >>> fit.total(first=20, last=25).mean()
    """

    analysis = "fit"

    @keywords(Questions)
    def view(self, **questions: Any) -> FitView:
        """What `report`, `tables` and `record` show. They take these keywords too."""
        return FitView(self, Questions.of(questions))

    def derive(self, formula: str, season: object = None) -> Floats:
        """The (chain, draw) values of a sum or ratio of totals, such as `fry + 1.7 * smolt`."""
        parsed = Formula(formula, self.outline)
        return parsed.draws(self.draws, parsed.only_case(season))

    def timing(
        self, shares: Iterable[float] = SHARES, group: str | None = None, season: object = None
    ) -> dict[float, When]:
        """When each share of the unmarked fish had passed, as dates or stratum numbers."""
        return timing(self, shares, group, season)

    def target(self, count: float, group: str | None = None, season: object = None) -> Target:
        """The chance that the run reached this many fish, and when it did."""
        return target(self, count, group, season)

    def trend(self, group: str | None = None, site: str | None = None) -> Trend:
        """The change a year across the seasons in which the trap fished."""
        return trend(self, group, site)

    @cached_property
    def suspects(self) -> tuple[Suspect, ...]:
        """The trials that more likely failed than not, each with the total if it is believed."""
        return suspects(self)

    def predict_recaptures(self, marked: ArrayLike, season: object = None) -> Integers:
        """What new trials would recapture, their own errors and failures included, as (chain, draw, stratum).

        `marked` is one number, or one for each stratum. A trial in a stratum that was not fished gets none.

        Examples
        --------
        >>> recapture.fit("examples/season.csv", seed=1).predict_recaptures(400).mean(axis=(0, 1))
        """
        return predict_recaptures(self, marked, season)

    def __repr__(self) -> str:
        verdict = "converged" if self.converged else "NOT converged"
        return f"<Fit of {self.assumptions.name} to {len(self.trapping)} strata, {verdict}>"


@keywords(FitOptions)
def fit(
    source: Table, model: str | Model = "smooth", *, progress: Progress | None = None, **options: Any
) -> Fit:
    """Estimate how many fish passed.

    Parameters
    ----------
    source
        A season table: a file or a DataFrame.
    model
        `smooth`, `btspas`, `hierarchical`, `stratified`, `pooled`, or a `Model` built from parts.
    progress
        Called often with a stage and the share of it that is done. An exception that it raises stops the fit.

    Examples
    --------
    >>> result = fit("examples/season.csv", drop_marks=[18], seed=1)
    >>> result.summary("total_unmarked")
    """
    own_model = model if isinstance(model, Model) else None
    table, chosen = table_and_options(source, {**options, "model": None if own_model else model})
    return fit_seasons(table, chosen, own_model, progress)


def table_and_options(source: Table, given: dict[str, Any]) -> tuple[tuple[Season, ...], FitOptions]:
    """Options are text, so a trial log that is a DataFrame goes to the reader apart from them."""
    log = {"trial_log": given["trial_log"]} if hasattr(given.get("trial_log"), "columns") else {}
    options = fit_options({name: value for name, value in given.items() if name not in log})
    return read_seasons(source, options, **log), options


def fit_options(given: dict[str, Any]) -> FitOptions:
    """Options from keywords, with starting values read in, so that the options alone repeat the fit."""
    init = given.get("init")
    if isinstance(init, dict | list):
        init = json.dumps(
            init, default=lambda value: value.tolist() if hasattr(value, "tolist") else list(value)
        )
    elif init is not None and not is_json_text(init):
        try:
            init = " ".join(Path(init).read_text(encoding="utf-8-sig").split())
        except (OSError, UnicodeError) as error:
            raise InputError(f"Cannot read the starting values: {error}.") from None
        if not init:
            raise InputError("There are no starting values in it.", str(given["init"]))
    return FitOptions.of({**given, "init": init})


def fit_seasons(
    table: tuple[Season, ...],
    options: FitOptions,
    model: Model | None = None,
    progress: Progress | None = None,
    goal: Goal = USUAL,
) -> Fit:
    """Fit seasons that are already read. A `goal` that looks only at the totals also skips the warnings."""
    return fit_setup(table, set_up(table, options, model), options.seeded(), progress, goal)


def fit_setup(
    table: tuple[Season, ...], setup: Setup, options: FitOptions, progress: Progress | None, goal: Goal
) -> Fit:
    """Fit a model to which the options have already been applied. `options.seed` must be set."""
    whole, warnings = outline_of(setup)
    outline = whole.of_seasons(setup.reported)
    assembly = Assembly(setup, whole)
    warnings += assembly.recaptures.spells.warnings()
    priors = assembly.builder.priors
    if unused := [name for name, _ in options.prior if name not in priors]:
        raise InputError(f"This fit does not use the prior {unused[0]}. It uses {', '.join(priors)}.")
    draws, diagnostics, mixing = sample(assembly, outline, options, progress, goal)
    result = Fit(
        table=table,
        options=options,
        setup=setup,
        outline=outline,
        assumptions=Assumptions(setup.model.name, description(setup.model, priors, whole), priors),
        draws=draws,
        diagnostics=diagnostics,
        sources=tuple(dict.fromkeys(filter(None, [*(season.source for season in table), options.trial_log]))),
        mixing=mixing,
    )
    return replace(result, warnings=tuple(cautions(result, whole, warnings))) if goal.others else result


def check_model(setup: Setup) -> None:
    """Refuse what a fit would refuse, without any sampling."""
    Assembly(setup, outline_of(setup)[0])


def sample(
    assembly: Assembly, outline: Outline, options: FitOptions, progress: Progress | None, goal: Goal
) -> tuple[Draws, Diagnostics, Mixing]:
    source: Exact | Sampled
    if assembly.exact:
        source = Exact(assembly.draw_exactly, len(assembly.trapping), options)
    else:
        starts = starting_values(options.init, assembly, options.chains) if options.init else None
        source = Sampled(assembly.builder.posterior(), assembly.derive, options, starts)
    per_draw = len(outline.trapping) * (2 + len(outline.groups) + outline.trapping.recaptured.shape[1])
    watched = partial(every_quantity if goal.others else totals, outline)
    return draw_enough(source, watched, per_draw, options, progress, goal)
