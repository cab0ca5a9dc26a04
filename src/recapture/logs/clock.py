"""When each set began and was checked, by the times of day in a log of visits."""

import re
from itertools import permutations

import numpy as np

from recapture.arrays import Floats
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.rows import Mask
from recapture.logs.vocabulary import CHORES
from recapture.notices import Remedy, Setting, remedy
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.content import is_surroundings

_NOT_STARTS = (
    r"week|month|season|hours|hrs|duration|soak|fished|arriv\w*|depart\w*|process\w*|updated|created"
    rf"|{CHORES}"
)
_ENDS_OF_A_SET = r"time|start|begin|set|in|down|stop|end|check|checked|pull|pulled|out|up"
_MILITARY = re.compile(r"([01]?\d|2[0-4])[0-5]\d")
# '07:00' and '0700' are of a 24-hour clock. A spreadsheet writes a typed 7:00 as '07:00:00'.
_NO_HALF_OF_DAY = re.compile(r"([1-9]|1[01]):\d\d|(0?[1-9]|1[01]):\d\d:\d\d")
_LONGEST_SET = 60  # days
_SERVICING = 1.5  # hours from a check to the next set, on a trap that fishes round the clock
_SAME_HOUR = 3  # hours either side of the usual evening set
_TELLING_SHARE = 0.2  # of the sets
_DAWN = 5


def ask_about_starts(log: Log) -> None:
    """A second column of dates, or a pair of times, may say when the trap was set."""
    roles = log.roles
    if "hours" in roles or {"set_time", "time"} <= roles.keys() or "set_time" in log.named:
        return
    has_date = "set_date" in roles
    if not np.isnan(log.clock(roles["set_date"])).all() if has_date else "set_date" in log.named:
        return
    names = [name for name in log.others if not is_surroundings(name) and not speaks_of(_NOT_STARTS, name)]
    answers = [
        remedy(f"It was set at '{name}'", column=f"visits.set_date={name}")
        for name in names
        if not has_date and log.shape(name) == "dates" and _comes_before(log, name)
    ]
    times = [name for name in [roles.get("set_time"), *names, roles.get("time")] if name]
    for start, end in permutations([name for name in times if _holds_times(log, name)][:3], 2):
        settings = (Setting("column", f"visits.set_time={start}"), Setting("column", f"visits.time={end}"))
        answers.append(Remedy(f"It fished from '{start}' to '{end}'", settings))
    if answers:
        role = "set_time" if has_date or "set_time" in roles else "set_date"
        answers.append(remedy("No column says so", column=f"visits.{role}=none"))
        problem = "Does this log say when the trap was set?"
        log.inquiry.ask(
            "effort_column", "set", problem, log.place(), {}, fish=log.fish_in(log.used), others=answers
        )


def _holds_times(log: Log, name: str) -> bool:
    if log.shape(name) == "whole" and speaks_of(_ENDS_OF_A_SET, name):
        return all(_MILITARY.fullmatch(code) for code in log.tally(name) if code)
    return log.shape(name) == "times"


def _comes_before(log: Log, name: str) -> bool:
    if 2 * log.variety(name) < len(np.unique(log.days())):  # The day the trap was put in, on every row.
        return False
    trial = log.view(log.name)
    trial.roles["set_date"] = name
    ahead = (log.moments("date") - trial.moments("set_date"))[log.used] / np.timedelta64(1, "D")
    log.heeded.discard(name)
    return bool(np.mean((ahead > 0) & (ahead <= _LONGEST_SET)) > 0.5)


def times_of_day(log: Log, by_clock: Mask) -> tuple[Floats, Floats]:
    """The hour of each set and of each check. `by_clock` are the rows whose time fished these give."""
    sets, checks = _hours_in(log, "set_time"), _hours_in(log, "time")
    timed = by_clock & ~np.isnan(sets + checks)
    if not timed.any():
        return sets, checks
    bare_sets, bare_checks = (timed & _is_bare(log, log.roles[role]) for role in ("set_time", "time"))
    choices = {"evening": "Take those sets as p.m."}
    if (sets[timed] >= 13).any() or (checks[timed] >= 13).any():
        doubtful = bare_sets & _like_evening_sets(sets, checks, timed)
    else:
        doubtful = bare_sets
        early = (bare_sets & (sets < _DAWN)) | (bare_checks & (checks < _DAWN))
        if not bare_sets.any() or _follows_checks(sets[timed], checks[timed]):
            doubtful = early
            choices = {}
        if early.any():
            choices["afternoon"] = f"Take times before {_DAWN}:00 as p.m."
    if not (shown := log.imported(doubtful)).any():
        return sets, checks
    choice = log.inquiry.ask(
        "effort_column",
        key_for(log.name, "am or pm"),
        f"The times of {log.how_many(doubtful, 'visit')} have no a.m. or p.m., and could be either.",
        log.place(shown, log.roles["set_time"]),
        choices | {"written": "Take them as written, on a 24-hour clock"},
        fish=log.fish_in(shown),
    )
    if choice == "evening":
        return sets + 12 * doubtful, checks
    if choice == "afternoon":
        return sets + 12 * (bare_sets & (sets < _DAWN)), checks + 12 * (bare_checks & (checks < _DAWN))
    return sets, checks


def _hours_in(log: Log, role: str) -> Floats:
    is_filled = role in log.roles and log.shape(log.roles[role]) != "empty"
    return log.clock(log.roles[role]) if is_filled else np.full(len(log), np.nan)


def _is_bare(log: Log, name: str) -> Mask:
    return log.holds(name, *filter(_NO_HALF_OF_DAY.fullmatch, log.codes(name).categories))


def _like_evening_sets(sets: Floats, checks: Floats, timed: Mask) -> Mask:
    """The sets that, 12 hours later, would be like the many that are written as of the evening."""
    overnight = timed & (checks < 12)
    evening = overnight & (sets >= 16)
    if evening.sum() < _TELLING_SHARE * timed.sum():
        return timed & False
    alike: Mask = overnight & (np.abs(sets + 12 - np.median(sets[evening])) <= _SAME_HOUR)
    return alike


def _follows_checks(sets: Floats, checks: Floats) -> bool:
    """Whether the trap was mostly set again soon after the check before, and so fished round the clock."""
    pauses = np.abs(sets[1:] - checks[:-1]), np.abs(sets[:-1] - checks[1:])  # The log may run backwards.
    return len(sets) < 3 or bool(min(map(np.median, pauses)) <= _SERVICING)
