"""Dates that are written with no year, such as 4-Mar."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import numpy as np

from recapture.errors import InputError
from recapture.notices import remedy
from recapture.tables.sheet import Sheet
from recapture.tables.values import Cell, as_text, date_readings, is_missing

# The kinds of error by which `with_years` asks for a year, or for the two years of a winter.
NO_YEAR, WHICH_WINTER = "no_year", "which_winter"
_LEAP_YEAR = 2000
_HALF_YEAR = 182
_SAMPLE = 400
_NUMBERS = re.compile(r"\d\d?([-/])\d\d?|\d\d?\.\d\d?\.")
_WORDS = re.compile(r"[a-z ,.]*\d\d?[-a-z /.]*|[a-z]+[-/]\d\d?", re.IGNORECASE)
# Not a brood year, nor part of the date on which a file was saved.
_YEARS = re.compile(r"(?<![\d/.])(?<!by)(?<!by )((?:19|20)\d\d)(?:[-/_](\d\d|\d{4}))?(?!\d|[-/_.]\d)")


def years_in(text: str) -> tuple[int, int] | None:
    """The first and last year in 'Catch 2024' or '2023-24', if the text names one season."""
    found = _YEARS.findall(text.casefold())
    if len(found) != 1:
        return None
    first, second = int(found[0][0]), found[0][1]
    if not second:
        return first, first
    return (first, first + 1) if str(first + 1).endswith(second) else None


def seasons_of_rows(sheet: Sheet) -> list[str | None]:
    """Each row's year or season: from a column, or else from the sheet's title."""
    columns = sheet.matches("year") or sheet.matches("season")
    return sheet.text(columns[0]) if columns else [_title_with_year(sheet)] * len(sheet)


def _title_with_year(sheet: Sheet) -> str | None:
    """The sheet's name, its title or its file's name: the first to give a year."""
    above = " ".join(as_text(cell) for row in range(1, sheet.header_row) for cell in sheet.grid.row(row))
    return next(filter(years_in, [sheet.grid.sheet or "", above.strip(), Path(sheet.source).stem]), None)


def lacks_years(sheet: Sheet, name: str) -> bool:
    """Whether most of a column is days of the year. Nov-23, Dec-23 and Jan-24 are months."""
    cells = [cell for cell in sheet.column(name).values[:_SAMPLE] if not is_missing(cell)]
    readings = [date_readings(text) for text in map(_in_leap_year, cells) if text]
    if 2 * len(readings) <= len(cells):
        return False
    days = [found.get("mdy") or found["dmy"] for found in readings]
    return len({day.month for day in days}) < len(days) or bool(np.ptp([day.day for day in days]) > 1)


def with_years(sheet: Sheet, name: str, seasons: Sequence[str | None]) -> Sheet:
    """Complete a column's dates. `seasons` has a text for each row, such as '2024' or '2023-24'."""
    days = _days_of_leap_year(sheet, name)
    by_season: dict[str | None, dict[int, date]] = {}
    for row, day in enumerate(days):
        if day:
            by_season.setdefault(seasons[row], {})[row] = day
    cells = list(sheet.column(name))
    for season, own in by_season.items():
        row = next(iter(own))
        if not (years := years_in(season or "")):
            raise sheet.error(f"'{cells[row]}' has no year.", row, name, kind=NO_YEAR)
        start = start_before_new_year(list(own.values()))
        if start and years[0] == years[1]:
            problem = f"These dates cross New Year, so {years[0]} could be the year of either end."
            raise sheet.error(problem, row, name, kind=WHICH_WINTER)
        if not start:
            earliest = min(own.values())
            start = earliest if earliest.month > 6 else date.max
        for row, day in own.items():
            with suppress(ValueError):  # 29 February is left as it was written, and is then no date.
                cells[row] = day.replace(year=years[0] if day >= start else years[1])
    return sheet.with_column(name, cells)


def _days_of_leap_year(sheet: Sheet, name: str) -> list[date | None]:
    column = sheet.column(name)
    try:
        return sheet.with_column(name, column.recoded(_in_leap_year)).dates(name)
    except InputError as error:  # Its message would show a year that nobody wrote.
        row = list(sheet.rows).index(error.row or 0)
        answers = [
            remedy("The day comes first", date_order="dmy"),
            remedy("The month does", date_order="mdy"),
        ]
        problem = f"In '{column[row]}', which is the day and which the month?"
        raise sheet.error(problem, row, name, answers, "ambiguous_date") from None


def start_before_new_year(days: Sequence[date]) -> date | None:
    """The first of these days of one calendar year, if in this order they run on from December to January."""
    numbers = np.array([day.toordinal() for day in days])
    steps = np.diff(numbers)
    direction = np.sign(np.sign(steps).sum()) or 1
    if not (steps * direction < -_HALF_YEAR).any():
        return None
    distinct = np.unique(numbers)
    gaps = np.diff(distinct)
    over_new_year = distinct[0] + 365 - distinct[-1]
    return date.fromordinal(distinct[gaps.argmax() + 1]) if gaps.max() > over_new_year else None


def _in_leap_year(cell: Cell) -> str | None:
    text = as_text(cell)
    if found := _NUMBERS.fullmatch(text):
        whole = f"{text}{found[1] or ''}{_LEAP_YEAR}"
    elif _WORDS.fullmatch(text):
        whole = f"{text} {_LEAP_YEAR}"
    else:
        return None
    return whole if date_readings(whole) else None
