"""What one cell can mean. A spelling may have several readings; its column settles which holds."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real

import pandas as pd
from dateutil import parser

# A date that has a clock time is a datetime. A time of day or a duration is text, as in '26:30:00'.
Cell = str | float | date | None

MISSING = frozenset(
    {"", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan"}
    | {"nat", "null", "missing", "nd", "n.d.", "no data", "not fished", "not sampled"}
)

LABEL = re.compile(r"^(week|wk|w|day|stratum|period)\.? ?(?=\d+$)", re.IGNORECASE)  # the word in 'Week 9'

_GROUPING = " '\N{RIGHT SINGLE QUOTATION MARK}"
_NUMBERS = {
    name: re.compile(
        rf"([+-]?)([1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}](\d*))?(e[+-]?\d+)? ?(%?)",
        re.IGNORECASE,
    )
    for name, mark, other in [("point", ".", ","), ("comma", ",", ".")]
}
_TIME = r"(?:(?:t|,? )\d{1,2}:\d\d[\d:.]* ?(?:[ap]m)? ?(?:z|utc|[+-]\d\d:?\d*)?)?"
_THREE_NUMBERS = re.compile(rf"(\d{{1,4}})([-/.]) ?(\d{{1,2}})\2 ?(\d{{1,4}})\.?{_TIME}", re.IGNORECASE)
_NAMED_MONTH = re.compile(r"(?<![a-z])(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", re.IGNORECASE)
_ISO_WEEK = re.compile(r"(\d{4})-?W(\d\d)", re.IGNORECASE)
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")
_DURATION = re.compile(r"(\d{1,4}) ?[:h] ?([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?", re.IGNORECASE)
_CLOCK = re.compile(
    r"(\d\d?)(?:[:h]?([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)? ?(?:([ap])\.?m\.?)? ?(?:z|utc|[+-]\d\d:?\d*)?",
    re.IGNORECASE,
)
HOURS_AND_MINUTES = re.compile(
    r"(\d{1,4}(?:\.\d+)?) ?h(?:rs?|ours?)?(?: ?(\d\d?) ?m(?:ins?)?)?", re.IGNORECASE
)
_BEFORE_CLOCK = re.compile(r"(?<=\d)(?:[Tt]|,? +)(?=\d\d?:\d\d)")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_YEARS = range(1800, 2200)
_YEARS_AHEAD = 10  # A year of two digits is in the past, or no further ahead than this.


class Broken(str):
    """A workbook's cell that has no value: an error such as '#REF!', or a formula never worked out."""


def as_cell(value: object) -> Cell:
    """Any value from a file or a DataFrame, as one of the few kinds that a cell holds."""
    if isinstance(value, str):
        # NFKC makes no-break spaces and full-width digits plain.
        return unicodedata.normalize("NFKC", value).strip() or None
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float | Real | Decimal) and not isinstance(value, bool):
        if isinstance(value, int) and abs(value) > 2**53:  # A float would lose the last digits of a long tag.
            return str(value)
        return None if value != value else float(value)
    if isinstance(value, pd.Period):
        value = value.start_time
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else datetime.combine(value.date(), value.time())
    if isinstance(value, timedelta) and value >= timedelta():
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value if isinstance(value, date) else str(value)


def is_missing(cell: Cell) -> bool:
    return cell is None or (type(cell) is str and cell.casefold() in MISSING)


def is_value(cell: Cell) -> bool:
    """Whether a cell is a number, a date, a time or a formula, rather than words or nothing."""
    if type(cell) is str:
        return bool(number_readings(cell) or date_readings(cell) or _DURATION.fullmatch(cell))
    return cell is not None


def is_words(cell: Cell) -> bool:
    return not is_missing(cell) and not is_value(cell)


def as_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return str(int(cell) if cell.is_integer() and abs(cell) < 1e16 else cell)
    return "" if cell is None else str(cell)


def key_of(name: str) -> str:
    """A column's name without case, punctuation or a unit in brackets: 'Flow (cfs)' is 'flow'."""
    return re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]|[\W_]", "", name.casefold())


def number_readings(cell: Cell) -> dict[str, float]:
    """The cell's value under each decimal mark, 'point' or 'comma', that can read it."""
    if isinstance(cell, float):
        return dict.fromkeys(_NUMBERS, cell) if math.isfinite(cell) else {}
    if not isinstance(cell, str):
        return {}
    if cell.isdecimal() and len(cell) < 300:
        return dict.fromkeys(_NUMBERS, float(cell))
    readings = {}
    for mark, pattern in _NUMBERS.items():
        if found := pattern.fullmatch(cell.replace("\N{MINUS SIGN}", "-")):
            sign, whole, fraction, exponent, percent = found.groups("")
            value = float(f"{sign}{''.join(filter(str.isdecimal, whole))}.{fraction or 0}{exponent}")
            if math.isfinite(value):
                readings[mark] = value / 100 if percent else value
    return readings


