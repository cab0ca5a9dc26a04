"""What was known at a moment in a season: the seasons before it, and that one with an empty future."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recapture.errors import InputError
from recapture.notices import Setting, remedy
from recapture.options.fitting import FitOptions
from recapture.season.answers.trend import years_of
from recapture.season.data.axis import date_in, strata_in_year
from recapture.season.data.labels import Label
from recapture.season.data.season import Season
from recapture.season.data.trapping import Trapping
from recapture.season.forecasting.ages import by_age
from recapture.season.model.model import Model
from recapture.season.model.setup import Setup, in_season, set_up

MOST_DAYS_SINCE_LAST_ROW = 120
_ROUNDING = 0.01  # of an effort as it is typed


class Present(NamedTuple):
    """`options` report `season`, which is in `table`. `today` is a day on its axis.

    `is_cut` says that the counts of the stratum which holds today were set aside, as they run past it.
    """

    table: tuple[Season, ...]
    season: Season
    today: float
    options: FitOptions
    is_cut: bool

    def setup(self, model: Model | None) -> Setup:
        return set_up(by_age(self.table, self.season), self.options, model)


def known_then(table: tuple[Season, ...], options: FitOptions, as_of: str | None) -> Present:
    trapping = Trapping(table)
    own = _own_seasons(trapping, options)
    number = own[-1] if options.season is None else _named(trapping, own, options.season)
    if as_of is None:
        season = table[number]
        today = season.axis.edges[np.flatnonzero(season.counted).max(initial=-1) + 1]
    else:
        number, season, today = _at(trapping, own, number, options, as_of)

    earlier = [] if options.alone else [table[other] for other in own if other < number]
    if not options.run_end:
        season = _to_the_end(season, earlier)
    begun = strata_begun(season, today)
    runs_past = _runs_past(season, today, is_latest=number == own[-1])
    is_cut = runs_past and bool((season.counted | season.trials)[begun - 1])
    season = season.until(begun - 1 if runs_past else begun)
    known = []
    for place, other in enumerate(table):
        if place == number:
            known.append(season)
        elif not options.alone and place in own[: own.index(number)]:
            known.append(other)
        elif not options.alone and place not in own:
            known += _elsewhere(other, season, today)
    if is_cut and not any(other.counted.any() for other in known):
        end = season.axis.last_of(begun - 1)
        raise InputError(
            f"The first counts run to {end}, and cannot be cut at an earlier day.",
            remedies=[remedy(f"Forecast as of {end}", as_of=str(end))],
        )
    later = _scopes(table) - _scopes(known)
    name = None if season.name is None else str(season.name)
    options = replace(_without_seasons(options, later), site=season.site, season=name)
    options = _without_later_drops(options, trapping, Trapping(tuple(known)))
    return Present(tuple(known), season, float(today), options, is_cut)


def strata_begun(season: Season, today: float) -> int:
    return int((season.axis.edges[:-1] < today - 1e-9).sum())


def _runs_past(season: Season, today: float, is_latest: bool) -> bool:
    """Whether the row of the stratum that holds today may tell of later days.

    It does not if the table ends with it, and its effort and its trials fit into the days so far.
    """
    last = strata_begun(season, today) - 1
    if last < 0 or season.axis.edges[last + 1] <= today + 1e-9:
        return False
    share_past = season.axis.overlap(season.axis.start, today)[last]
    goes_on = not is_latest or (season.counted | season.trials)[last + 1 :].any()
    released = season.trial_log.dates if season.trial_log and season.axis.dated else ()
    has_later_trial = any(season.axis.day_of(day) >= today for day in released if day)
    return bool(goes_on or has_later_trial or season.effort[last] > share_past + _ROUNDING)


def _own_seasons(trapping: Trapping, options: FitOptions) -> list[int]:
    """The seasons of the site that is to be forecast."""
    numbers = trapping.season_numbers(options.site or options.season)
    sites = list(dict.fromkeys(trapping.seasons[number].site for number in numbers))
    if len(sites) > 1:
        remedies = [remedy(f"Forecast {site}", site=site) for site in sites]
        raise InputError("A forecast is of one site, and the table has several.", remedies=remedies)
    return trapping.season_numbers(sites[0])


def _named(trapping: Trapping, own: list[int], name: str) -> int:
    return own[Trapping(tuple(trapping.seasons[number] for number in own)).season_number(name)]


def _at(
    trapping: Trapping, own: list[int], number: int, options: FitOptions, as_of: str
) -> tuple[int, Season, float]:
    """The number of the season that `as_of` is in, that season made long enough to hold it, and its day."""
    site = Trapping(tuple(trapping.seasons[other] for other in own))
    is_bare = as_of.isdecimal() and len(own) > 1
    label = str(Label(trapping.seasons[number].title, as_of)) if is_bare else as_of
    site = site.reaching(label)  # The trap may have been out since the table's last row.
    (position,) = site.unambiguous([label])
    found = int(site.season_of[position])
    season, read = site.seasons[found], trapping.seasons[own[found]]
    if own[found] != number and options.season is not None:
        raise InputError(Setting("as_of", as_of) + f" is in season {season.name}, not in {options.season}.")
    day = date_in(Label.parse(label).stratum) if season.axis.dated else None
    today = season.axis.day_of(day) + 1 if day else site.closing[position]
    # Week 46, in a season of weeks 47 to 13, would otherwise be taken for the next year's.
    if today - read.axis.edges[-1] > MOST_DAYS_SINCE_LAST_ROW:
        strata = f"strata {read.strata[0]} to {read.strata[-1]}"
        raise InputError(Setting("as_of", as_of) + f" is outside the table, whose season has {strata}.")
    return own[found], season, float(today)


def _to_the_end(season: Season, earlier: list[Season]) -> Season:
    """With strata added up to the latest end of an earlier season."""
    axis = season.axis
    end = max((other.axis.edges[-1] for other in earlier), default=0)
    room = axis.extended(0, max(math.ceil((end - axis.edges[-1]) / axis.step), 0) + 1)
    longer = axis.extended(0, int((room.middles[len(axis) :] < end).sum()))
    # The strata to come are numbered as in the past: after week 52 comes 1, unless they counted on.
    last = season.strata[-1]
    if isinstance(last, int) and any(past.axis.crosses_new_year for past in earlier):
        wrapped = longer.wrapped(max(strata_in_year(axis.step), last)).strata
        if len(set(strata := season.strata + wrapped[len(season) :])) == len(longer):
            longer = replace(longer, strata=strata)
    return season.on(longer)


def _elsewhere(other: Season, season: Season, today: float) -> list[Season]:
    """Another site's season as it stood on that day, if it had begun and its year can be told.

    Sites may name their seasons differently, so dates decide wherever there are any.
    """
    axis = other.axis
    if axis.dated:
        today = axis.day_of(season.axis.date_at(today))
    elif other.name != season.name:
        if (years := years_of([other, season])) is None:
            return []
        today += (years[1] - years[0]) * strata_in_year(axis.step) * axis.step
    elapsed = int((axis.edges[1:] <= today + 1e-9).sum())
    if not elapsed:
        return []
    return [other if elapsed == len(other) else other.until(elapsed)]


def _without_later_drops(options: FitOptions, table: Trapping, known: Trapping) -> FitOptions:
    """What had not yet happened needs no dropping. A label that is in no season stays, to be refused."""

    def earlier(labels: Iterable[str]) -> tuple[str, ...]:
        scoped = {label: in_season(label, options, table.seasons) for label in labels}
        return tuple(label for label, full in scoped.items() if _has(known, full) or not _has(table, full))

    return replace(options, drop_marks=earlier(options.drop_marks), drop_catch=earlier(options.drop_catch))


def _has(trapping: Trapping, label: str) -> bool:
    try:
        if Label.parse(label).trial is None:
            trapping.covered(label)
        else:
            trapping.without_releases([label])
    except InputError:
        return False
    return True


def _scopes(seasons: Iterable[Season]) -> set[str]:
    return {scope for season in seasons for scope in season.scopes}


def _without_seasons(options: FitOptions, later: set[str]) -> FitOptions:
    """Less the side studies and clip shares of seasons that had not yet happened."""

    def names(entry: str, scope: str) -> bool:
        return bool(re.match(rf" *{re.escape(scope)} *[=:]", entry))

    def earlier(entries: Iterable[str]) -> tuple[str, ...]:
        return tuple(entry for entry in entries if not any(names(entry, scope) for scope in later))

    available = ",".join(earlier((options.available or "").split(",")))
    return replace(options, available=available or None, clip_share=earlier(options.clip_share))
