"""The column that names the strata: whole numbers, dates or months."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

from recapture.errors import InputError
from recapture.notices import remedy
from recapture.season.data.axis import Stratum
from recapture.season.table.names import DATES, ENDS, FIRST_DAYS, STRATA
from recapture.tables.sheet import Sheet
from recapture.tables.values import LABEL, Cell, as_text, date_readings, is_missing, key_of, number_readings
from recapture.tables.years import NO_YEAR, WHICH_WINTER, lacks_years, seasons_of_rows, with_years

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_YEAR_AND_MONTH = re.compile(r"((?:19|20)\d\d)[-/](0[1-9]|1[0-2])")
_MONTH_AND_YEAR = re.compile(r"([a-z]{3,9})\.?[-, ]+((?:19|20)\d\d)", re.IGNORECASE)
_MONTH_AND_SHORT_YEAR = re.compile(r"([a-z]{3,9})[-' ]+(\d\d)", re.IGNORECASE)


def month_number(cell: Cell) -> int | None:
    """9 for 'Sep', 'Sept.' or 'September'."""
    text = as_text(cell).casefold().rstrip(".")
    return next((n for n, month in enumerate(_MONTHS, 1) if len(text) > 2 and month.startswith(text)), None)


def _plain(cell: Cell, are_months: bool) -> Cell:
    """'Week 9' and 'Sep' as numbers, and '2024-03' or 'March 2024' as the month's first day."""
    if not isinstance(cell, str):
        return cell
    if found := _YEAR_AND_MONTH.fullmatch(cell):
        return date(int(found[1]), int(found[2]), 1)
    if (found := _MONTH_AND_YEAR.fullmatch(cell)) and (month := month_number(found[1])):
        return date(int(found[2]), month, 1)
    # Anywhere else, 'Nov-23' could be a day.
    if are_months and (found := _MONTH_AND_SHORT_YEAR.fullmatch(cell)) and (month := month_number(found[1])):
        return date_readings(f"1/{month}/{found[2]}")["dmy"]
    return str(month_number(cell) or LABEL.sub("", cell))


def with_whole_dates(sheet: Sheet) -> Sheet:
    """Where only dates with no year name the strata, the year is that of a column, a title or the file."""
    dated = [name for name in sheet.columns if key_of(name) in (*DATES, *FIRST_DAYS, *ENDS)]
    yearless = [name for name in dated if lacks_years(sheet, name)]
    stated = [sheet.matches(yours) for ours, yours in sheet.options.column if key_of(ours) == "stratum"]
    strata = (
        stated[0] if stated else [name for name in sheet.columns if key_of(name) in (*STRATA, *FIRST_DAYS)]
    )
    if not strata or not set(strata) <= set(yearless):
        return sheet
    seasons = seasons_of_rows(sheet)
    try:
        for name in yearless:
            sheet = with_years(sheet, name, seasons)
    except InputError as error:
        if error.notice.kind not in (NO_YEAR, WHICH_WINTER):
            raise
        advice = remedy("Put the year in the file's name or in a column 'year', as 2024 or 2023-24")
        raise InputError(error.problem, error.source, error.row, error.column, [advice], NO_YEAR) from None
    return sheet


def read_labels(sheet: Sheet, name: str) -> list[Stratum]:
    """A column of whole numbers or of dates."""
    plain = {cell: _plain(cell, key_of(name) == "month") for cell in dict.fromkeys(sheet.columns[name])}
    cells = tuple(plain[cell] for cell in sheet.columns[name])
    distinct = list(dict.fromkeys(cells))
    for cell in distinct:
        if is_missing(cell):
            problem = "This row has no stratum. Give its number or date, or write 'Total' if it holds totals."
            raise sheet.error(problem, cells.index(cell), name)
        if re.fullmatch(r"(19|20)\d\d[0-5]\d", as_text(cell)):
            problem = (
                f"'{as_text(cell)}' looks like a year and a week. Give the week alone, or its first day."
            )
            raise sheet.error(problem, cells.index(cell), name)
    sheet = sheet.with_column(name, cells)
    dates = {cell for cell in distinct if date_readings(cell)}
    if 2 * sum(cell in dates for cell in cells) > len(cells):
        return [day for day in sheet.dates(name) if day]
    for cell in distinct:
        if not any(value.is_integer() for value in number_readings(cell).values()):
            problem = (
                f"'{as_text(cell)}' is not a stratum. Use only whole numbers, or only dates with a year."
            )
            raise sheet.error(problem, cells.index(cell), name)
    return [int(number) for number in sheet.counts(name)]


def row_numbers(sheet: Sheet, seasons: Sequence[Sequence[int]]) -> list[Stratum]:
    """Where no column names the strata, a row of empty cells still stands for one."""
    below = enumerate(sheet.grid.rows[sheet.header_row :], sheet.header_row + 1)
    rows = [number for number, cells in below if len(cells) > 1 and number not in sheet.skipped]
    before = dict.fromkeys(range(len(sheet)), 0)
    if len(seasons) > 1:
        before = {row: bisect_left(rows, sheet.rows[own[0]]) for own in seasons for row in own}
    return [bisect_left(rows, number) + 1 - before[row] for row, number in enumerate(sheet.rows)]


def ordinals(labels: Sequence[Stratum]) -> list[int]:
    """Strata as numbers that can be subtracted."""
    return [label.toordinal() if isinstance(label, date) else label for label in labels]
