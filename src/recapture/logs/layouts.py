"""A log as it was laid out, put into one row for each record, with its dates whole."""

import re
from datetime import date, timedelta
from itertools import groupby

from recapture.errors import InputError
from recapture.logs.columns import shape_in
from recapture.logs.inquiry import Inquiry
from recapture.notices import Place, Setting, remedy
from recapture.tables.blocks import stacked
from recapture.tables.questions import Question, Unanswered
from recapture.tables.sheet import Sheet
from recapture.tables.values import Cell, date_readings, key_of
from recapture.tables.years import (
    NO_YEAR,
    WHICH_WINTER,
    lacks_years,
    seasons_of_rows,
    start_before_new_year,
    with_years,
    years_in,
)

_DAY_OF_YEAR = r"(julian|ordinal)(day|date)?|jday|jdate|doy|yday|dayof(the)?year"
_YEARS_OFFERED = 4


def tidied(log: str, sheet: Sheet, inquiry: Inquiry) -> Sheet:
    if log == "length_at_date":
        return sheet
    sheet = stacked(sheet)
    of_year = [name for name in sheet.columns if re.fullmatch(_DAY_OF_YEAR, key_of(name))]
    named = [name for name in sheet.columns if "date" in key_of(name) and name not in of_year]
    if not named and sheet.matches("year"):
        sheet = _with_date_from_parts(sheet, of_year)
    yearless = [name for name in named or sheet.matches("day") if lacks_years(sheet, name)]
    if yearless and not _has_dates(sheet):
        for name in yearless:
            sheet = _with_years(sheet, name, inquiry)
    return sheet


def _has_dates(sheet: Sheet) -> bool:
    return any(shape_in(sheet, name) == "dates" for name in sheet.columns)


def _with_years(sheet: Sheet, name: str, inquiry: Inquiry) -> Sheet:
    seasons = seasons_of_rows(sheet)
    stated = inquiry.stated("year") or ""
    own = years_in(seasons[0] or "")
    # The answer is for every log, but one may name another season of its own.
    if len(set(seasons)) == 1 and (years := years_in(stated)) and (not own or own[0] in years):
        seasons = [stated] * len(sheet)
    try:
        sheet = with_years(sheet, name, seasons)
    except InputError as error:
        if error.notice.kind not in (NO_YEAR, WHICH_WINTER):
            raise
        raise _which_year(error, len(set(seasons)) == 1) from None
    first = min(cell for cell in sheet.column(name).values if type(cell) is date)
    statement = f"These dates have no year. They are taken to start on {first}."
    inquiry.decide("year", statement, Place(sheet.source, column=name))
    return sheet


def _which_year(error: InputError, is_one_season: bool) -> Unanswered:
    this_year = date.today().year
    years = range(this_year, this_year - _YEARS_OFFERED, -1)
    seasons = [f"{year - 1}-{year}" if error.notice.kind == WHICH_WINTER else str(year) for year in years]
    problem = error.notice.problem
    if is_one_season:
        answers = [remedy(f"They are of {season}", answer=f"year={season}") for season in seasons]
        problem += " Give any year as " + Setting("answer", "year=2019") + ", or a winter as 2018-2019."
    else:
        answers = [remedy("Give every row its year, or its winter as 2018-2019")]
    return Unanswered([Question(NO_YEAR, problem, error.notice.place, tuple(answers))])


def _with_date_from_parts(sheet: Sheet, of_year: list[str]) -> Sheet:
    """A column of years completes a month and a day, or a day of the year."""
    name = sheet.matches("year")[0]
    dates: list[Cell]
    if sheet.matches("month") and sheet.matches("day"):
        parts = zip(*(sheet.labels(sheet.matches(part)[0]) for part in ("year", "month", "day")), strict=True)
        dates = [f"{year}-{month}-{day}" if day else None for year, month, day in parts]
    elif of_year and not _has_dates(sheet):
        dates = list(map(_day_of_year, sheet.labels(name), sheet.labels(of_year[0])))
    else:
        return sheet
    days = [found["ymd"] for cell in dict.fromkeys(dates) if "ymd" in (found := date_readings(cell))]
    for year, own in groupby(days, lambda day: day.year):
        if start_before_new_year(list(own)):
            problem = f"The days of {year} run on from December to January. Give each its calendar year."
            raise sheet.error(problem, column=name, kind=NO_YEAR)
    return sheet.with_column("date", dates)


def _day_of_year(year: str | None, day: str | None) -> Cell:
    """What is no such day is left as text, to be asked about."""
    if not day:
        return None
    if year and re.fullmatch(r"(19|20)\d\d", year) and re.fullmatch(r"\d{1,3}", day):
        found = date(int(year), 1, 1) + timedelta(int(day) - 1)
        if found.year == int(year):
            return found
    return f"day {day} of {year or 'no year'}"
