"""How many fish to mark next season, and when: simulate and refit under each plan."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from recapture.arrays import Floats
from recapture.errors import InputError, unknown
from recapture.files import is_saved_fit
from recapture.inference.samplers import Progress
from recapture.notices import Caution, Setting, caution, remedy
from recapture.options.fitting import FitOptions
from recapture.options.keywords import keywords
from recapture.options.planning import DesignOptions, PlanOptions
from recapture.parallel import Workers
from recapture.planning.analysis import Analysis, analysis_like
from recapture.planning.fieldwork import Fieldwork, plans_for
from recapture.planning.refits import Refits, compile_sampler
from recapture.planning.scoring import OUTCOMES, SeasonPlan, score
from recapture.planning.simulation import Scenario
from recapture.planning.truth import Truth, from_fit, from_guesses
from recapture.season.data.trapping import Trapping
from recapture.season.fit import Fit, fit_seasons, table_and_options
from recapture.season.model.model import Model
from recapture.season.results.uncounted import is_uncounted
from recapture.season.table.reading import Table

REFIT_CHAINS = 4
GUESSES = ("total", "capture", "strata", "peak", "spread")
USUAL_DOUBT = 2.0
# What may be chosen afresh for the refits, since the truth does not depend on it.
SAMPLING = ("chains", "draws", "burn_in", "thin")
ANALYSIS = (
    "model",
    "prior",
    "covariate",
    "jump_after",
    "two_sites",
    "marks_exposed",
    "level",
    "seed",
    *SAMPLING,
)


@dataclass(frozen=True, eq=False)
class SeasonDesign:
    """The plans in the order given, and the cheapest that meets the target, if any does.

    `outcomes` is (plan, replicate, then truth, lower, median, upper and converged), with NaN for no estimate.
    `converged` is about the fit that was taken as the truth.
    """

    plans: tuple[SeasonPlan, ...]
    recommended: SeasonPlan | None
    truth: str
    model: str
    quantity: str
    target: float
    chance: float
    level: float
    replicates: int
    seed: int
    converged: bool
    warnings: tuple[str, ...]
    outcomes: Floats

    def summary(self) -> pd.DataFrame:
        """A row for each plan."""
        return pd.DataFrame(list(self.plans)).rename_axis("plan")

    def __repr__(self) -> str:
        return f"<SeasonDesign of {len(self.plans)} plans, each with {self.replicates} replicates>"


@keywords(DesignOptions, without=["threads", "init"])
def design_season(
    source: Table | Fit | Scenario | None = None,
    model: str | Model | None = None,
    *,
    cores: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> SeasonDesign:
    """Compare plans for next season, by simulating it and fitting the model that will really be used.

    Parameters
    ----------
    source
        The truth: a past season's table, a `Fit` or its `.nc` file, a `Scenario`, or nothing, with guesses of
        `total` and `capture`.
    model, progress
        As for `fit`. With a `Fit`, its own model is used unless another is given.
    cores, scheduler
        Cores to use (all unless given), or the address of a Dask scheduler. The result depends on neither.

    Examples
    --------
    >>> design = design_season(total=50_000, capture=0.05, marks=[50, 200], replicates=20, seed=1)
    >>> design.summary()[["marks", "cost", "relative_width", "coverage"]]
    """
    given = {name: value for name, value in {**options, "model": model}.items() if value is not None}
    parts = given.pop("model") if isinstance(model, Model) else None
    chosen = DesignOptions.of({**given, "init": None, "trial_log": None})
    if "threads" in given:
        raise InputError("Use " + Setting("cores") + " in place of " + Setting("threads") + ".")
    planning = {entry.name for entry in fields(PlanOptions)}
    fitting = {name: value for name, value in given.items() if name not in planning}
    seed = fitting["seed"] = chosen.seeded().seed or 0
    workers = Workers(cores, scheduler)

    if source is None or isinstance(source, Scenario):
        truth, analysis = _from_guesses(source, chosen, fitting, parts, seed)
    else:
        truth, analysis = _from_past(source, chosen, fitting, parts, seed, workers, progress)
    if chosen.group is not None and chosen.group not in truth.groups:
        raise unknown("group", chosen.group, truth.groups)
    plans = plans_for(truth.rivers[0].season, truth.run, chosen)
    refit = replace(analysis.options, chains=chosen.chains if "chains" in given else REFIT_CHAINS, threads=1)
    group = None if chosen.group is None else truth.groups.index(chosen.group)
    refits = Refits(plans, replace(analysis, options=refit), group, chosen.daily_variation, seed)
    refits = refits.rehearsed(truth.rivers[0])

    outcomes = np.empty((len(plans), chosen.replicates, len(OUTCOMES)))
    finished = workers.run(
        refits.run, list(enumerate(truth.rivers)), "Simulating", progress, prepare=compile_sampler
    )
    with closing(finished):
        for replicate, outcome in finished:
            outcomes[:, replicate] = outcome
    scored = [score(*each, truth, chosen, refit.level) for each in zip(plans, outcomes, strict=True)]
    good = [plan for plan in scored if plan.chance >= chosen.chance and not plan.undercovers]
    best = min(good, key=lambda plan: (plan.cost, plan.days_fished, plan.relative_width), default=None)
    fieldwork = plans[scored.index(best)] if best else None
    return SeasonDesign(
        plans=tuple(scored),
        recommended=best,
        truth=truth.description,
        model=analysis.name,
        quantity=chosen.group or ("population" if refit.two_sites else "unmarked"),
        target=chosen.target,
        chance=chosen.chance,
        level=refit.level,
        replicates=chosen.replicates,
        seed=seed,
        converged=truth.converged,
        warnings=(*truth.warnings, *_cautions(refits.plans, fieldwork, truth, chosen, refit.two_sites)),
        outcomes=outcomes,
    )


def _from_guesses(
    source: Scenario | None, chosen: DesignOptions, fitting: Mapping[str, Any], model: Model | None, seed: int
) -> tuple[Truth, Analysis]:
    guesses = _guesses(chosen)
    if source is None and not {"total", "capture"} <= guesses.keys():
        raise InputError(
            "Give a past season's file or a saved fit, or guess both "
            + Setting("total")
            + " and "
            + Setting("capture")
            + "."
        )
    if chosen.stratum_days is not None:
        if chosen.stratum_days not in range(1, 32):
            raise InputError(
                "With guessed numbers, " + Setting("stratum_days") + " is a whole number from 1 to 31."
            )
        guesses["stratum_days"] = int(chosen.stratum_days)
    given = _only_analysis(fitting, ["stratum_days"], "guessed numbers")
    scenario = replace(source or Scenario(), **guesses)
    truth = from_guesses(scenario, chosen.doubt or USUAL_DOUBT, chosen.replicates, seed)
    return truth, Analysis(FitOptions.of(given), model)


def _from_past(
    source: Table | Fit,
    chosen: DesignOptions,
    fitting: Mapping[str, Any],
    model: Model | None,
    seed: int,
    workers: Workers,
    progress: Progress | None,
) -> tuple[Truth, Analysis]:
    if (guesses := _guesses(chosen)) or chosen.doubt:
        guess = Setting(next(iter(guesses), "doubt"))
        raise InputError(guess + " is a guess in place of a file. Give only one.")
    if isinstance(source, str | PathLike) and is_saved_fit(source):
        source = _saved_fit(source)
    if isinstance(source, Fit):
        fit, given = source, _only_analysis(fitting, ["season", "site"], "a saved fit")
        number = _chosen_season(fit.trapping, chosen)
    else:
        table, options = table_and_options(source, {**fitting, "threads": workers.cores})
        _chosen_season(Trapping(table), chosen)
        fit, number = fit_seasons(table, options, model, progress), 0
        # The fit's model has taken in all the other options.
        given, model = {name: value for name, value in fitting.items() if name in SAMPLING}, None
    if is_uncounted(fit.outline, number, chosen.group):
        advice = remedy("Choose a season that counted them", season=None)
        raise InputError(f"That season has no count of {chosen.group} to plan from.", remedies=[advice])
    return from_fit(fit, number, chosen.replicates, seed), analysis_like(fit, number, model, given)


def _guesses(chosen: DesignOptions) -> dict[str, Any]:
    return {name: value for name in GUESSES if (value := getattr(chosen, name)) is not None}


def _only_analysis(fitting: Mapping[str, Any], used: Collection[str], source: str) -> dict[str, Any]:
    """The options that have not been `used`, which must be ones that the truth does not depend on."""
    given = {name: value for name, value in fitting.items() if name not in used}
    for name in given:
        if name not in ANALYSIS:
            raise InputError(
                Setting(name) + f" is for fitting a season table, and cannot be used with {source}."
            )
    return given


def _saved_fit(path: str | PathLike[str]) -> Fit:
    from recapture.analyses import load

    if not isinstance(saved := load(path), Fit):
        raise InputError("This saved result is not the fit of a trap's season.", str(path))
    return saved


def _chosen_season(trapping: Trapping, chosen: DesignOptions) -> int:
    scope = ":".join(name for name in (chosen.site, chosen.season) if name is not None)
    numbers = trapping.season_numbers(scope or None)
    if len(numbers) == 1:
        return numbers[0]
    seasons = [trapping.seasons[number] for number in numbers]
    if len(sites := dict.fromkeys(str(season.site) for season in seasons)) > 1:
        advice = remedy("Say which one the plan is for", site=None)
        raise InputError(
            f"There are several sites: {', '.join(sites)}.", remedies=[advice], kind="several_sites"
        )
    names = ", ".join(str(season.name) for season in seasons)
    advice = remedy("Say which the next is likely to resemble", season=None)
    raise InputError(f"There are several seasons: {names}.", remedies=[advice], kind="several_seasons")


def _cautions(
    plans: list[Fieldwork], best: Fieldwork | None, truth: Truth, options: PlanOptions, two_sites: bool
) -> Iterator[Caution]:
    if len(options.days) > 1 and not options.day_cost:
        yield caution(
            "free_days",
            "Days of fishing were taken to cost nothing.",
            remedy("Give their price", day_cost=None),
        )
    in_doubt = [plan for plan in plans if plan.exposed is None and not truth.rivers[0].season.lagged]
    if any((plan.effort[plan.trials] < 1).any() for plan in in_doubt):
        yield caution(
            "exposure_unsaid",
            "Some trials fall in strata that are fished only in part, and the intervals allow for not "
            "knowing whether their marks could pass while the trap was out.",
            remedy("Say that trials will run only while it fishes", marks_exposed=False),
            remedy("Or that marks will pass regardless", marks_exposed=True),
        )
    if best and not two_sites:
        catch = (truth.run * truth.catch_rate * best.effort)[best.trials]
        if short := int((catch < best.marks).sum()):
            yield caution(
                "too_few_to_mark",
                f"In {short} of the recommended plan's {len(best.trials)} trials the trap would catch "
                f"fewer than {best.marks:,} fish, so the fish to mark must come from elsewhere.",
            )
