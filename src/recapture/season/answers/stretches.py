"""Stretches of time at one site, to the exact day, and the fish that passed in them."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.season.data.axis import Stratum, date_in
from recapture.season.data.labels import Label
from recapture.season.data.trapping import Trapping
from recapture.season.model.outline import Outline
from recapture.season.results.quantities import add_up


class Stretch(NamedTuple):
    """Fish are taken to be spread evenly within a stratum, so `shares` of the strata in `span` belong to it.

    `seasons` lists, by number, those that it reaches. `first` and `last` are dates, or numbers of strata.
    """

    seasons: tuple[int, ...]
    first: Stratum
    last: Stratum
    span: slice
    shares: Floats

    def total(self, outline: Outline, draws: Mapping[str, Floats], kind: str) -> Floats:
        """The (chain, draw) values of `unmarked`, `population` or a group. NaN if the model cannot tell."""
        fish = draws["unmarked"]
        if kind in outline.groups:
            fish = draws["group_unmarked"][:, :, outline.groups.index(kind)]
        if np.isnan(fish[0, 0, self.span]).all():
            return np.full(fish.shape[:2], np.nan)
        total = add_up(fish[..., self.span] * self.shares)
        if kind != "population":
            return total
        trapping, released = outline.trapping, outline.share_released[self.span] * self.shares
        of_marks = np.bincount(trapping.season_of[self.span], released, len(trapping.seasons))
        return np.asarray(total + draws["marks"] @ of_marks.round(12))

    def moments(self, outline: Outline) -> float:
        return float(outline.moments[self.span].min())

    def only(self, trapping: Trapping, numbers: Sequence[int]) -> "Stretch":
        """With no share of the strata of any other season."""
        shares = self.shares * np.isin(trapping.season_of[self.span], numbers)
        return self._replace(seasons=tuple(numbers), shares=shares)


def of_strata(trapping: Trapping, span: slice) -> Stretch:
    """Whole strata, of one season."""
    number = int(trapping.season_of[span.start])
    axis, start = trapping.seasons[number].axis, trapping.starts[number]
    first, last = axis.strata[span.start - start], axis.last_of(span.stop - 1 - start)
    return Stretch((number,), first, last, span, np.ones(span.stop - span.start))


def of_seasons(trapping: Trapping, numbers: Sequence[int]) -> Stretch:
    """Whole seasons, of one site and in order."""
    return _joined([of_strata(trapping, trapping.span(number)) for number in numbers])


def of_dates(trapping: Trapping, numbers: Sequence[int], first: date, last: date) -> Stretch | None:
    """The days of these seasons from one date to another, both included; None if there are none."""
    parts = []
    for number in numbers:
        axis = trapping.seasons[number].axis
        start, end = max(first, axis.first_date), min(last, axis.date_at(axis.edges[-1] - 1))
        if start <= end:
            shares = axis.share_between(start, end)
            inside = np.flatnonzero(shares) + trapping.starts[number]
            parts.append(Stretch((number,), start, end, slice(inside[0], inside[-1] + 1), shares[shares > 0]))
    return _joined(parts) if parts else None


def in_range(trapping: Trapping, text: str) -> list[Stretch]:
    """What `FIRST..LAST` covers: in each season with numbered strata, and at each site with dates."""
    label = Label.parse(text)
    first, last = map(date_in, label.ends or ("", ""))
    if not trapping.dated or not (first or last) or sum(map(bool, label.ends)) > bool(first) + bool(last):
        return [of_strata(trapping, span) for span in trapping.ranges(text).values()]
    numbers = trapping.season_numbers(label.scope)
    if not (first and last):
        # The end that is left out is that of the season in which the other lies.
        numbers = [n for n in numbers if trapping.seasons[n].axis.find(first or last) is not None]
    found = [
        of_dates(trapping, own, first or date.min, last or date.max) for own in by_site(trapping, numbers)
    ]
    if not any(found):
        raise InputError(
            f"No day of the range {text} is in a season. Its first date must come before its last."
        )
    return [stretch for stretch in found if stretch]


def by_site(trapping: Trapping, numbers: Sequence[int] | None = None) -> list[list[int]]:
    """These seasons, or all, as a list for each site."""
    sites: dict[str | None, list[int]] = {}
    for number in range(len(trapping.seasons)) if numbers is None else numbers:
        sites.setdefault(trapping.seasons[number].site, []).append(number)
    return list(sites.values())


def _joined(parts: list[Stretch]) -> Stretch:
    start, stop = parts[0].span.start, parts[-1].span.stop
    shares = np.zeros(stop - start)
    for part in parts:
        shares[part.span.start - start : part.span.stop - start] = part.shares
    seasons = tuple(number for part in parts for number in part.seasons)
    return Stretch(seasons, parts[0].first, parts[-1].last, slice(start, stop), shares)
