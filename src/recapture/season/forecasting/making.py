"""Making a forecast: an ordinary fit in which the rest of the season is not fished."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np

from recapture.errors import InputError
from recapture.inference.samplers import Progress
from recapture.inference.sampling import USUAL
from recapture.inference.stopping import Goal
from recapture.notices import as_caution, caution, remedy
from recapture.options.results import Questions
from recapture.season.answers.timing import run_passed
from recapture.season.checks.cautions import MUCH_EXTRAPOLATED, extrapolation, vague_totals
from recapture.season.fit import fit_setup
from recapture.season.forecasting.outlook import (
    Background,
    Outlook,
    PastSeason,
    Replay,
    has_precedent,
    is_over,
    why_not,
)
from recapture.season.forecasting.present import Present, known_then
from recapture.season.model.model import Model
from recapture.season.model.places import title_of

REPLAYS, DAYS_APART = 4, 7
_TOTALS_ONLY = Goal(totals=2000, others=0)


def outlook_at(
    present: Present, model: Model | None, questions: Questions, progress: Progress | None, goal: Goal = USUAL
) -> Outlook:
    fit = fit_setup(present.table, present.setup(model), present.options.seeded(), progress, goal)
    shared: dict[str, Any] = {f.name: getattr(fit, f.name) for f in fields(Outlook) if f.name in vars(fit)}
    outlook = Outlook(**shared, questions=questions, today=present.today, own_model=model)
    outlook = replace(outlook, cannot_tell=why_not(outlook))
    return replace(outlook, warnings=tuple(_warnings(outlook, present.is_cut))) if goal.others else outlook


def _warnings(outlook: Outlook, is_cut: bool) -> Iterator[str]:
    fit, reason = outlook.fit, outlook.cannot_tell
    # That the future is extrapolated goes without saying, and a total that is not given needs no warning.
    needless = {*extrapolation(fit), *(vague_totals(fit) if reason else ())}
    yield from (as_caution(warning) for warning in fit.warnings if warning not in needless)
    known = outlook.elapsed - 1 if is_cut else outlook.elapsed
    if (missed := fit.share_not_fished(elapsed=known)) > MUCH_EXTRAPOLATED:
        problem = f"About {missed:.0%} of the fish so far are extrapolated to time that was not fished."
        yield caution("extrapolated", problem)
    if is_cut:
        yield _stratum_cut(outlook)
    if reason:
        yield reason
    elif is_over(outlook):
        advice = remedy("Replay it from an earlier stratum", as_of=None)
        yield caution("season_over", "The season is over, so nothing is left to forecast.", advice)
    elif not has_precedent(outlook):
        problem = "No past season shows what comes next, so this forecast cannot foresee a second run."
        yield caution("no_precedent", problem)


def _stratum_cut(outlook: Outlook) -> str:
    end = outlook.season.axis.last_of(outlook.elapsed - 1)
    return caution(
        "stratum_cut",
        f"The counts of {outlook.as_of} to {end} cannot be cut at {outlook.through()}, so they are not used. "
        "The fish of those days so far are forecast.",
        remedy(f"Forecast as of {end}", as_of=str(end)),
    )


def background_of(outlook: Outlook, progress: Progress | None = None) -> Background:
    """This takes a few more fits, so it is made only for a bulletin, its tables or a saved file."""
    return Background(
        tuple(_replays(outlook, progress)), tuple(_past(outlook, progress)), outlook.options.level
    )


def _replays(outlook: Outlook, progress: Progress | None) -> Iterator[Replay]:
    """At the ends of strata about a week apart, the earliest first."""
    ends = outlook.season.axis.edges[1:]
    wanted = outlook.season.axis.edges[outlook.elapsed] - DAYS_APART * np.arange(REPLAYS, 0, -1)
    positions = np.unique(np.searchsorted(ends, wanted + 1e-9) - 1)
    for position in positions[positions >= 0]:
        as_of = str(outlook.through(float(ends[position])))
        # Less was known then, and perhaps too little: no recapture yet, or no change in a covariate.
        with suppress(InputError):
            present = known_then(outlook.table, replace(outlook.options, draws=None), as_of)
            then = outlook_at(present, outlook.own_model, Questions(), progress, _TOTALS_ONLY)
            if then.converged:
                kind = then.fit.headline
                yield Replay(then.today, then.so_far[kind], then.total[kind] if then.total else None)


def _past(outlook: Outlook, progress: Progress | None) -> Iterator[PastSeason]:
    """The earlier seasons that were fished, as all that is now known of the site puts them."""
    if not any(season.counted.any() for season in outlook.earlier):
        return
    # The forecast's own data and model, so that every option means what it meant there.
    used = outlook.setup.trapping.seasons
    at_site = tuple(number for number, season in enumerate(used) if season.site == outlook.season.site)
    setup = replace(outlook.setup, reported=at_site)
    fit = fit_setup(outlook.table, setup, outlook.options, progress, _TOTALS_ONLY)
    for season in (season for season in fit.trapping.seasons[:-1] if season.counted.any()):
        passed = run_passed(fit, season=title_of(season))
        by_today = np.diff(passed) @ season.axis.overlap(season.axis.start, outlook.today)
        medians, total = np.median(passed, axis=(0, 1)), fit.summarise(passed[..., -1])
        yield PastSeason(season.name, season.axis.edges, medians, fit.summarise(by_today), total)
