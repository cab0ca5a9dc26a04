"""What a reader of a fit should be careful of, in plain words."""

from collections.abc import Iterator

import numpy as np

from recapture.arrays import Floats
from recapture.grammar import listed, plural
from recapture.inference.stopping import unconverged
from recapture.notices import Setting, caution, remedy
from recapture.season.checks.copied_counts import copied_warnings
from recapture.season.checks.mark_cautions import mark_warnings
from recapture.season.checks.outliers import outlier_warnings
from recapture.season.checks.trials import predict_trials
from recapture.season.model.model import USE_SMOOTH
from recapture.season.model.outline import Outline
from recapture.season.model.places import title_of
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.season_notes import (
    NOTABLE_SHARE,
    VAGUE,
    is_borrowed,
    is_open_ended,
    is_short,
    is_vague,
    rests_on_other_sites,
    which_seasons,
)
from recapture.season.results.uncounted import is_uncounted

FEW_TRIALS, FEW_RECAPTURES = 3, 10
MUCH_EXTRAPOLATED = 0.25
FAR_DAYS = 28
SEE_HOW_MUCH = remedy("See how much", sensitivity=True)


def cautions(fit: RunEstimate, whole: Outline, earlier: list[str]) -> Iterator[str]:
    """`whole` is of every season that was used, and `earlier` the warnings from before the sampling."""
    yield from unconverged(fit.diagnostics, fit.options)
    if fit.diagnostics.exact and {"burn_in", "thin", "init"} & fit.options.changed().keys():
        idle = Setting("burn_in") + ", " + Setting("thin") + " and " + Setting("init")
        yield caution(
            "no_effect", "This model's draws are exact and independent, so " + idle + " have no effect."
        )
    yield from earlier
    yield from _blank_groups(fit)
    yield from _few_trials(fit, whole)
    yield from copied_warnings(whole.trapping)
    yield from outlier_warnings(predict_trials(fit))
    yield from mark_warnings(fit)
    yield from _gaps(fit) if fit.outline.fills_gaps else _independent_strata(fit)
    yield from _short_seasons(fit, whole)
    yield from vague_totals(fit)


def _where(fit: RunEstimate, chosen: list[bool], mark: str | None) -> str:
    """The chosen seasons as a phrase, which a fit of one season does not need."""
    return f" in {which_seasons(fit, chosen, mark)}" if len(chosen) > 1 else ""


def _blank_groups(fit: RunEstimate) -> Iterator[str]:
    """A site that never counts a group is taken not to have it, and needs no warning."""
    for group, column in zip(fit.groups, fit.trapping.catch, strict=False):
        is_counted_at_site = fit.setup.trapping.has_group(column)[list(fit.setup.reported)]
        blank = [
            counts and is_uncounted(fit.outline, n, group) for n, counts in enumerate(is_counted_at_site)
        ]
        if any(blank):
            problem = f"There is no count of {group}{_where(fit, blank, None)}, so the total leaves it out."
            yield caution("group_blank", problem, remedy("If there were none, write 0 in its column"))


def _days_from(days: Floats, others: Floats) -> Floats:
    """How far each day is from the nearest of the others, which must be in order."""
    after = np.minimum(np.searchsorted(others, days), len(others) - 1)
    return np.asarray(np.minimum(abs(others[after] - days), abs(others[np.maximum(after - 1, 0)] - days)))


def _few_trials(fit: RunEstimate, whole: Outline) -> Iterator[str]:
    used, units = whole.trapping, fit.outline.capture_units
    estimated = used.counted & np.isnan(whole.known_p)
    if not estimated.any():
        return
    trials, recaptures = len(used.releases), int(np.nansum(used.recaptured[used.trials]))
    if units is None and trials <= FEW_TRIALS:
        yield caution(
            "few_trials",
            f"With only {trials} {plural('trial', trials)}, how much capture probability varies between "
            "strata comes from the prior, not from the data.",
        )
    if recaptures < FEW_RECAPTURES:
        yield caution(
            "few_recaptures",
            f"The estimate rests on {recaptures} recaptured fish, so the prior on capture probability "
            "matters.",
        )
    shown = fit.trapping.seasons
    if resting := dict.fromkeys(f"at {each.site}" for each in shown if rests_on_other_sites(each, used)):
        yield caution(
            "site_without_trial",
            f"There is no trial {listed(resting)}: capture probability rests on the other sites alone.",
        )
    if any(borrowed := [is_borrowed(season, used) for season in shown]):
        yield caution(
            "no_trial",
            f"There is no trial in {which_seasons(fit, borrowed, 'borrowed')}: capture probability is "
            "borrowed from the other seasons.",
        )
    if units is None and len(used.seasons) == 1 and whole.tested.any():
        far = estimated & (_days_from(used.day, used.day[whole.tested]) > FAR_DAYS)
        if far.any() and (share := fit.share(far)) > MUCH_EXTRAPOLATED:
            yield caution(
                "far_from_trials",
                f"About {share:.0%} of the total passed more than {FAR_DAYS} days from any trial, where "
                "capture probability owes much to the prior.",
                SEE_HOW_MUCH,
            )
    untested = np.isnan(fit.outline.known_p) & ~fit.outline.tested & (fit.outline.grouping.total_catch > 0)
    if units is not None and len(set(units)) == len(units) and untested.any():
        yield caution(
            "untested",
            f"There is no trial in {fit.trapping.named(untested)}, so capture probability there is the prior "
            "alone, and the total may be far out. The smooth model learns it from the other strata.",
        )


