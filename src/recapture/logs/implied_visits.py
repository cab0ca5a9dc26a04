"""The visits that a catch log implies, where there is no log of them."""

import numpy as np
import pandas as pd

from recapture.logs import vocabulary as words
from recapture.logs.columns import named_by_user, roles_in
from recapture.logs.conditions import Condition
from recapture.logs.kinds import is_of_visit, kind_of
from recapture.logs.log import Log
from recapture.logs.places import place_of
from recapture.logs.rows import Mask, Numbers, combined, first_rows
from recapture.season.table.vocabulary import DEAD, speaks_of

_MOST_CHECKS = 6  # in a day; more times than this are those of single fish
_LONG_DAY = 26  # hours


def visits_in(catch: Log, where: dict[str, list[Condition]]) -> Log:
    """The first row of each visit stands for it, with the columns in which a visit's rows all agree."""
    visits = catch.view("visits")
    visits.named = named_by_user("visits", catch.options)
    timing = roles_in("visits", catch.sheets[0], visits.named | {"date": "none"}, catch.inquiry)
    visits.roles |= {role: name for role, name in timing.items() if name in catch.others}
    visit = _visit_of_rows(visits)
    later = np.ones(len(catch), dtype=bool)
    later[first_rows(visit)] = False
    visits.set_aside(later, "")
    for name in catch.others:
        is_of_fish = speaks_of(f"{words.TRAITS}|{DEAD}|{words.MARKS}", name) and not speaks_of("trap", name)
        if name in visits.roles.values():
            continue
        if (
            is_of_fish
            or name in catch.heeded
            or kind_of(catch, name)
            or not (is_of_visit(catch, name, catch.used, visit) or _is_written_once(catch, name, later))
        ):
            visits.roles[f"fish {name}"] = name
    of_trap = {*visits.others, *(visits.roles.get(role) for role in ("hours", "set_date"))}
    where["visits"] = [condition for condition in where["catch"] if condition.column_in(catch) in of_trap]
    where["catch"] = [condition for condition in where["catch"] if condition not in where["visits"]]
    visits.name = "catch"
    return visits


def _visit_of_rows(log: Log) -> Numbers:
    """A trap's rows of one day are one visit, unless their hours, times or part of the day differ."""
    day = combined(log.days(), place_of(log, "site").codes, place_of(log, "trap").codes, log.used)
    names = [
        log.roles[role] for role in ("hours", "set_date", "set_time", "time", "visit") if role in log.roles
    ]
    names += [name for name in log.others if _is_part_of_day(log, name)]
    check = day
    all_hours = np.nan_to_num(log.hours(log.roles["hours"])) if "hours" in log.roles else np.zeros(len(log))
    starts = log.roles.get("set_date"), log.roles.get("set_time")
    for name in [*names, log.roles["date"]]:
        cells = log.moments("date").view(np.int64) if name == log.roles["date"] else log.identities(name)
        # A crew may fill such a cell only on a visit's first row.
        filled = pd.Series(cells).where(cells != -1).groupby(day).ffill().groupby(day).bfill()
        finer = combined(check, filled.to_numpy())
        first = first_rows(finer)
        is_few = np.bincount(day[first]).max() <= _MOST_CHECKS
        # Hourly checks are many, but each has its own start, or its part of the day's hours.
        fits_a_day = "hours" in log.roles and np.bincount(day[first], all_hours[first]).max() <= _LONG_DAY
        if is_few or fits_a_day or name in starts:
            check = finer
    first = first_rows(check)
    hours = pd.Series(all_hours[first]).groupby(day[first])
    is_days_total = ((hours.sum() > _LONG_DAY) & (hours.nunique() == 1)).to_numpy()
    return combined(day, np.where(is_days_total[day], -1, check))


def _is_written_once(log: Log, name: str, later: Mask) -> bool:
    """Whether a column is filled on the first row of most visits, and on no other."""
    is_blank = log.holds(name, "")
    return bool(is_blank[later & log.used].all() and is_blank[~later & log.used].mean() < 0.5)


def _is_part_of_day(log: Log, name: str) -> bool:
    if log.variety(name) > _MOST_CHECKS:
        return False
    codes = [code for code in log.codes(name).categories if code]
    is_named = words.is_one_of(words.WHICH_CHECK, name)
    return is_named or (bool(codes) and all(words.is_one_of(words.TIMES_OF_DAY, code) for code in codes))
