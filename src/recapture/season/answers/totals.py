"""Each season's totals, and what they rest on."""

from typing import Any

import numpy as np

from recapture.inference.statistics import summarise
from recapture.season.answers.stretches import Stretch
from recapture.season.data.season import Stratum
from recapture.season.data.wording import seasons_in_words
from recapture.season.model.places import title_of
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.season_notes import LACKS_A_GROUP, OF_THE_DATA, rests_on_other_sites
from recapture.season.results.uncounted import is_blank, is_uncounted
from recapture.summary import Summary


def caveats(fit: RunEstimate, stretch: Stretch, group: str | None = None) -> tuple[str, ...]:
    """The notes on seasons that bear on a total. One that holds for only some of its seasons names them."""
    numbers = stretch.seasons
    seasons = [fit.trapping.seasons[number] for number in numbers]
    notes = {note: [holds(fit, number) for number in numbers] for note, holds in OF_THE_DATA.items()}
    if stretch.shares.sum() != sum(map(len, seasons)):
        del notes["short"]
    if group in fit.groups:
        del notes[LACKS_A_GROUP]
        notes["not counted"] = [is_uncounted(fit.outline, number, group) for number in numbers]
    return tuple(
        note if all(holds) else f"{note} in {seasons_in_words(seasons, holds)}"
        for note, holds in notes.items()
        if any(holds)
    )


def classed(fit: RunEstimate, number: int, group: str) -> bool:
    """Whether a season put any fish in a column that holds this group."""
    grouping, span = fit.outline.grouping, fit.trapping.span(number)
    # A hatchery's unclipped fish are in the wild ones' column, so its own may be empty by chance.
    columns = grouping.shares[:, fit.groups.index(group), span] > 0
    return bool((np.nan_to_num(grouping.catch[:, span]) * columns).any())


def caught(fit: RunEstimate, number: int, group: str | None = None) -> bool:
    """Whether a season caught any fish; or any of this group, classed or probably among the unassigned."""
    season = fit.trapping.seasons[number]
    if group is None:
        return bool(season.total_catch.any())
    if classed(fit, number, group):
        return True
    if not (unassigned := fit.trapping.unassigned[fit.trapping.span(number)].sum()):
        return False
    own, whole = (fit[fit.outline.total_name(kind, number)].median or 0 for kind in (group, "unmarked"))
    return bool(unassigned * own >= max(whole, 1))


def is_guessed(fit: RunEstimate, number: int, group: str) -> bool:
    """Whether a group is in a season's total, though only the others were counted."""
    is_passed_over = is_blank(fit.outline, number, group) and any(classed(fit, number, g) for g in fit.groups)
    return is_passed_over and not is_uncounted(fit.outline, number, group)


def season_record(fit: RunEstimate, number: int) -> dict[str, Any]:
    """One season's totals, and what they rest on."""
    season = fit.trapping.seasons[number]
    totals = {
        kind: fit[fit.outline.total_name(kind, number)] for kind in ("unmarked", "population", *fit.groups)
    }
    headline, used = totals[fit.headline], fit.setup.trapping
    return {
        "season": season.name,
        "unmarked": totals["unmarked"],
        "population": totals["population"],
        "groups": {name: totals[name] for name in fit.groups},
        "unmarked_while_operating": while_operating(fit, number),
        "coefficient_of_variation": headline.sd / headline.mean
        if headline.sd is not None and headline.mean
        else None,
        "share_not_fished": fit.share_not_fished(title_of(season)),
        "share_without_trial": fit.share_without_trial(title_of(season)),
        "fished_strata_only": bool(np.isnan(fit.fish(season=title_of(season))[0, 0]).any()),
        "borrowed": len(used.seasons) > 1 and not season.trials.any(),
        "rests_on_other_sites": rests_on_other_sites(season, used),
    }


def operating_span(fit: RunEstimate, number: int) -> tuple[Stratum, Stratum] | None:
    """The first and last stratum with a known catch, where the season's estimate reaches beyond them."""
    season = fit.trapping.seasons[number]
    counted, fish = np.flatnonzero(season.counted), fit.fish(season=title_of(season))
    if not len(counted) or not any(
        np.nansum(end) for end in (fish[..., : counted[0]], fish[..., counted[-1] + 1 :])
    ):
        return None
    return season.strata[counted[0]], season.strata[counted[-1]]


def while_operating(fit: RunEstimate, number: int) -> Summary | None:
    """The unmarked total without the unfished strata at the season's ends, where there are any."""
    if (span := operating_span(fit, number)) is None:
        return None
    return summarise(fit.total(None, title_of(fit.trapping.seasons[number]), *span), fit.options.level)
