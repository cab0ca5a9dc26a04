"""Files, or tables one below another in a file, that cover the same days with nothing to tell them apart."""

from itertools import combinations
from pathlib import Path

import numpy as np

from recapture.logs.inquiry import key_for
from recapture.logs.kinds import kind_of
from recapture.logs.log import Log
from recapture.logs.rows import Mask, Numbers, combined

_TELLING_DAYS = 4
_MOST_PARTS = 60


def ask_about_overlaps(log: Log) -> None:
    """They may be of two species or sites, or a draft and its final copy."""
    if "date" not in log.roles:
        return
    part = _part_of_rows(log)
    if not 0 < part[-1] < _MOST_PARTS:
        return
    dated = log.used & ~np.isnat(log.days())
    days = [set(np.unique(log.days()[dated & (part == number)])) for number in range(part[-1] + 1)]
    for pair in combinations(range(len(days)), 2):
        shared = len(days[pair[0]] & days[pair[1]])
        if shared < max(_TELLING_DAYS, min(len(days[number]) for number in pair) / 2):
            continue
        one, other = (log.used & dated & (part == number) for number in pair)
        if one.any() and other.any() and not _are_told_apart(log, one, other):
            _ask(log, one, other, shared)


def _part_of_rows(log: Log) -> Numbers:
    """A part starts with a file, below a header that comes again, or at a title among the dates."""
    starts = []
    for sheet in log.sheets:
        headers = [row for row, what in sheet.skipped.items() if what == "the header again"]
        is_first = np.zeros(len(sheet) + 1, dtype=bool)
        is_first[[0, *np.searchsorted(sheet.row_numbers, headers)]] = True
        starts.append(is_first[:-1])
    is_title = np.isnat(log.days()) & log.unreadable
    return np.asarray(np.cumsum(np.concatenate(starts) | is_title) - 1)


def _are_told_apart(log: Log, one: Mask, other: Mask) -> bool:
    """By a column of their own, or as plain copies, which have another question."""
    names = [log.roles[role] for role in ("site", "trap", "batch", "mark") if role in log.roles]
    for name in names + [name for name in log.others if kind_of(log, name)]:
        ours, theirs = (log.tally(name, rows).keys() - {""} for rows in (one, other))
        if ours and theirs and not ours & theirs:
            return True
    alike = combined(*map(log.identities, log.columns))
    return bool(np.isin(alike[other], alike[one]).all() or np.isin(alike[one], alike[other]).all())


def _ask(log: Log, one: Mask, other: Mask, days: int) -> None:
    places = [log.place(rows) for rows in (one, other)]
    first, second = (Path(place.source or "").name for place in places)
    key = key_for(log.name, "overlap", first, second)
    if first == second:
        first, second = (f"the table from row {place.row}" for place in places)
        key = key_for(key, log.days()[other][0])
    choice = log.inquiry.ask(
        "repeats",
        key,
        f"On {days:,} days, both {first} and {second} have rows.",
        places[1],
        {"first": f"Leave out {second}", "second": f"Leave out {first}", "both": "Add them up"},
        hint=" Are they of other fish or places, or is one a copy?",
    )
    if choice != "both":
        log.set_aside(other if choice == "first" else one, "its days are in another table too")