def _independent_strata(fit: RunEstimate) -> Iterator[str]:
    trapping = fit.trapping
    if (missing := np.isnan(fit.draws["unmarked"][0, 0])).any():
        yield caution(
            "gaps_left_out",
            f"The {fit.assumptions.name} model cannot estimate {trapping.named(missing)}, where no catch is "
            "known. The total is for the fished strata only; the smooth model fills such gaps.",
        )
    lost = np.isnan(fit.fish_by_group[0, 0]).any(axis=0)
    if (partly := lost & ~missing).any():
        where = trapping.named(partly)
        yield caution(
            "gaps_left_out", f"In {where} a group has no known catch: this model leaves it out of the total."
        )
    if (empty := trapping.counted & (trapping.total_catch == 0)).any():
        yield caution(
            "empty_catch",
            f"Nothing was caught in {trapping.named(empty)}, which this model takes to mean that no fish "
            "passed.",
        )


def _gaps(fit: RunEstimate) -> Iterator[str]:
    trapping, limit = fit.trapping, fit.outline.most_fish
    if np.isfinite(limit):
        most = fit.fish_by_group.max(axis=(0, 1))
        unseen = fit.outline.grouping.seen == 0
        clipped = (unseen & (most > 0.999 * limit)).any(axis=0)
        if clipped.any():
            yield caution(
                "cut_off",
                f"In {trapping.named(clipped)} some draws were cut off at {limit:,.0f} fish, "
                "as BTSPAS does. This model runs away where nobody fished.",
                USE_SMOOTH,
            )
    unfished = [not season.counted.any() for season in trapping.seasons]
    if any(unfished):
        yield caution(
            "not_fished",
            f"Nobody fished in {which_seasons(fit, unfished, 'never fished')}: the figure is a guess from "
            "other seasons alone.",
        )
    yield from extrapolation(fit)


def extrapolation(fit: RunEstimate) -> Iterator[str]:
    """Warnings of what the total, or just its upper limit, owes to time that was not fished."""
    seasons = fit.trapping.seasons
    shares = [fit.share_not_fished(title_of(season)) if season.counted.any() else 0 for season in seasons]
    if max(shares) > MUCH_EXTRAPOLATED:
        where = _where(fit, [share > MUCH_EXTRAPOLATED for share in shares], "Not fished")
        amount = f"About {shares[0]:.0%}" if len(shares) == 1 else f"Over {MUCH_EXTRAPOLATED:.0%}"
        yield caution(
            "extrapolated", f"{amount} of the total{where} is extrapolated to time that was not fished."
        )
    if any(open_ended := [is_open_ended(fit, season) for season in seasons]):
        where = _where(fit, open_ended, "open-ended")
        yield caution(
            "open_ended",
            f"Most of the total's upper limit{where} is fish that may have passed in strata with no catch "
            "data, so it owes much to the prior.",
            remedy(
                "To narrow it, add other seasons, or give the run's start and end",
                run_start=None,
                run_end=None,
            ),
        )


def _short_seasons(fit: RunEstimate, outline: Outline) -> Iterator[str]:
    if any(short := [is_short(outline, number) for number in fit.setup.reported]):
        yield caution(
            "short_season",
            f"The rows of {which_seasons(fit, short, 'short')} leave out a time of year when other seasons "
            f"made over {NOTABLE_SHARE:.0%} of their catch, and so does the total.",
            remedy(
                "To estimate that time too, add empty rows or give the run's start and end",
                run_start=None,
                run_end=None,
            ),
        )


def vague_totals(fit: RunEstimate) -> Iterator[str]:
    """A warning of vague totals and, where a total is firm, of its vague groups, unless they are tiny."""
    subjects = []
    for group in (None, *fit.groups):
        if any(vague := [is_vague(fit, season, group) for season in fit.trapping.seasons]):
            subject = "the total" if group is None else f"the total of {group}"
            subjects.append(subject + _where(fit, vague, None if group else "vague"))
    if subjects:
        first, *others = subjects
        problem = (
            f"The data leave {first} uncertain by more than a factor of {VAGUE}, so the prior is doing much "
            "of the work."
        )
        if others:
            problem += f" The same holds for {', and for '.join(others)}."
        yield caution("vague", problem, SEE_HOW_MUCH)
