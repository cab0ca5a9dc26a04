"""Histories from a table with a row for each capture."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from recapture.arrays import Integers, Mask
from recapture.errors import InputError
from recapture.grammar import listed, number_of
from recapture.histories.covariates import covariates_in
from recapture.histories.records import LOST, MOST_VISITS, SEEN, Histories
from recapture.histories.tags import tags_in
from recapture.histories.tallies import tally_column
from recapture.kinds import columns
from recapture.notices import remedy
from recapture.tables.sheet import Sheet
from recapture.tables.values import date_readings

_UNTAGGED = "UNTAGGED ROW "
# Captures this close on either side of midnight are of one outing.
_LONGEST_PAUSE = np.timedelta64(3, "h")
_STAGES = {
    **{word: number for number, word in enumerate(columns.ORDINALS)},
    **dict.fromkeys(("m", "mark", "marking", "marked", "tagging", "capture"), 0),
    **dict.fromkeys(("r", "c", "recap", "recapture", "recaptured", "recovery", "census"), 1),
}


class Visits(NamedTuple):
    """`of_row` is -1 for a row of a visit that is not wanted."""

    of_row: Integers
    labels: tuple[str, ...]
    dates: tuple[date, ...] | None


def visits_in(sheet: Sheet, column: str, wanted: Sequence[str] = ()) -> Visits:
    """Put a column's visits in order: as listed, or by date, by number, or by words such as 'first'."""
    texts = sheet.text(column)
    if None in texts:
        raise sheet.error("The visit is missing. Fill it in, or delete the row.", texts.index(None), column)
    is_dated = column == columns.find(sheet, "date") or all(
        not text.isdecimal() and date_readings(text) for text in columns.distinct(sheet, column)
    )
    labels = [str(day) for day in (_working_days(sheet, column) if is_dated else texts)]
    spelling = {label.casefold(): label for label in sorted(set(labels), reverse=True)}
    for name in wanted:
        if name.casefold() not in spelling:
            problem = f"There is no visit '{name}'. The visits are {listed(sorted(spelling.values()), 20)}."
            raise sheet.error(problem, column=column)
    keys = [label.casefold() for label in labels]
    order = [name.casefold() for name in wanted] or (
        sorted(spelling) if is_dated else _ordered(sheet, column, keys)
    )
    if len(order) > MOST_VISITS:
        raise sheet.error(
            f"There are over {MOST_VISITS} visits. Number them in a column 'visit'.", column=column
        )
    place = {key: number for number, key in enumerate(order)}
    dates = tuple(map(date.fromisoformat, order)) if is_dated else None
    return Visits(
        np.array([place.get(key, -1) for key in keys]), tuple(spelling[key] for key in order), dates
    )


def _working_days(sheet: Sheet, column: str) -> list[date]:
    """Each row's date. Where the crew works only by night, and past midnight, it is that of the evening."""
    days, hours = sheet.days(column), sheet.clock(column)
    if sheet.matches("time") and not np.nansum(hours):
        with suppress(InputError):
            hours = sheet.clock(sheet.named("time"))
    if not (abs(hours - 12) > 3).all():
        return list(days.tolist())
    moments = np.sort(days + (hours * 60).astype("timedelta64[m]"))
    is_new_day = np.diff(moments.astype("datetime64[D]")) > np.timedelta64(0)
    goes_past_midnight = (is_new_day & (np.diff(moments) < _LONGEST_PAUSE)).any()
    return list((days - (goes_past_midnight & (hours < 12)).astype("timedelta64[D]")).tolist())


