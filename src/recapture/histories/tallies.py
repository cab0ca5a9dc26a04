"""Whether a row is one animal, or a tally of several."""

import re
from collections.abc import Collection

import numpy as np

from recapture.arrays import Integers
from recapture.grammar import listed
from recapture.kinds import columns
from recapture.notices import remedy
from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of

_MEASURES = re.compile(r"weight|wt|mass|age|year|length|width|area|temp|depth|flow|tag|group|lag")
_TALLY = re.compile(r"(no|total)(fish|caught|captured|carcasses)|total(number|count|no)")
_FEWEST_TO_TELL = 4


def count_column(sheet: Sheet, codes: Integers, used: Collection[str]) -> str | None:
    """The column that says how many animals have each history."""
    name = columns.find(sheet, "count")
    if any(key_of(ours) == "count" for ours, _ in sheet.options.column):
        return name
    times_seen = (codes > 0).sum(axis=1)

    def is_of_one_animal(name: str) -> bool:
        """It numbers the rows, or adds up each row's captures."""
        values = sheet.numbers(name)
        is_serial = np.array_equal(values, np.arange(1, len(sheet) + 1))
        return len(sheet) > _FEWEST_TO_TELL and (is_serial or np.array_equal(values, times_seen))

    if name:
        return None if "freq" not in key_of(name) and is_of_one_animal(name) else name
    # Animals soon repeat a history, so a list with no repeats is likely to be a tally.
    patterns = len(np.unique(codes, axis=0))
    is_tally = len(sheet) == patterns > 2 and patterns > 2 ** min(codes.shape[1], 20) / 20
    tallies = (
        [name for name in possible_counts(sheet, used) if not is_of_one_animal(name)] if is_tally else []
    )
    if tallies:
        remedies = [remedy(f"'{name}' is the number alike", column=f"count={name}") for name in tallies]
        raise sheet.error(
            f"No two histories are alike, so {listed(map(repr, tallies))} may say how many had each.",
            remedies=[*remedies, remedy("Each row is one animal", column="count=none")],
            kind="tally",
        )
    return None


def tally_column(sheet: Sheet) -> str | None:
    """In a list of captures, the column that says how many animals a row stands for."""
    usual = columns.find(sheet, "count")
    if usual or any(key_of(ours) in ("caught", "count") for ours, _ in sheet.options.column):
        return usual
    for name in sheet.columns:
        is_named = _TALLY.fullmatch(key_of(name))
        if (is_named or key_of(name) == "total") and not columns.is_mapped(sheet, name):
            texts = columns.distinct(sheet, name)
            holds_counts = all(map(str.isdecimal, texts)) and not texts <= {"0", "1"}
            # A bare 'Total' might be a length.
            if holds_counts and (is_named or "1" in texts or columns.find(sheet, "length")):
                return name
    return None


def possible_counts(sheet: Sheet, used: Collection[str | None]) -> list[str]:
    """The columns of whole numbers that have no other plain meaning."""
    names = [name for name in sheet.columns if name not in used and not _MEASURES.search(key_of(name))]
    names = [name for name in names if not columns.is_known(name) or key_of(name) in ("fish", "animal")]
    held = {name: columns.distinct(sheet, name) for name in names}
    return [name for name, texts in held.items() if len(texts) > 2 and all(map(str.isdecimal, texts))]
