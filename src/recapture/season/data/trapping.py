"""The seasons of one fit, end to end, and the names of their strata."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recapture.arrays import Floats, Integers, Mask
from recapture.errors import InputError, unknown
from recapture.notices import remedy
from recapture.season.data.axis import YEAR, date_in
from recapture.season.data.labels import Label, is_range
from recapture.season.data.releases import Releases, known
from recapture.season.data.season import Season, spelling_of
from recapture.season.data.wording import Span, strata_in_words, stratum_noun


@dataclass(frozen=True, eq=False)
class Trapping:
    """Each array has an entry for every stratum of every season; a stratum's index there is its position."""

    seasons: tuple[Season, ...]

    def __len__(self) -> int:
        return int(self.starts[-1])

    def joined(self, values: Callable[[Season], Any]) -> NDArray[Any]:
        return np.concatenate([values(season) for season in self.seasons])

    @cached_property
    def starts(self) -> Integers:
        """Each season's first position, and one past the end."""
        return np.cumsum([0, *map(len, self.seasons)])

    @cached_property
    def season_of(self) -> Integers:
        return np.repeat(np.arange(len(self.seasons)), np.diff(self.starts))

    @cached_property
    def day(self) -> Floats:
        """The middle of each stratum, on the axis that the seasons share."""
        return self.joined(lambda season: season.axis.middles)

    @cached_property
    def days(self) -> Floats:
        """The length of each stratum."""
        return self.joined(lambda season: season.axis.days)

    @cached_property
    def opening(self) -> Floats:
        return self.joined(lambda season: season.axis.edges[:-1])

    @cached_property
    def closing(self) -> Floats:
        return self.joined(lambda season: season.axis.edges[1:])

    @property
    def dated(self) -> bool:
        return self.seasons[0].axis.dated

    @property
    def equal(self) -> bool:
        return bool((self.days == self.days[0]).all())

    def require_equal(self, subject: str) -> None:
        """Refuse strata of unequal lengths, for a `subject` such as 'The btspas model'."""
        if not self.equal:
            lengths = f"from {self.days.min():g} to {self.days.max():g} days"
            raise InputError(
                f"{subject} needs strata of one length, and these are {lengths} long.",
                self.seasons[0].source,
                remedies=[remedy("Use the model that takes any lengths", model="smooth")],
                kind="unequal_strata",
            )

    @cached_property
    def sites(self) -> tuple[str | None, ...]:
        """The sites in order; (None,) where the table names none."""
        return tuple(dict.fromkeys(season.site for season in self.seasons))

    @cached_property
    def site_of_season(self) -> Integers:
        return np.array([self.sites.index(season.site) for season in self.seasons])

    @cached_property
    def site_of(self) -> Integers:
        return self.site_of_season[self.season_of]

    def has_group(self, name: str) -> Mask:
        """The seasons of the sites at which this column of catch was ever counted."""
        counting = self.site_of[~np.isnan(self.catch[name])]
        return np.isin(self.site_of_season, counting)

    @cached_property
    def unassigned(self) -> Floats:
        """Fish that are in the total catch but in no group; 0 where there are none."""
        fish = self.joined(lambda s: np.zeros(len(s)) if s.unassigned is None else s.unassigned)
        return np.asarray(np.nan_to_num(fish))

    @cached_property
    def releases(self) -> Releases:
        """Every usable trial, with its position in the trapping."""
        return Releases.joined([s.releases.moved(self.starts[n]) for n, s in enumerate(self.seasons)])

    @cached_property
    def release_days(self) -> tuple[Floats, Floats]:
        """When each trial's day of release opens and closes. One with no date takes its whole stratum."""
        position = self.releases.position
        starts, ends = self.opening[position], self.closing[position]
        for trial, when in enumerate(self.releases.dates):
            if when and self.dated:
                day = self.seasons[self.season_of[position[trial]]].axis.day_of(when)
                if starts[trial] <= day < ends[trial]:
                    starts[trial], ends[trial] = day, day + 1
        return starts, ends

    @cached_property
    def release_labels(self) -> list[str]:
        """The label of each trial's stratum, with `#1`, `#2` where it has several."""
        positions = self.releases.position
        counts = Counter(positions.tolist())
        numbers = 1 + np.arange(len(positions)) - np.searchsorted(positions, positions)
        return [
            self.labels[at] if counts[at] == 1 else f"{self.labels[at]}#{number}"
            for at, number in zip(positions.tolist(), numbers, strict=True)
        ]

    def release_covariate(self, name: str) -> NDArray[Any]:
        """A covariate for each trial: its own value where it has one, or else its stratum's."""
        own = spelling_of(name, self.releases.covariates)
        if own is not None and spelling_of(name, self.seasons[0].covariates) is None:
            return self.releases.covariates[own]
        of_strata = self.joined(lambda season: season.covariate(name))[self.releases.position]
        if own is None:
            return of_strata
        values = self.releases.covariates[own]
        return np.where(known(values), values, of_strata)

    @cached_property
    def marked(self) -> Floats:
        return self.joined(lambda season: season.marked)

    @cached_property
    def recaptured(self) -> Floats:
        return self.joined(lambda season: season.recaptured)

    @cached_property
    def catch(self) -> dict[str, Floats]:
        return {name: np.concatenate([s.catch[name] for s in self.seasons]) for name in self.seasons[0].catch}

    @cached_property
    def total_catch(self) -> Floats:
        return self.joined(lambda season: season.total_catch)

    @cached_property
    def effort(self) -> Floats:
        return self.joined(lambda season: season.effort)

    @cached_property
    def gear(self) -> Floats:
        return self.joined(lambda season: season.gear)

    @cached_property
    def counted(self) -> Mask:
        return self.joined(lambda season: season.counted)

    @cached_property
    def trials(self) -> Mask:
        return self.joined(lambda season: season.trials)

    @property
    def part_fished_trials(self) -> Mask:
        return self.trials & (self.effort > 0) & (self.effort < 1)

    @cached_property
    def titles(self) -> list[str]:
        """Each season's name, after its site's where there are several."""
        return [season.title if len(self.sites) > 1 else str(season.name) for season in self.seasons]

    @cached_property
    def labels(self) -> list[str]:
        """`41`, or `2016:41` among several seasons, or `Mill:2016:41`. A date tells its own season."""
        scopes: list[str | None] = [None] * len(self.seasons)
        if self.dated and len(self.sites) > 1:
            scopes = [season.site for season in self.seasons]
        elif not self.dated and len(self.seasons) > 1:
            scopes = list(self.titles)
        pairs = zip(scopes, self.seasons, strict=True)
        return [str(Label(scope, str(stratum))) for scope, season in pairs for stratum in season.strata]

    @property
    def lagged(self) -> bool:
        return self.seasons[0].lagged

    @property
    def stratum_days(self) -> float:
        """The usual length of a stratum in the first season. `days` has each one's own."""
        return self.seasons[0].stratum_days

    @property
    def recovery_span(self) -> tuple[str, str] | None:
        """The first and last strata of recovery in a matrix that is numbered apart: the run is these."""
        season = self.seasons[0]
        if not season.recovery_shift or not len(fished := np.flatnonzero(season.effort > 0)):
            return None
        return str(season.strata[fished[0]]), str(season.strata[fished[-1]])

    def of_recoveries(self, labels: Iterable[str]) -> list[str]:
        """The labels of strata, from the numbers that head those columns of a matrix."""
        if not (shift := self.seasons[0].recovery_shift):
            return list(labels)
        return [re.sub(r"\d+", lambda number: str(int(number[0]) + shift), label) for label in labels]

    def span(self, season: int) -> slice:
        return slice(int(self.starts[season]), int(self.starts[season + 1]))

    def correlations(self, weekly: float) -> Floats:
        """Each stratum's correlation with the one before; 0 where a season starts."""
        gaps = (self.days + np.roll(self.days, 1)) / 2
        correlations = np.array([weekly ** (gap / 7) for gap in gaps.tolist()], float)
        correlations[self.starts[:-1]] = 0
        return correlations

    def season_numbers(self, scope: object) -> list[int]:
        """The seasons that `Mill:2016`, `2016` or `Mill` stands for; all of them for None."""
        if scope is None:
            return list(range(len(self.seasons)))
        for part in ("title", "name", "site"):
            values = [getattr(season, part) for season in self.seasons]
            if found := [
                n for n, value in enumerate(values) if value is not None and str(value) == str(scope)
            ]:
                return found
        if len(self.sites) == 1 and self.seasons[0].name is None:
            raise InputError(f"There is no season '{scope}': the table has no column of seasons.")
        raise unknown("season" if len(self.sites) == 1 else "site or season", scope, self.titles)

    def season_number(self, name: object) -> int:
        first, *others = self.season_numbers(str(name))
        if others:
            raise InputError(f"'{name}' stands for several seasons. Name one, as in {self.titles[first]}.")
        return first

    def positions(self, text: object) -> list[int]:
        """Where a stratum is. A number with no season means that stratum of every season."""
        label = Label.parse(text)
        if label.trial is not None:
            raise InputError(f"'{text}' names one trial, and a whole stratum is needed here.")
        numbers, stratum = self.season_numbers(label.scope), label.stratum
        found, refusals = [], []
        for number in numbers:
            try:
                found.append(int(self.starts[number]) + self.seasons[number].index(stratum))
            except InputError as refusal:
                refusals.append(refusal)
        if not found:
            raise refusals[-1]
        return found

    def following(self, labels: Iterable[str]) -> Mask:
        """The strata that come straight after these, in the same season."""
        after = [position + 1 for label in labels for position in self.positions(label)]
        return np.isin(np.arange(len(self)), after) & ~np.isin(np.arange(len(self)), self.starts)

    def ranges(self, text: str) -> dict[int, slice]:
        """The positions that `FIRST..LAST` or `SEASON:FIRST..LAST` covers, in each season that has both ends.

        An end that is left out is the season's own.
        """
        label = Label.parse(text)
        if not label.ends:
            raise InputError(
                f"'{text}' is not a range of strata. Write FIRST..LAST, as in 10..20 or 2016:10..20."
            )
        starts = self._range_end(label.scope, label.ends[0], self.starts)
        ends = self._range_end(label.scope, label.ends[1], self.starts[1:] - 1)
        found = {n: slice(starts[n], ends[n] + 1) for n in starts if starts[n] <= ends.get(n, -1)}
        if not found:
            raise InputError(
                f"In the range {text}, the first stratum must come before the last, in one season."
            )
        return found

    def _range_end(self, scope: str | None, stratum: str, own: Integers) -> dict[int, int]:
        if not stratum:
            return {number: int(own[number]) for number in self.season_numbers(scope)}
        return {int(self.season_of[at]): at for at in self.positions(Label(scope, stratum))}

    def covered(self, label: str) -> list[int]:
        """The positions of a stratum, or of a range of them."""
        if not is_range(label):
            return self.positions(label)
        return [at for span in self.ranges(label).values() for at in range(span.start, span.stop)]

    def unambiguous(self, labels: Iterable[str]) -> list[int]:
        """The positions of these strata and ranges, each of which must be in one season."""
        found = {label: self.covered(label) for label in labels}
        for label, positions in found.items():
            if np.ptp(numbers := self.season_of[positions]):
                example = Label(self.titles[numbers[0]], Label.parse(label).stratum)
                raise InputError(f"Several seasons have a stratum {label}. Name one, as in {example}.")
        return [at for positions in found.values() for at in positions]

    def named(self, where: Mask, most: int = 8) -> str:
        """The chosen strata in words, with runs as ranges: `strata 3 to 5, 9`, `week 3 of 2016 at Mill`."""
        chosen = np.flatnonzero(where)
        runs = np.split(
            chosen, 1 + np.flatnonzero((np.diff(chosen) > 1) | (np.diff(self.season_of[chosen]) > 0))
        )
        spans = []
        for run in filter(len, runs):
            number = self.season_of[run[0]]
            season = self.seasons[number]
            site = season.site if len(self.sites) > 1 else None
            name = season.name if len(self.seasons) > 1 and not self.dated else None
            spans.append(Span(site, name, [season.strata[at] for at in run - self.starts[number]]))
        return strata_in_words(spans, stratum_noun(self.seasons), most)

    def without(self, marks: Iterable[int] = (), catch: Iterable[int] = ()) -> "Trapping":
        """With the trials, and the catches, at these positions made unobserved."""
        dropped = [np.isin(np.arange(len(self)), list(positions)) for positions in (marks, catch)]
        return Trapping(
            tuple(
                season.without(*(np.flatnonzero(mask[self.span(number)]).tolist() for mask in dropped))
                for number, season in enumerate(self.seasons)
            )
        )

    def without_releases(self, labels: Iterable[str]) -> "Trapping":
        """Without the single trials that `41#2` and the like name. Other labels are passed over."""
        dropped = np.zeros(len(self.releases), bool)
        for label in map(Label.parse, labels):
            if label.trial is None:
                continue
            there = np.isin(self.releases.position, self.unambiguous([str(replace(label, trial=None))]))
            if not 1 <= label.trial <= there.sum():
                raise InputError(f"There is no trial {label}: that stratum has {there.sum()}.")
            dropped[np.flatnonzero(there)[label.trial - 1]] = True
        season_of = self.season_of[self.releases.position]
        return Trapping(
            tuple(s.without_releases(dropped[season_of == n]) for n, s in enumerate(self.seasons))
        )

    def fishing_at(self, positions: list[int]) -> "Trapping":
        """With full effort at these positions."""
        effort = np.where(np.isin(np.arange(len(self)), positions), 1, self.effort)
        return Trapping(tuple(replace(s, effort=effort[self.span(n)]) for n, s in enumerate(self.seasons)))

    def reaching(self, text: str, before: bool = False) -> "Trapping":
        """With unfished strata added after, or `before`, each season that a label is for, up to it."""
        label = Label.parse(text)
        numbers = self.season_numbers(label.scope)
        if self.dated and (when := date_in(label.stratum)):
            distance = {number: abs(self.seasons[number].axis.days_outside(when)) for number in numbers}
            nearest = {self.seasons[n].site: n for n in sorted(numbers, key=distance.__getitem__)[::-1]}
            # A site that did not trap in that year is not stretched to reach it.
            numbers = [n for n in nearest.values() if distance[n] <= min(distance.values()) + YEAR / 2]
        seasons = list(self.seasons)
        for number in numbers:
            seasons[number] = seasons[number].reaching(label.stratum, before)
        return Trapping(tuple(seasons))
