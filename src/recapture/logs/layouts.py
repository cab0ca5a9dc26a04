"""Tables laid out for the eye, put into one row for each record and one column for each thing."""

import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from recapture.logs.columns import shape_in
from recapture.logs.inquiry import Inquiry
from recapture.notices import Place
from recapture.tables.column import Column
from recapture.tables.sheet import Sheet
from recapture.tables.values import Cell, is_missing, key_of

_DAY_OF_YEAR = r"(julian|ordinal)(day|date)?|jday|jdate|doy|yday|dayof(the)?year"


def tidied(log: str, sheet: Sheet, inquiry: Inquiry) -> Sheet:
    if log == "length_at_date":
        return sheet
    return _with_whole_dates(_stacked(sheet, inquiry))


def _stacked(sheet: Sheet, inquiry: Inquiry) -> Sheet:
    """A long table may be folded into blocks side by side, each under the same names, for other dates."""
    names = [name for name in sheet.columns if shape_in(sheet, name) != "empty"]
    keys = list(map(key_of, names))
    width = len(set(keys))
    if not 1 < width < len(keys) or keys != keys[:width] * (len(keys) // width):
        return sheet
    dated = [place for place in range(width) if shape_in(sheet, names[place]) == "dates"]
    if not dated:
        return sheet
    blocks = [set(sheet.column(name).values) - {None} for name in names[dated[0] :: width]]
    if sum(map(len, blocks)) - len(set().union(*blocks)) >= len(blocks):  # They may meet on a day.
        return sheet
    columns = {
        names[place]: Column.joined([sheet.column(name) for name in names[place::width]])
        for place in range(width)
    }
    statement = f"Its {len(blocks)} blocks of columns are read as one below another."
    inquiry.decide("layout", statement, Place(sheet.source))
    rows = np.tile(np.arange(len(sheet)), len(blocks))
    is_blank = np.logical_and.reduce([column.where(is_missing) for column in columns.values()])
    return replace(sheet.take(rows), columns=columns).take(~is_blank)


def _with_whole_dates(sheet: Sheet) -> Sheet:
    """A column of years completes a month and a day, or a day of the year."""
    if not (found := sheet.matches("year")):
        return sheet
    years = sheet.labels(found[0])
    of_year = [name for name in sheet.columns if re.fullmatch(_DAY_OF_YEAR, key_of(name))]
    if any("date" in key_of(name) and name not in of_year for name in sheet.columns):
        return sheet
    if sheet.matches("month") and sheet.matches("day"):
        parts = zip(years, *(sheet.labels(sheet.matches(part)[0]) for part in ("month", "day")), strict=True)
        return sheet.with_column(
            "date", (f"{year}-{month}-{day}" if day else None for year, month, day in parts)
        )
    if of_year and not any(shape_in(sheet, name) == "dates" for name in sheet.columns):
        return sheet.with_column("date", map(_day_of_year, years, sheet.labels(of_year[0])))
    return sheet


def _day_of_year(year: str | None, day: str | None) -> Cell:
    """What is no such day is left as text, to be asked about."""
    if not day:
        return None
    if not (re.fullmatch(r"(19|20)\d\d", year or "") and day.isdecimal() and 1 <= int(day) <= 366):
        return f"day {day} of {year or 'no year'}"
    return date(int(year or 0), 1, 1) + timedelta(int(day) - 1)
