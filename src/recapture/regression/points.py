"""Two columns of any table, as the x and y of a regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import numpy as np

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.grammar import listed
from recapture.notices import Setting
from recapture.options.regression import SplineOptions
from recapture.tables.grid import Source
from recapture.tables.sheet import Sheet, read_sheet
from recapture.tables.values import (
    as_text,
    clock_hours,
    clock_part,
    date_part,
    date_readings,
    is_missing,
    key_of,
    number_readings,
)

MOST_POINTS, FEWEST_POINTS = 20_000, 4
# What loggers and databases write for no reading.
_CODES = (-99, -99.9, -999, -999.9, -9999, -99999, -999999, 9999, 99999, 999999)
_SECONDS = 86_400


@dataclass(frozen=True, eq=False)
class Points:
    """Where `dated`, x counts days as `date.toordinal` does, with any time of day as a fraction.

    `blanks` are the values of x that have no y.
    """

    x: Floats
    y: Floats
    blanks: Floats
    x_name: str
    y_name: str
    dated: bool
    source: str
    notes: tuple[str, ...]

    def position(self, value: object) -> float:
        """A value of x as a user writes it."""
        text = str(value)
        if self.dated and len(days := set(date_readings(date_part(text)).values())) == 1:
            hours = clock_hours(clock_part(text)) if ":" in text else 0
            return days.pop().toordinal() + (hours or 0) / 24
        if not self.dated and "point" in (numbers := number_readings(text)):
            return numbers["point"]
        wanted = "a date, as in 2024-03-31" if self.dated else "a number"
        raise InputError(f"Cannot predict at '{text}': {self.x_name} must be {wanted}.")

    @property
    def timed(self) -> bool:
        """Whether the dates have times of day."""
        return self.dated and bool((np.r_[self.x, self.blanks] % 1).any())

    def shown(self, x: Floats) -> Sequence[date | float]:
        if self.timed:
            return [datetime.min + timedelta(seconds=round((day - 1) * _SECONDS)) for day in x]
        return [date.fromordinal(round(day)) for day in x] if self.dated else [float(value) for value in x]


def read_points(source: Source, options: SplineOptions) -> Points:
    """Read the columns that the options name, or those called x and y, or the only two."""
    named = tuple((role, name) for role, name in (("x", options.x), ("y", options.y)) if name)
    sheet = read_sheet(
        source, replace(options, column=options.column + named), lambda n: key_of(n) in ("x", "y")
    )
    found = [sheet.find("x"), sheet.find("y")]
    filled = [name for name, cells in sheet.columns.items() if not all(map(is_missing, cells))]
    columns = filled if len(filled) == 2 else list(sheet.columns)
    spare = [name for name in columns if name not in found]
    if None in found and len(spare) != found.count(None):
        request = "Say which columns to use with " + Setting("x") + " and " + Setting("y")
        raise InputError(request + f". There are {listed(map(repr, sheet.columns), 30)}.", sheet.source)
    spare.sort(key=lambda name: not _holds_dates(sheet, name))  # Only x can be a date.
    x_name, y_name = (name or spare.pop(0) for name in found)
    if x_name == y_name:
        raise sheet.error(f"x and y are both '{x_name}'. Choose two columns.")
    if len(sheet) > MOST_POINTS:
        raise sheet.error(f"There are {len(sheet):,} rows, and the limit is {MOST_POINTS:,}.")

    if dated := _holds_dates(sheet, x_name):
        days = (sheet.moments(x_name) - np.datetime64(date.min)) / np.timedelta64(1, "D")
        x = 1 + days.astype(float)
    else:
        x = _readings(sheet, x_name)
    y = _readings(sheet, y_name)
    placed, both = ~np.isnan(x), ~np.isnan(x) & ~np.isnan(y)
    if both.sum() < FEWEST_POINTS:
        raise sheet.error(
            f"Only {both.sum()} rows have both {x_name} and {y_name}. A curve needs {FEWEST_POINTS}."
        )
    for name, values in ((x_name, x[both]), (y_name, y[both])):
        if not 1e-100 < np.ptp(values) < 1e100:
            problem = "is the same in every row" if np.ptp(values) == 0 else "needs rescaling"
            raise sheet.error(f"This column {problem}, so no curve can be fitted.", column=name)
    lost = [f"row {sheet.rows[position]}" for position in np.flatnonzero(~placed & ~np.isnan(y))]
    notes = sheet.notes + (f"Left out for having no {x_name}: {listed(lost)}.",) * bool(lost)
    return Points(x[both], y[both], np.unique(x[placed & ~both]), x_name, y_name, dated, sheet.source, notes)


def _holds_dates(sheet: Sheet, name: str) -> bool:
    """A number is a date only if all are written as 20240331."""
    cells = [cell for cell in sheet.column(name).values if not is_missing(cell)]
    if cells and number_readings(cells[0]):
        return all(
            len(as_text(cell)) == 8 and as_text(cell).isdecimal() and date_readings(cell) for cell in cells
        )
    return bool(cells and date_readings(cells[0]))


def _readings(sheet: Sheet, name: str) -> Floats:
    """A code for no reading is known by lying further from the other values than they are wide."""
    values = sheet.numbers(name)
    is_code = np.isin(values, _CODES)
    others = values[~is_code & ~np.isnan(values)]
    if len(others) >= FEWEST_POINTS:
        width = np.ptp(others)
        is_far = (values < others.min() - width) | (values > others.max() + width)
        if (wrong := is_code & is_far).any():
            position = int(wrong.argmax())
            problem = (
                f"{values[position]:g} is far from all else in this column, and looks like a code for no "
                "reading. Leave such cells empty."
            )
            raise sheet.error(problem, position, name, kind="missing_code")
    return values
