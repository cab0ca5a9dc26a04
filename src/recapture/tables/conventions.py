"""Settling what a column's cells mean where they can be read in two ways, as 1,250 and 03/04/2024 can."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import TypeVar

from recapture.notices import Remedy, remedy
from recapture.options.reading import SpellingOptions
from recapture.tables.column import Column
from recapture.tables.grid import CellGrid
from recapture.tables.values import (
    Cell,
    as_text,
    clock_hours,
    date_readings,
    duration_hours,
    is_missing,
    is_serial,
    number_readings,
)

Value = TypeVar("Value")

_FROM_1900_TO_1904 = timedelta(days=1462)
_TYPED_DATE = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d")
_FEWEST_SWAPPED = 3
_EVIDENCE_PER_COLUMN = 5_000
_WANTED = {
    "date": "a date. Write it with its year, as in 2024-03-31",
    "number": "a number. Correct it, or leave the cell empty if it is not known",
    "time": "a time of day. Write it as in 14:30",
}


class Unreadable(Exception):
    """A cell with no reading, or with two. The sheet knows where it is."""

    def __init__(self, cell: Cell, kind: str, problem: str, remedies: Iterable[Remedy] = ()) -> None:
        self.cell = cell
        self.kind = kind
        self.problem = problem
        self.remedies = tuple(remedies)


class Conventions:
    """Reads the distinct cells of a column. Their neighbours, then the other columns, settle any doubt."""

    def __init__(self, grid: CellGrid, columns: Sequence[Sequence[Cell]], options: SpellingOptions) -> None:
        self._grid = grid
        self._columns = columns
        self._options = options
        self._shared: dict[object, set[str]] = {}

    def numbers(self, cells: Sequence[Cell], whole: bool = False) -> dict[Cell, float]:
        def settle(cell: Cell, readings: dict[str, float], marks: set[str]) -> float:
            if len(marks) == 1 or len(marks := self._of_whole_table(number_readings)) == 1:
                return readings[next(iter(marks))]
            if whole and ("," in str(cell) or self._grid.separator == ";"):
                return max(readings.values(), key=abs)
            if not whole and "." in str(cell) and self._grid.separator != ";":
                return readings["point"]
            choices = [remedy(f"Read it as {value:g}", decimal=mark) for mark, value in readings.items()]
            raise Unreadable(cell, "ambiguous_number", f"'{cell}' can be read in two ways.", choices)

        return _read(cells, number_readings, self._options.decimal, settle, "number")

    def counts(self, cells: Sequence[Cell]) -> dict[Cell, float]:
        return self.numbers(cells, whole=True)

    def hours(self, cells: Sequence[Cell]) -> dict[Cell, float]:
        durations = {cell: hours for cell in cells if (hours := duration_hours(cell)) is not None}
        return durations | self.numbers([cell for cell in cells if cell not in durations])

    def clock(self, cells: Sequence[Cell]) -> dict[Cell, float]:
        times = {}
        for cell in cells:
            if (hours := clock_hours(cell)) is None:
                raise Unreadable(cell, "not_a_time", f"'{as_text(cell)}' is not {_WANTED['time']}.")
            times[cell] = hours
        return times

    def dates(self, cells: Sequence[Cell]) -> dict[Cell, date]:
        def settle(cell: Cell, readings: dict[str, date], orders: set[str]) -> date:
            if "-" not in str(cell) and orders != {"ymd"}:
                orders = orders - {"ymd"}
            if len({readings[order] for order in orders}) > 1:
                orders = orders & self._of_whole_table(date_readings) or orders
            if "dmy" in orders and re.match(r"\d+\.", str(cell)):
                return readings["dmy"]
            if len(days := {readings[order] for order in orders}) == 1:
                return days.pop()
            choices = [remedy(f"Read it as {readings[o]:%d %B %Y}", date_order=o) for o in sorted(orders)]
            raise Unreadable(cell, "ambiguous_date", f"'{cell}' could be more than one date.", choices)

        days = _read(cells, date_readings, self._options.date_order, settle, "date")
        if swapped := _swapped_by_spreadsheet(days):
            if not self._options.date_order:
                raise _swapped(days, swapped)
            days |= swapped
        if self._grid.counts_from_1904:
            days |= {cell: day + _FROM_1900_TO_1904 for cell, day in days.items() if is_serial(cell)}
        return days

    def _of_whole_table(self, read: Callable[[Cell], Mapping[str, object]]) -> set[str]:
        """The conventions under which every column of this kind can be read."""
        if read not in self._shared:
            samples = (Column.of(cells).values[:_EVIDENCE_PER_COLUMN] for cells in self._columns)
            filled = ([cell for cell in cells if not is_missing(cell)] for cells in samples)
            uniform = (cells for cells in filled if all(map(read, cells)))
            self._shared[read] = _common(read(cell) for cells in uniform for cell in cells)
        return self._shared[read]


def _read(
    cells: Sequence[Cell],
    read: Callable[[Cell], dict[str, Value]],
    stated: str | None,
    settle: Callable[[Cell, dict[str, Value], set[str]], Value],
    what: str,
) -> dict[Cell, Value]:
    """`settle` picks among a cell's readings, given the conventions that fit the whole column."""
    readings = {cell: read(cell) for cell in cells}
    if stated:
        readings = {cell: {stated: r[stated]} if stated in r else {} for cell, r in readings.items()}
    common = _common(readings.values())
    values = {}
    for cell, found in readings.items():
        if not found:
            how = f"Read as '{stated}', " if stated and read(cell) else ""
            raise Unreadable(cell, f"not_a_{what}", f"{how}'{as_text(cell)}' is not {_WANTED[what]}.")
        if len(set(found.values())) == 1:
            values[cell] = next(iter(found.values()))
        else:
            values[cell] = settle(cell, found, common or set(found))
    return values


def _swapped_by_spreadsheet(days: Mapping[Cell, date]) -> dict[Cell, date]:
    """The true dates, where a spreadsheet misread 04/03, and left 25/03 as text since it could not."""
    typed = [day for cell, day in days.items() if _TYPED_DATE.match(as_text(cell))]
    taken = {cell: day for cell, day in days.items() if not _TYPED_DATE.match(as_text(cell))}
    if min(len(typed), len(taken)) < _FEWEST_SWAPPED:
        return {}
    if any(day.day <= 12 for day in typed) or any(day.day > 12 for day in taken.values()):
        return {}
    swapped = {cell: date(day.year, day.day, day.month) for cell, day in taken.items()}
    months = {(day.year, day.month) for day in typed}

    def strays(dates: Iterable[date]) -> int:
        return len({(day.year, day.month) for day in dates} - months)

    return swapped if strays(swapped.values()) < strays(taken.values()) else {}


def _swapped(days: Mapping[Cell, date], swapped: Mapping[Cell, date]) -> Unreadable:
    cell = next(cell for cell in swapped if swapped[cell] != days[cell])
    typed = next(cell for cell in days if cell not in swapped)
    order = "dmy" if "dmy" in date_readings(typed) else "mdy"
    problem = (
        f"A spreadsheet seems to have swapped day and month wherever it could: '{typed}' is text, but this "
        f"cell became {days[cell]:%d %B %Y}."
    )
    return Unreadable(
        cell, "ambiguous_date", problem, [remedy(f"Read it as {swapped[cell]:%d %B %Y}", date_order=order)]
    )


def _common(readings: Iterable[Mapping[str, object]]) -> set[str]:
    kinds = {frozenset(found) for found in readings if found}
    return set(frozenset.intersection(*kinds)) if kinds else set()
