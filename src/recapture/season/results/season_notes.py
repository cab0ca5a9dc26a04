"""Which seasons each caution concerns, as the tables of seasons note them."""

from collections.abc import Callable, Sequence

import numpy as np

from recapture.inference.statistics import interval_of
from recapture.season.data.season import Season
from recapture.season.data.trapping import Trapping
from recapture.season.data.wording import season_spans, seasons_in_words
from recapture.season.model.outline import Outline
from recapture.season.model.places import title_of
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.suspects import LIKELY, failure_chances
from recapture.season.results.uncounted import lacking_groups

VAGUE = 10
NOTABLE_SHARE = 0.1
FEW_SEASONS, MOST_SPANS = 6, 5
LACKS_A_GROUP = "lacks a group"
MEANINGS = {
    "rests on other sites": "its site has no trial, so capture probability comes from the other sites",
    "borrowed": "it has no trial, and takes its capture probability from the other seasons",
    "never fished": "its figure is a guess from the other seasons",
    "fished strata only": "strata with no catch data are left out",
    "short": "its rows, and so its total, leave out a time of year when other seasons caught fish",
    LACKS_A_GROUP: "its total leaves out a group that was not counted there that season",
    "open-ended": "most of its upper limit is fish that may have passed in strata with no catch data",
    "vague": f"its 95% interval spans more than a factor of {VAGUE}",
    "suspect trial": "one or more of its trials probably failed",
}
# The notes that need no draws, by a reported season's number. They bear on any sum of its fish.
OF_THE_DATA: dict[str, Callable[[RunEstimate, int], bool]] = {
    "rests on other sites": lambda fit, n: rests_on_other_sites(fit.trapping.seasons[n], fit.setup.trapping),
    "borrowed": lambda fit, n: is_borrowed(fit.trapping.seasons[n], fit.setup.trapping),
    "never fished": lambda fit, n: not fit.trapping.seasons[n].counted.any(),
    "short": lambda fit, n: is_short(fit.outline, n),
    LACKS_A_GROUP: lambda fit, n: bool(lacking_groups(fit.outline, n, fit.setup.trapping)),
}


def season_notes(fit: RunEstimate, number: int) -> list[str]:
    """Those of `MEANINGS` that hold for a reported season."""
    season = fit.trapping.seasons[number]
    doubted = fit.trapping.releases.position[failure_chances(fit) > LIKELY]
    notes = {note: holds(fit, number) for note, holds in OF_THE_DATA.items()} | {
        "fished strata only": np.isnan(fit.fish(season=title_of(season))[0, 0]).any(),
        "open-ended": is_open_ended(fit, season),
        "vague": is_vague(fit, season),
        "suspect trial": number in fit.trapping.season_of[doubted],
    }
    return [note for note in MEANINGS if notes[note]]


def rests_on_other_sites(season: Season, used: Trapping) -> bool:
    return len(used.sites) > 1 and not any(
        each.trials.any() for each in used.seasons if each.site == season.site
    )


def is_borrowed(season: Season, used: Trapping) -> bool:
    return len(used.seasons) > 1 and not season.trials.any() and not rests_on_other_sites(season, used)


def is_short(outline: Outline, number: int) -> bool:
    """A total covers only its season's rows, which may miss weeks in which the other seasons caught fish."""
    return outline.share_beyond_rows(number) > NOTABLE_SHARE


def is_open_ended(fit: RunEstimate, season: Season) -> bool:
    """A gap can add little to the median and still set the upper limit."""
    if season.counted.all() or not season.counted.any() or not fit.outline.fills_gaps:
        return False
    fish = fit.fish(season=title_of(season))
    whole, counted = (np.quantile(part.sum(axis=-1), 0.975) for part in (fish, fish[..., season.counted]))
    return bool(whole > 2 * max(counted, 1))


def is_vague(fit: RunEstimate, season: Season, group: str | None = None) -> bool:
    """A group is vague only where the total is not, and never if it is tiny."""
    lower, total, upper = interval_of(fit.total(None, title_of(season)), 0.95)
    total_is_vague = bool(upper > VAGUE * max(lower, 1))
    if group is None:
        return total_is_vague
    lower, _, upper = interval_of(fit.total(group, title_of(season)), 0.95)
    return not total_is_vague and bool(upper > max(VAGUE * max(lower, 1), NOTABLE_SHARE * total))


def which_seasons(fit: RunEstimate, chosen: Sequence[bool], mark: str | None = None) -> str:
    """The seasons by name; or, where they are many, their count and the `mark` that shows them in a table."""
    seasons, count = fit.trapping.seasons, sum(chosen)
    if len(seasons) > 1 and all(chosen):
        return "every season"
    names = seasons_in_words(seasons, chosen)
    if len(seasons) <= FEW_SEASONS or count == 1:
        is_named = next(season for season, is_chosen in zip(seasons, chosen, strict=True) if is_chosen).name
        return names if is_named is None else f"{'season' if count == 1 else 'seasons'} {names}"
    if mark and len(season_spans(seasons, chosen)) > MOST_SPANS:
        names = f"see “{mark}” in the tables of seasons"
    return f"{count:,} of the {len(seasons):,} seasons ({names})"