def _ordered(sheet: Sheet, column: str, keys: list[str]) -> list[str]:
    found = set(keys)
    stages = {key: _STAGES.get(key.split()[0]) for key in found}
    if None not in stages.values() and len(set(stages.values())) == len(found):
        return sorted(found, key=lambda key: stages[key] or 0)
    if len({re.sub(r"\d+", "0", key) for key in found}) == 1:
        return sorted(found, key=lambda key: [int(digits) for digits in re.findall(r"\d+", key)])
    if all(len(key) == 1 and key.isalpha() for key in found):
        return sorted(found)
    if (dated := columns.find(sheet, "date")) and None not in (days := sheet.dates(dated)):
        return list(pd.Series(days).groupby(np.array(keys)).min().sort_values(kind="stable").index)
    raise InputError(
        f"The order of the visits {listed(map(repr, sorted(found)))} cannot be told.",
        sheet.source,
        column=column,
        remedies=[remedy("List them in order", visits=None)],
        kind="visit_order",
    )


def from_captures(
    sheet: Sheet,
    tag: str | Sequence[str],
    visit: Integers,
    labels: Sequence[str],
    lost: Mask | None = None,
    used: Sequence[str | None] = (),
) -> Histories:
    """Join each animal's rows. `tag` is a column, or else a name for each row's animal.

    Rows whose `visit` is -1 are left out. A covariate is the first that was recorded for the animal.
    The columns in `used` are no covariates.
    """
    names, notes = _animals(sheet, tag, visit, lost) if isinstance(tag, str) else (list(tag), [])
    kept = np.flatnonzero(visit >= 0)
    kept = kept[np.argsort(visit[kept], kind="stable")]
    spelled = np.char.upper(np.array(names, str)[kept])
    tags, firsts, animal = np.unique(spelled, return_index=True, return_inverse=True)
    codes = np.zeros((len(tags), len(labels)), np.int8)
    np.maximum.at(codes, (animal, visit[kept]), SEEN if lost is None else np.where(lost[kept], LOST, SEEN))
    captures = covariates_in(sheet, [tag if isinstance(tag, str) else None, *used]).iloc[kept]
    histories = Histories(
        sheet.source,
        codes,
        _counts(sheet, np.char.startswith(tags, _UNTAGGED), kept[firsts]),
        tuple(labels),
        _first_recorded(captures, animal, visit[kept]),
        np.asarray(sheet.rows)[kept[firsts]],
        tuple("" if tag.startswith(_UNTAGGED) else str(tag) for tag in tags),
        notes=(*sheet.notes, *notes),
    )
    if repeats := len(kept) - int(histories.seen.sum()):
        note = f"An animal counts once a visit, so {number_of(repeats, 'repeated capture')} went unused."
        return replace(histories, notes=(*histories.notes, note))
    return histories


def _animals(sheet: Sheet, tag: str, visit: Integers, lost: Mask | None) -> tuple[list[str], list[str]]:
    """A name for each row's animal, and notes. One that was not put back, such as a chop, needs no tag."""
    tags, notes = tags_in(sheet, tag, visit)
    is_bare = np.array([name is None for name in tags])
    for row in np.flatnonzero(is_bare if lost is None else is_bare & ~lost)[:1]:
        raise sheet.error("The tag is missing. Fill it in, or delete the row.", row, tag)
    return [name or f"{_UNTAGGED}{row}" for row, name in enumerate(tags)], notes


def _counts(sheet: Sheet, is_untagged: Mask, rows: Integers) -> Integers:
    """A row with no tag may stand for several animals."""
    if not (is_untagged.any() and (counted := tally_column(sheet))):
        return np.ones(len(rows), int)
    return np.where(is_untagged, np.nan_to_num(sheet.counts(counted)[rows], nan=1), 1).astype(int)


def _first_recorded(captures: pd.DataFrame, animal: Integers, visit: Integers) -> pd.DataFrame:
    """Within a visit the least value is taken, so that the order of the rows does not matter."""
    firsts = {}
    for name, values in captures.items():
        rank, _ = pd.factorize(values, sort=True)
        order = np.lexsort((rank, visit, rank < 0, animal))
        firsts[name] = values.iloc[order[np.unique(animal[order], return_index=True)[1]]].reset_index(
            drop=True
        )
    return pd.DataFrame(firsts, index=pd.RangeIndex(animal.max(initial=-1) + 1))
