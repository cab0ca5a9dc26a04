"""Any table, as people save it, with its columns read as numbers, dates or text."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recapture.arrays import Floats, Integers
from recapture.errors import InputError, unknown
from recapture.grammar import listed
from recapture.notices import Caution, Remedy, Setting, Words, caution, remedy
from recapture.options.reading import SheetOptions
from recapture.tables import limits
from recapture.tables.column import Column, Positions, as_index
from recapture.tables.conventions import Conventions, Unreadable, Value
from recapture.tables.grid import CellGrid, Source
from recapture.tables.layout import Recogniser, choose_sheet, find_outline
from recapture.tables.sources import read_grid
from recapture.tables.values import Broken, Cell, as_text, clock_part, date_part, is_missing, key_of


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns of cells. A name is matched whatever its case and punctuation.

    A cell that is blank, NA or the like is read as None, NaN or NaT.

    Attributes
    ----------
    grid
        Every cell of the file, for showing it.
    header_row, rows
        Where the header and each row of data are, as a spreadsheet numbers them.
    columns
        The cells under each name, in the grid's order.
    skipped
        The rows that hold something other than data, with what each holds.
    merged
        For a column, the rows that only repeat a merged cell above them.
    """

    grid: CellGrid
    header_row: int
    rows: "array[int] | tuple[int, ...]"
    columns: Mapping[str, Sequence[Cell]]
    options: SheetOptions
    skipped: Mapping[int, str] = field(default_factory=dict)
    merged: Mapping[str, Sequence[int]] = field(default_factory=dict)
    cautions: tuple[Caution, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def source(self) -> str:
        return self.grid.source

    @cached_property
    def row_numbers(self) -> Integers:
        return np.asarray(self.rows, dtype=np.int64)

    @property
    def notes(self) -> tuple[str, ...]:
        """Which sheet was chosen, what was left out below the header, and any total that is wrong."""
        notes = []
        if self.grid.other_sheets and self.options.sheet is None:
            others = listed(map(repr, self.grid.other_sheets))
            notes.append(caution("sheet_read", f"The sheet '{self.grid.sheet}' was read, and not {others}."))
        if below := [f"row {row} ({why})" for row, why in self.skipped.items() if row > self.header_row]:
            notes.append(caution("rows_skipped", f"Not read as data: {listed(below)}."))
        return (*notes, *self.cautions)

    def error(
        self,
        problem: Words,
        position: int | None = None,
        column: str | None = None,
        remedies: Iterable[Remedy] = (),
        kind: str = "bad_input",
    ) -> InputError:
        """An error that points at a cell; `position` counts the rows of data from 0."""
        row = None if position is None else self.rows[position]
        return InputError(problem, self.source, row, column, remedies, kind)

    def take(self, positions: Positions) -> Self:
        """The same sheet with only these rows, given as positions or as a mask."""
        kept = as_index(positions)
        columns = {name: Column.of(cells).take(kept) for name, cells in self.columns.items()}
        return replace(self, rows=_compact(self.row_numbers[kept]), columns=columns)

    def with_column(self, name: str, cells: Iterable[Cell]) -> Self:
        return replace(self, columns={**self.columns, name: Column.of(cells)})

    def with_cells(self, name: str, positions: Positions, value: Cell) -> Self:
        return self.with_column(self.named(name), self.column(name).put(positions, value))

    def matches(self, name: str) -> list[str]:
        return [column for column in self.columns if key_of(column) == key_of(name)]

    def named(self, name: str) -> str:
        """The file's spelling of a column that must be there."""
        if name in self.columns:
            return name
        found = [column for column in self.columns if column.casefold() == name.casefold()]
        if len(found := found or self.matches(name)) != 1:
            raise self.error(unknown("column", name, self.columns).problem, kind="unknown_column")
        return found[0]

    def find(self, role: str, *aliases: str) -> str | None:
        """The column that `--column` maps to `role`, or else the one called `role` or one of its aliases."""
        mapped = {key_of(ours): yours for ours, yours in self.options.column}
        if (yours := mapped.get(key_of(role))) is not None:
            return None if yours.casefold() in ("", "none") else self.named(yours)
        taken = {self.named(yours) for yours in mapped.values() if self.matches(yours)}
        for names in ([role], aliases):
            keys = set(map(key_of, names))
            found = [column for column in self.columns if key_of(column) in keys and column not in taken]
            if len(found) > 1:
                choices = [remedy(f"Use '{name}'", column=f"{role}={name}") for name in found]
                problem = f"{listed(map(repr, found))} could each be '{role}'."
                raise self.error(problem, remedies=choices, kind="ambiguous_column")
            if found:
                return found[0]
        return None

    def require(self, role: str, *aliases: str) -> str:
        """As `find`, for a column that must be there."""
        if (found := self.find(role, *aliases)) is None:
            raise self.lacks(role)
        return found

    def lacks(self, role: str) -> InputError:
        names = listed(map(repr, self.columns), 30)
        problem = f"No column is called '{role}'. The columns in row {self.header_row} are {names}. "
        problem += "Rename one, or say which it is with "
        remedies = []
        if self.options.header_row is None and self.header_row > 1:
            remedies.append(remedy("If that row is not the header, say which is", header_row=None))
        advice = problem + Setting("column", f"{role}=NAME") + "."
        return self.error(advice, remedies=remedies, kind="missing_column")

    def column(self, name: str) -> Column[Cell]:
        """A column's cells as they were saved."""
        return Column.of(self.columns[self.named(name)])

    def labels(self, name: str) -> Column[str | None]:
        """A column as text. Leading zeros are kept."""
        return self._sound(name).recoded(lambda cell: None if is_missing(cell) else as_text(cell))

    def text(self, name: str) -> list[str | None]:
        """As `labels`, in a list."""
        return list(self.labels(name))

    def numbers(self, name: str) -> Floats:
        return self._read(name, self._conventions.numbers).map(_or_nan, float)

    def counts(self, name: str) -> Floats:
        """As `numbers`, for whole numbers from 0 up."""
        name = self.named(name)
        values = self._read(name, self._conventions.counts).map(_or_nan, float)
        is_repeat = np.isin(self.row_numbers, self.merged[name]) if name in self.merged else False
        for wrong, problem in [
            (values < 0, "is below zero. Correct it, or leave the cell empty if the count is not known"),
            (values > limits.COUNT, f"is over the limit of {limits.COUNT:,}. Correct it"),
            (values > np.floor(values), "is not a whole number. Give the count, not an estimate or a share"),
            (is_repeat & (values > 0), "is in a cell merged with the row above. Give each row its own"),
        ]:
            for position in np.flatnonzero(wrong)[:1]:
                cell = as_text(self.columns[name][position])
                raise self.error(f"'{cell}' {problem}.", position, name, kind="not_a_count")
        return values

    def hours(self, name: str) -> Floats:
        """A column of durations, written as 12.5 or 12:30, in hours."""
        return self._read(name, self._conventions.hours).map(_or_nan, float)

    def clock(self, name: str) -> Floats:
        """The hours after midnight in a column of times, or of dates and times. NaN where there is none."""
        return self._read(name, self._conventions.clock, clock_part).map(_or_nan, float)

    def dates(self, name: str) -> list[date | None]:
        return list(self._read(name, self._conventions.dates, date_part))

    def days(self, name: str) -> NDArray[np.datetime64]:
        """As `dates`, in an array."""
        return self._read(name, self._conventions.dates, date_part).map(lambda day: day, "datetime64[D]")

    def moments(self, name: str) -> NDArray[np.datetime64]:
        """Dates with their clock times, to the second. A date with no time is at midnight."""
        days = self.days(name)
        seconds = np.round(np.nan_to_num(self.clock(name)) * 3600)
        return np.asarray(days + seconds.astype("timedelta64[s]"))

    def _sound(self, name: str) -> Column[Cell]:
        """A column in which no formula has failed."""
        name = self.named(name)
        column = self.column(name)
        for cell in column.values if self.grid.form == "workbook" else ():
            if isinstance(cell, Broken):
                problem = (
                    "This formula has no saved value. Open the workbook, recalculate it and save it again."
                    if cell.startswith("=")
                    else f"This cell holds the error {cell}. Correct it, or empty it if it is not known."
                )
                raise self.error(problem, column.first(cell), name, kind="broken_cell")
        return column

    def _read(
        self,
        name: str,
        read: Callable[[Sequence[Cell]], Mapping[Cell, Value]],
        part: Callable[[Cell], Cell] | None = None,
    ) -> Column[Value | None]:
        name = self.named(name)
        column = self._sound(name) if part is None else self._sound(name).recoded(part)
        try:
            values = read([cell for cell in column.values if not is_missing(cell)])
        except Unreadable as fault:
            position = column.first(fault.cell)
            raise self.error(fault.problem, position, name, fault.remedies, fault.kind) from None
        return column.recoded(values.get)

    @cached_property
    def _conventions(self) -> Conventions:
        return Conventions(self.grid, list(self.columns.values()), self.options)


def read_sheet(source: Source, options: SheetOptions | None = None, known: Recogniser | None = None) -> Sheet:
    """Read a CSV, TSV, Excel or WinBUGS file, or a DataFrame, leaving out titles, blank rows and totals.

    `known` says whether a name is one of the columns sought, which helps to find the header and the sheet.

    Examples
    --------
    >>> sheet = read_sheet("visits.xlsx")  # doctest: +SKIP
    >>> sheet.counts(sheet.require("caught", "catch"))  # doctest: +SKIP
    array([40., 50., 60.])
    """
    options = options or SheetOptions()
    mapped = {key_of(yours) for _, yours in options.column}

    def sought(name: str) -> bool:
        return key_of(name) in mapped or bool(known and known(name))

    grid = read_grid(source, options.sheet, lambda tops: choose_sheet(tops, sought, str(source)))
    outline = find_outline(grid, sought, options.header_row)
    header = grid.row(outline.header_row)
    if outline.skipped.get(outline.header_row + 1) == "units":
        header = _with_subheadings(header, grid.row(outline.header_row + 1))
    names = _distinct_names(header)
    body = outline.body - 1
    columns = {name: cells.take(body) for name, cells in zip(names, grid.columns, strict=False)}
    merged = {names[place]: rows for place, rows in grid.merged.items()}
    rows = _compact(outline.body)
    return Sheet(grid, outline.header_row, rows, columns, options, outline.skipped, merged, outline.cautions)


def _with_subheadings(header: list[Cell], below: list[Cell]) -> list[Cell]:
    """A heading may span columns that are told apart below it. The first still answers to the heading."""
    titles = list(header)
    first = None
    for place, (title, part) in enumerate(zip(header, below, strict=False)):
        if title is not None or part is None:
            first = place if part is not None else None
        elif first is not None:
            titles[first] = f"{as_text(header[first])} ({as_text(below[first])})"
            titles[place] = f"{as_text(header[first])} {as_text(part)}"
    return titles


def _distinct_names(header: Sequence[Cell]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for place, title in enumerate(header):
        name = " ".join(as_text(title).split()) or f"column {place + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _compact(numbers: Integers) -> "array[int]":
    """Yields plain integers, without an object for each of a million rows."""
    return array("q", numbers.astype(np.int64).tobytes())


def _or_nan(value: float | None) -> float:
    return np.nan if value is None else value
