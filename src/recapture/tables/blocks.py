"""A long table folded into blocks that stand side by side, as in a report's appendix."""

from dataclasses import replace

import numpy as np

from recapture.tables.column import Column
from recapture.tables.sheet import Sheet
from recapture.tables.values import is_missing, key_of

_STARTS = ("date", "day", "week", "stratum", "period")


def stacked(sheet: Sheet) -> Sheet:
    """One block below another, if all have the same names, and each has dates or strata of its own."""
    names = [name for name in sheet.columns if not name.startswith("column ")]
    keys = list(map(key_of, names))
    width = len(set(keys))
    if not 1 < width < len(keys) or keys != keys[:width] * (len(keys) // width):
        return sheet
    times = [set(sheet.column(name).values) - {None} for name in names[::width]]
    if not any(word in keys[0] for word in _STARTS) or sum(map(len, times)) > len(set().union(*times)):
        return sheet
    columns = {
        names[place]: Column.joined([sheet.column(name) for name in names[place::width]])
        for place in range(width)
    }
    rows = np.tile(np.arange(len(sheet)), len(times))
    is_blank = np.logical_and.reduce([column.where(is_missing) for column in columns.values()])
    return replace(sheet.take(rows), columns=columns).take(~is_blank)
