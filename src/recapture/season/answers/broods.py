"""Brood years: groups whose names hold a year, and the seasons in which each could have passed."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from recapture.season.answers.stretches import by_site
from recapture.season.answers.trend import years_of
from recapture.season.data.trapping import Trapping
from recapture.season.data.years import year_in
from recapture.season.model.outline import Outline
from recapture.season.results.uncounted import is_blank

# A stray fish does not make an age.
LEAST_SHARE = 0.01


def season_years(trapping: Trapping) -> dict[int, int]:
    """By season number, at the sites whose seasons have years."""
    found: dict[int, int] = {}
    for numbers in by_site(trapping):
        if (years := years_of([trapping.seasons[number] for number in numbers])) is not None:
            found.update(zip(numbers, map(int, years), strict=True))
    return found


class Broods:
    """`spring_2021` and `spring_2022` are broods of one run, so each may pass at any age that the other did.

    An age is a season's year less the brood's. It counts if it holds over 1% of a run's catch at some site.
    """

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._born = {group: named for group in outline.groups if (named := year_in(group))}
        self._years = season_years(outline.trapping)
        self._ages: dict[str, set[int]] = {born.run: set() for born in self._born.values()}
        for numbers in by_site(outline.trapping):
            if numbers[0] in self._years:
                self._learn_ages(numbers)

    def __contains__(self, group: str) -> bool:
        """Whether this is a brood whose seasons can be told."""
        return group in self._born and bool(self._ages[self._born[group].run])

    def may_pass(self, group: str, number: int) -> bool:
        """False only for a brood in a season before or after its time."""
        return group not in self or number not in self._years or self._years[number] in self._due(group)

    def is_in(self, group: str, number: int) -> bool:
        """Whether a season adds to a brood's total: it counted the brood in its time, or caught a stray."""
        is_due = self.may_pass(group, number) and not is_blank(self.outline, number, group)
        return is_due or self._catch(group, number) > 0

    def lacking(self, group: str, numbers: Sequence[int]) -> tuple[object, ...]:
        """The seasons in which a brood may have passed a site uncounted, given all that site's `numbers`."""
        if group not in self:
            return ()
        counted = {self._years.get(n) for n in numbers if not is_blank(self.outline, n, group)}
        names = {year: self.outline.trapping.seasons[n].name for n, year in self._years.items()}
        return tuple(names.get(year) or year for year in self._due(group) if year not in counted)

    def _due(self, group: str) -> list[int]:
        born = self._born[group]
        return sorted(born.year + age for age in self._ages[born.run])

    def _catch(self, group: str, number: int) -> int:
        catch = self.outline.grouping.catch[self.outline.groups.index(group)]
        return int(np.nansum(catch[self.outline.trapping.span(number)]))

    def _learn_ages(self, numbers: Sequence[int]) -> None:
        catches: dict[str, Counter[int]] = {run: Counter() for run in self._ages}
        for group, born in self._born.items():
            for number in numbers:
                catches[born.run][self._years[number] - born.year] += self._catch(group, number)
        for run, by_age in catches.items():
            self._ages[run] |= {age for age, fish in by_age.items() if fish > LEAST_SHARE * by_age.total()}
