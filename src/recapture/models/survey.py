"""The seasons of one fit, end to end, and the names of their strata."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recapture.arrays import Floats, Integers, Mask
from recapture.data.season import Season, Stratum
from recapture.data.values import date_readings
from recapture.errors import InputError, unknown

MOST_ADDED_DAYS = 400


@dataclass(frozen=True, eq=False)
class Survey:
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
        return self.joined(lambda s: s.start_day + s.stratum_days * (np.arange(len(s)) + 0.5))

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

    @cached_property
    def labels(self) -> list[str]:
        """`41`, or `2016:41` among several seasons."""
        several = len(self.seasons) > 1
        return [
            f"{s.name}:{t}" if several and not isinstance(t, date) else str(t)
            for s in self.seasons
            for t in s.strata
        ]

    @property
    def lagged(self) -> bool:
        return self.seasons[0].lagged

    @property
    def stratum_days(self) -> float:
        return self.seasons[0].stratum_days

    def span(self, season: int) -> slice:
        return slice(int(self.starts[season]), int(self.starts[season + 1]))

    def correlations(self, weekly: float) -> Floats:
        """Each stratum's correlation with the one before, given that a week apart; 0 where a season starts."""
        correlations = np.full(len(self), weekly ** (self.stratum_days / 7))
        correlations[self.starts[:-1]] = 0
        return correlations

    def season_number(self, name: object) -> int:
        names = [str(season.name) for season in self.seasons if season.name is not None]
        if not names:
            raise InputError(f"There is no season '{name}': the table has no column of seasons.")
        if str(name) not in names:
            raise unknown("season", name, names)
        return names.index(str(name))

    def _named(self, label: str) -> tuple[Iterable[int], str]:
        name, colon, stratum = label.rpartition(":")
        return [self.season_number(name)] if colon else range(len(self.seasons)), stratum

    def positions(self, label: object) -> list[int]:
        """Where a stratum is. A number with no season means that stratum of every season."""
        numbers, stratum = self._named(str(label))
        found, refusals = [], []
        for number in numbers:
            try:
                found.append(int(self.starts[number]) + self.seasons[number].index(stratum))
            except InputError as refusal:
                refusals.append(refusal)
        if not found:
            raise refusals[-1]
        return found

    def position(self, label: object) -> int:
        first, *others = self.positions(label)
        if others:
            raise InputError(f"Several seasons have a stratum {label}. Name one, as in {self.labels[first]}.")
        return first

    def named(self, where: Mask, most: int = 8) -> str:
        """The chosen strata in words, with runs as ranges: `strata 3 to 5, 9`."""
        chosen = np.flatnonzero(where)
        runs = np.split(
            chosen, 1 + np.flatnonzero((np.diff(chosen) > 1) | (np.diff(self.season_of[chosen]) > 0))
        )
        words = [self.labels[run[0]] + f" to {self.labels[run[-1]]}" * (len(run) > 1) for run in runs[:most]]
        more = f" and {sum(map(len, runs[most:]))} more" * (len(runs) > most)
        return f"{'stratum' if len(chosen) == 1 else 'strata'} {', '.join(words)}{more}"

    def without(self, marks: Iterable[int] = (), catch: Iterable[int] = ()) -> "Survey":
        """With the trials, and the catches, at these positions made unobserved."""
        dropped = [np.isin(np.arange(len(self)), list(positions)) for positions in (marks, catch)]
        return Survey(
            tuple(
                season.without(*(np.flatnonzero(mask[self.span(number)]).tolist() for mask in dropped))
                for number, season in enumerate(self.seasons)
            )
        )

    def fishing_at(self, positions: list[int]) -> "Survey":
        """With full effort at these positions."""
        effort = np.where(np.isin(np.arange(len(self)), positions), 1, self.effort)
        return Survey(tuple(replace(s, effort=effort[self.span(n)]) for n, s in enumerate(self.seasons)))

    def reaching(self, label: str) -> "Survey":
        """With unfished strata added, so that the seasons that `label` is meant for include it."""
        numbers, stratum = self._named(label)
        offsets = {number: _offset(self.seasons[number], stratum) for number in numbers}
        beyond = {n: max(-offset, offset + 1 - len(self.seasons[n]), 0) for n, offset in offsets.items()}
        if isinstance(self.seasons[0].strata[0], date):
            nearest = min(beyond, key=beyond.__getitem__)
            beyond = {nearest: beyond[nearest]}
        seasons = list(self.seasons)
        for number, added in beyond.items():
            if added * self.stratum_days > MOST_ADDED_DAYS:
                raise InputError(f"Stratum {label} is more than {MOST_ADDED_DAYS} days outside the table.")
            seasons[number] = extended(seasons[number], *((added, 0) if offsets[number] < 0 else (0, added)))
        return Survey(tuple(seasons))


def _offset(season: Season, label: str) -> int:
    """The position that a stratum has, or would have if the season went on."""
    with suppress(InputError):
        return season.index(label)
    first, last = season.strata[0], season.strata[-1]
    if isinstance(first, date) and len(days := set(date_readings(label).values())) == 1:
        return int((days.pop() - first).days // season.stratum_days)
    if isinstance(first, int) and isinstance(last, int) and label.isdecimal():
        before, after = first - int(label), int(label) - last
        # In a season that crosses New Year, a number can lie both before the start and after the end.
        return -before if before > 0 and not 0 < after < before else len(season) - 1 + after
    return season.index(label)


def extended(season: Season, before: int, after: int) -> Season:
    """The season with unfished strata added at its ends."""

    def moved(stratum: Stratum, steps: int) -> Stratum:
        return (
            stratum + timedelta(steps * season.stratum_days) if isinstance(stratum, date) else stratum + steps
        )

    def padded(values: NDArray[Any], fill: float = np.nan) -> NDArray[Any]:
        ends = (
            np.full((count, *values.shape[1:]), None if values.dtype == object else fill)
            for count in (before, after)
        )
        return np.concatenate([next(ends), values, next(ends)])

    return replace(
        season,
        strata=(
            *(moved(season.strata[0], steps) for steps in range(-before, 0)),
            *season.strata,
            *(moved(season.strata[-1], steps + 1) for steps in range(after)),
        ),
        marked=padded(season.marked),
        recaptured=padded(season.recaptured),
        catch={name: padded(counts) for name, counts in season.catch.items()},
        effort=padded(season.effort, 0.0),
        gear=padded(season.gear, 1.0),
        covariates={name: padded(values) for name, values in season.covariates.items()},
        start_day=season.start_day - before * season.stratum_days,
    )