def date_readings(cell: Cell) -> dict[str, date]:
    """The cell's date under each order, 'dmy', 'mdy' or 'ymd', that can read it. Times are dropped."""
    if isinstance(cell, str) and (found := _THREE_NUMBERS.fullmatch(cell)):
        parts = found.group(1, 3, 4)
        if len(parts[0]) < 4:
            dates = {order: _from_parts(parts, order) for order in ("dmy", "mdy", "ymd")}
            return {order: day for order, day in dates.items() if day}
        day = _from_parts(parts, "ymd")
    elif isinstance(cell, date):
        day = cell.date() if isinstance(cell, datetime) else cell
    else:
        day = _spelled_out(as_text(cell))
    return dict.fromkeys(("dmy", "mdy", "ymd"), day) if day and day.year in _YEARS else {}


def is_serial(cell: Cell) -> bool:
    """Whether a cell could be a spreadsheet's count of days, for a date from 1954 to 2091."""
    return bool(_SERIAL.fullmatch(as_text(cell)))


def date_part(cell: Cell) -> Cell:
    """A date without its clock time. A million moments fall on few days, which are then quick to read."""
    if type(cell) is str:
        return _BEFORE_CLOCK.split(cell, 1)[0] if _ends_with_clock(cell) else cell
    return cell.date() if isinstance(cell, datetime) else cell


def clock_part(cell: Cell) -> Cell:
    """The clock time of a date that has one. Any other cell is left as it is."""
    if type(cell) is str:
        return _BEFORE_CLOCK.split(cell, 1)[-1] if _ends_with_clock(cell) else cell
    return f"{cell:%H:%M:%S}" if isinstance(cell, datetime) else cell


def _ends_with_clock(text: str) -> bool:
    """In 'Mon Mar 4 08:30:00 2024' the year comes last."""
    return text[-5:-4] != " " or not text[-4:].isdecimal()


def duration_hours(cell: Cell) -> float | None:
    """The hours in '12:30', '26:30:00' or '12 h 30 min'."""
    if worded := HOURS_AND_MINUTES.fullmatch(as_text(cell)):
        return float(worded[1]) + float(worded[2] or 0) / 60
    if not (found := _DURATION.fullmatch(as_text(cell))):
        return None
    hours, minutes, seconds = map(float, found.groups("0"))
    return hours + minutes / 60 + seconds / 3600


def clock_hours(cell: Cell) -> float | None:
    """Hours after midnight in '8:30', '2:15 PM', '0830' or a share of a day; NaN for a date with no time."""
    text = as_text(cell)
    if re.fullmatch(r"0(\.\d+)?", text) or (is_serial(cell) and "." in text):
        return round(float(text) % 1 * 86_400) / 3600
    if not (found := _CLOCK.fullmatch(text)) or not (found[2] or found[4]):
        return math.nan if date_readings(cell) else None
    hours, minutes, seconds = map(float, found.groups("0")[:3])
    if found[4] and hours <= 12:
        hours = hours % 12 + (12 if found[4].lower() == "p" else 0)
    hours += minutes / 60 + seconds / 3600
    return hours if hours <= 24 else None


def _full_year(two_digits: int) -> int:
    latest = date.today().year + _YEARS_AHEAD
    return latest - (latest - two_digits) % 100


class _Spellings(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if year >= 100 or century_specified else _full_year(year)


def _from_parts(parts: tuple[str, ...], order: str) -> date | None:
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    with suppress(ValueError):
        if len(year) in (2, 4):
            full = int(year) if len(year) == 4 else _full_year(int(year))
            return date(full, int(month), int(day)) if full in _YEARS else None
    return None


def _spelled_out(text: str) -> date | None:
    with suppress(ValueError, ArithmeticError):
        if found := _ISO_WEEK.fullmatch(text):
            return date.fromisocalendar(int(found[1]), int(found[2]), 1)
        if re.fullmatch(r"(19|20)\d{6}", text):
            return date.fromisoformat(text)
        if is_serial(text):
            return _SPREADSHEET_EPOCH + timedelta(int(float(text)))
        if len(text) < 50 and _NAMED_MONTH.search(text):
            # Two defaults agree only where the text gives the year, the month and the day.
            defaults = datetime(2000, 1, 1), datetime(2004, 3, 2)
            first, second = (parser.parse(text, _Spellings(), default=day, ignoretz=True) for day in defaults)
            return first.date() if first == second else None
    return None
