"""Rows that repeat, and would count the same fish twice."""

import numpy as np
import pandas as pd

from recapture.grammar import number_of
from recapture.logs import vocabulary as words
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.rows import Mask, Numbers, combined, first_rows
from recapture.season.table.vocabulary import speaks_of

_CHOICES = {"once": "Count each once", "all": "Count them all"}
_TELLING_SHARE = 0.01  # of the fish
_LONG_DAY = 26  # hours
_TELLING_ROWS = 5  # different rows, all of which come twice on one day


def _repeated(groups: Numbers) -> Mask:
    again = np.ones(len(groups), dtype=bool)
    again[first_rows(groups)] = False
    return again


def drop_repeated_visits(log: Log) -> None:
    alike = combined(*map(log.identities, log.columns))
    again = log.used & _repeated(alike)
    if again.any() and "hours" in log.roles:
        hours, files = log.hours(log.roles["hours"]), log.file_of_rows()
        in_all = hours * np.bincount(alike)[alike]
        parts = again & (hours > 0) & (in_all <= _LONG_DAY) & (files == files[first_rows(alike)][alike])
        if parts.any():
            problem = f"Rows that repeat another, but may be further hours of that day: {parts.sum():,}."
            key, place = key_for(log.name, "repeats"), log.place(parts)
            if log.inquiry.ask("repeats", key, problem, place, _CHOICES) == "all":
                again &= ~parts
    if (own := log.imported(again)).any():
        log.inquiry.decide("repeats", f"Rows that repeat another count once: {own.sum():,}.", log.place(own))
    log.set_aside(again, "repeats an earlier row")


def drop_repeated_fish(log: Log) -> None:
    """A row that repeats with its id counts once. Without ids, like rows may be like fish."""
    assert log.fish is not None
    for name in log.others:
        if speaks_of("id|key|guid|uuid|row|record|rowid|objectid", name) and _drop_by_id(log, name):
            return
    if "tag" in log.roles and log.name == "recaptures":
        return
    rows = np.flatnonzero(log.used)
    in_use = slice(None) if len(rows) == len(log) else rows
    alike = combined(log.days()[in_use], *(log.identities(name)[in_use] for name in log.columns))
    again = _repeated(alike)
    if not again.any():
        return
    fish, files = np.nan_to_num(log.fish[rows]), log.file_of_rows()[rows]
    days = combined(log.days()[rows])
    first = first_rows(alike)
    single_rows = np.bincount(days[first], np.bincount(alike) == 1)
    whole_days = (
        (single_rows == 0) & (np.bincount(days[first]) >= _TELLING_ROWS) & _all_alike(days[first], alike)
    )
    suspect = again & (fish > 0) & ((files != files[first][alike]) | whole_days[days])
    batches = again & (fish > 1)
    # Where many rows are single fish, like batches are usually like tallies.
    if fish[batches].sum() >= _TELLING_SHARE * fish.sum() and not _are_chance(fish, batches, days):
        suspect |= batches
    if suspect.any():
        problem = f"Rows that repeat an earlier one in every column: {suspect.sum():,}."
        key, place = key_for(log.name, "repeats"), log.place(rows[suspect])
        if log.inquiry.ask("repeats", key, problem, place, _CHOICES, fish=fish[suspect].sum()) == "once":
            log.set_aside(rows[suspect], "repeats an earlier row")


def _all_alike(days: Numbers, alike: Numbers) -> Mask:
    """For each day, whether each of its different rows comes equally often."""
    copies = pd.Series(np.bincount(alike)).groupby(days)
    return np.asarray(copies.min() == copies.max())


def _are_chance(fish: np.ndarray, batches: Mask, days: Numbers) -> bool:
    """Small tallies repeat by chance in a log with many rows a day."""
    return bool(len(days) > 10 * (days.max() + 1) and np.median(fish[batches]) < 10)


def _drop_by_id(log: Log, name: str) -> bool:
    """Whether the column is each row's own id. A fish with two marks may have a row for each."""
    if log.variety(name) >= len(log):
        return True
    if log.variety(name) * len(log.sheets) < 0.3 * len(log) or speaks_of(
        "visit|trap|site|release|project", name
    ):
        return False
    ids = log.identities(name)
    rows = np.flatnonzero(log.used & (ids >= 0))
    by_id = combined(ids[rows], log.days()[rows])
    again = _repeated(by_id)
    described = [column for column in log.columns if not speaks_of(f"{words.MARKS}|colou?r", column)]
    described += [log.roles["count"]] if "count" in log.roles else []
    same = _repeated(combined(by_id, *(log.identities(column)[rows] for column in described)))
    if same.sum() < 0.9 * again.sum():
        return False
    if same.any():
        own = log.imported(np.isin(np.arange(len(log)), rows[same]))
        problem = (
            f"{number_of(own.sum(), 'row')}, with {log.fish_in(own):,.0f} fish, came again with the same id."
        )
        key, place = key_for(log.name, "repeats"), log.place(own, name)
        if log.inquiry.assume("repeats", key, problem, place, _CHOICES, matters=own.any()) == "once":
            log.set_aside(rows[same], "repeats an earlier row, with its id")
        log.heeded.add(name)
    return True
