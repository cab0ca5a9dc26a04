"""Cells that lean on the row above: ditto marks, a species written once, and running totals."""

import numpy as np
import pandas as pd

from recapture.grammar import number_of
from recapture.logs.amounts import numbers_in
from recapture.logs.counts import possible_counts
from recapture.logs.inquiry import key_for
from recapture.logs.kinds import kind_of
from recapture.logs.log import Log
from recapture.logs.rows import Mask, Numbers, combined

_DITTO = ('"', "''", "“", "”", "〃", "ditto", "same as above")
_MOST_CODES = 500
_MOST_DAYS = 50_000  # A log with more rows than this has several to a day.
_MANY_BLANKS = 0.2  # of the rows
_LONG_RISE = 5  # rows
# Rises with never a fall, which fish caught day by day hardly show. A batch's recaptures soon fall.
_TELLING_RISES = {"catch": 12, "recaptures": 4}


def fill_dittos(log: Log) -> None:
    for name in log.columns:
        if log.variety(name) > _MOST_CODES or log.shape(name) not in ("codes", "text"):
            continue
        if log.codes(name).categories.isin(_DITTO).any():
            dittos = log.holds(name, *_DITTO)
            statement = f"Ditto marks on {number_of(dittos.sum(), 'row')} are read as the cell above."
            log.inquiry.decide("ditto", statement, log.place(dittos, name))
            log.fill_down(name, dittos)
        if log.name == "catch" and kind_of(log, name) == "species":
            _ask_about_blank_species(log, name)


def _ask_about_blank_species(log: Log, name: str) -> None:
    """A crew that never writes a species twice running leaves it out where it is the same."""
    blank = log.holds(name, "")
    if blank.mean() < _MANY_BLANKS or len(log.tally(name, ~blank)) < 2:
        return
    days = pd.Series(log.days()).ffill().to_numpy()
    written = combined(days, log.codes(name).codes)[~blank]
    if (np.diff(written) == 0).any():
        return
    choice = log.inquiry.ask(
        "ditto",
        key_for(log.name, name, "blank"),
        f"No species is given on {number_of(blank.sum(), 'row')}.",
        log.place(blank, name),
        {"above": "Give each the species of the row above", "unknown": "Take them as not identified"},
        fish=log.fish_in(blank),
    )
    if choice == "above":
        log.fill_down(name, blank)


def undo_running_totals(log: Log) -> None:
    """Counts that only rise, through a season's catch or a batch's recaptures, may be totals so far."""
    assert log.fish is not None
    if not (name := log.roles.get("count")) or _take_daily_column(log, name):
        return
    rows = log.used & ~np.isnan(log.fish) & ~np.isnat(log.days())
    if rows.sum() > _MOST_DAYS:
        return
    series = _series(log, rows)
    if combined(series, log.days()[rows]).max(initial=-1) + 1 < rows.sum():
        return  # There are several rows to a day.
    counts = pd.Series(log.fish[rows]).iloc[np.argsort(log.days()[rows], kind="stable")]
    steps = counts.groupby(series[counts.index]).diff()
    if (steps < 0).any() or (steps > 0).sum() < _TELLING_RISES[log.name]:
        return
    own = steps.fillna(counts).sort_index().to_numpy()
    choice = log.inquiry.ask(
        "odd_count",
        key_for(log.name, name, "rising"),
        "These counts never fall from one day to the next.",
        log.place(column=name),
        {"running": "Take them as running totals", "daily": "Take each as that day's fish"},
        fish=counts.sum() - own.sum(),
    )
    if choice == "running":
        log.fish = log.fish.copy()
        log.fish[rows] = own


def _series(log: Log, rows: Mask) -> Numbers:
    """A total runs within one place, and within one batch."""
    names = [log.roles[role] for role in ("site", "trap", "batch", "mark") if role in log.roles]
    return combined(rows[rows], *(log.codes(name).codes[rows] for name in names))


def _take_daily_column(log: Log, name: str) -> bool:
    """Use the column of which this one is the running total, if there is one."""
    assert log.fish is not None
    steps = np.diff(log.fish[log.used], prepend=0)
    if "count" in log.named or len(steps) < _LONG_RISE or not (steps >= 0).all() or not steps[1:].any():
        return False
    for other in possible_counts(log):
        if np.array_equal(np.nan_to_num(numbers_in(log, other)[log.used]), steps):
            statement = f"It holds the fish of each row, as '{name}' is its running total."
            log.inquiry.decide("column", statement, log.place(column=other))
            log.roles |= {"count": other, "running total": name}
            log.fish = log.counts(other)
            return True
    return False
