"""Groups that a season did not count. Their draws are 0, so that the groups add up, but are no estimate."""

import numpy as np

from recapture.season.data.trapping import Trapping
from recapture.season.data.years import year_in
from recapture.season.model.outline import Outline


def is_blank(outline: Outline, number: int, group: str) -> bool:
    """Whether a group's column has no count in a season."""
    columns = list(outline.trapping.seasons[number].catch.values())
    return bool(np.isnan(columns[outline.groups.index(group)]).all())


def is_uncounted(outline: Outline, number: int, kind: str | None) -> bool:
    """Whether this is a group that a season neither counted nor estimates."""
    if kind is None or kind not in outline.groups:
        return False
    present = outline.grouping.present[outline.groups.index(kind), outline.trapping.span(number)]
    is_estimated = outline.fills_gaps and present.any()
    return not is_estimated and is_blank(outline, number, kind)


def uncounted_groups(outline: Outline, number: int) -> list[str]:
    return [group for group in outline.groups if is_uncounted(outline, number, group)]


def lacking_groups(outline: Outline, number: int, used: Trapping) -> dict[str, float]:
    """The groups that a season did not count though its site caught them, with their shares of that catch.

    `used` has every season of the fit. Broods come and go, so they are judged by age elsewhere.
    """
    season = outline.trapping.seasons[number]
    own = [other for other in used.seasons if other.site == season.site]
    columns, shares = dict(zip(outline.groups, season.catch, strict=False)), {}
    for group in uncounted_groups(outline, number):
        counting = [other for other in own if not np.isnan(other.catch[columns[group]]).all()]
        fish = sum(np.nansum(other.catch[columns[group]]) for other in counting)
        if fish and not year_in(group):
            shares[group] = float(fish / sum(other.total_catch.sum() for other in counting))
    return shares
