"""Brood years: groups whose names hold a year, and the seasons in which each could have passed."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from recapture.season.answers.stretches import by_site
from recapture.season.answers.trend import years_of
from recapture.season.data.labels import YEAR_IN_NAME
from recapture.season.model.outline import Outline
from recapture.season.results.uncounted import is_blank

# A stray fish does not make an age.
LEAST_SHARE = 0.01


class Broods:
    """`spring_2021` and `spring_2022` are broods of one run, so each may pass at any age that the other did.

    An age is a season's year less the brood's. It counts if it holds over 1% of a run's catch at some site.
    """

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._born = {group: int(year[0]) for group in outline.groups if (year := YEAR_IN_NAME.search(group))}
        self._years: dict[int, int] = {}
        self._ages: dict[str, set[int]] = {_run_of(group): set() for group in self._born}
        for numbers in by_site(outline.trapping):
            if (years := years_of([outline.trapping.seasons[number] for number in numbers])) is not None:
                self._years.update(zip(numbers, map(int, years), strict=True))
                self._learn_ages(numbers)

    def __contains__(self, group: str) -> bool:
        """Whether this is a brood whose seasons can be told."""
        return group in self._born and bool(self._ages[_run_of(group)])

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
        return sorted(self._born[group] + age for age in self._ages[_run_of(group)])

    def _catch(self, group: str, number: int) -> int:
        catch = self.outline.grouping.catch[self.outline.groups.index(group)]
        return int(np.nansum(catch[self.outline.trapping.span(number)]))

    def _learn_ages(self, numbers: Sequence[int]) -> None:
        catches: dict[str, Counter[int]] = {run: Counter() for run in self._ages}
        for group, born in self._born.items():
            for number in numbers:
                catches[_run_of(group)][self._years[number] - born] += self._catch(group, number)
        for run, by_age in catches.items():
            self._ages[run] |= {age for age, fish in by_age.items() if fish > LEAST_SHARE * by_age.total()}


def _run_of(group: str) -> str:
    return YEAR_IN_NAME.sub("", group, count=1)
