"""A log as it was laid out, put into one row for each record, with its date in one column."""

import re
from datetime import date, timedelta

from recapture.logs.columns import shape_in
from recapture.tables.blocks import stacked
from recapture.tables.sheet import Sheet
from recapture.tables.values import Cell, key_of

_DAY_OF_YEAR = r"(julian|ordinal)(day|date)?|jday|jdate|doy|yday|dayof(the)?year"


def tidied(log: str, sheet: Sheet) -> Sheet:
    if log == "length_at_date":
        return sheet
    return _with_whole_dates(stacked(sheet))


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
