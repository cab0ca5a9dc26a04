"""The sheets of a workbook that make up one log: they have like columns, and each has its own dates."""

from datetime import date

import numpy as np

from recapture.logs.columns import is_known, shape_in
from recapture.tables.sheet import Sheet
from recapture.tables.values import date_readings, key_of


def continued(first: Sheet, tables: list[Sheet]) -> list[Sheet]:
    """This sheet and those that go on with it, in the workbook's order."""
    others = [table for table in tables if table.grid.sheet != first.grid.sheet and _are_alike(first, table)]
    spans = [_span(first)] if others else []
    names = {first.grid.sheet}
    for table in others:
        if (span := _span(table)) and all(
            each and (span[1] < each[0] or each[1] < span[0]) for each in spans
        ):
            spans.append(span)
            names.add(table.grid.sheet)
    return [table for table in tables if table.grid.sheet in names] or [first]


def one_log_among(tables: list[Sheet], log: str) -> list[Sheet]:
    """All the sheets that look like this log, if they make one. Sheets of species or of copies do not."""
    known = [sum(is_known(log, name) for name in table.columns) for table in tables]
    rivals = [table for table, count in zip(tables, known, strict=True) if count >= min(max(known), 2)]
    whole = continued(rivals[0], tables) if rivals else []
    return whole if len(whole) > 1 and set(rivals) <= set(whole) else []


def _are_alike(one: Sheet, other: Sheet) -> bool:
    ours, theirs = (set(map(key_of, sheet.columns)) for sheet in (one, other))
    return 2 * len(ours & theirs) >= max(len(ours), len(theirs))


def _span(sheet: Sheet) -> tuple[date, date] | None:
    """The middle of a sheet's dates, which a slip in one or two does not move."""
    name = next((name for name in sheet.columns if shape_in(sheet, name) == "dates"), None)
    if name is None:
        return None
    dated = sheet.take(sheet.column(name).where(date_readings))
    days = np.unique(dated.days(name)).tolist()
    return days[len(days) // 10], days[-1 - len(days) // 10]
