"""Finding the table among the cells: its header, its rows of data, and the rows that are neither."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from recapture.arrays import Integers
from recapture.errors import InputError
from recapture.grammar import listed
from recapture.notices import Caution, Setting, remedy
from recapture.tables import limits
from recapture.tables.grid import CellGrid
from recapture.tables.totals import total_rows, wrong_totals
from recapture.tables.values import LABEL, Cell, as_text, is_missing, is_value, is_words

Recogniser = Callable[[str], object]


@dataclass(frozen=True)
class Placement:
    """Where the table lies. Rows are known by their number in a spreadsheet."""

    header_row: int
    body: Integers
    skipped: dict[int, str]
    cautions: tuple[Caution, ...]


def choose_sheet(tops: Mapping[str, list[list[Cell]]], known: Recogniser, source: str) -> str:
    """The one sheet that has the columns sought or, failing that, the one that holds a table."""

    def promise(rows: list[list[Cell]]) -> int:
        if not (number := _header_among(rows, known)):
            return 0
        names = _names(rows[number - 1])
        if not any(map(_filled, rows[number:])):
            return 1
        if sum(bool(known(name)) for name in names) > 1:
            return 4
        return 3 if any(len(_filled(row)) > 1 and any(map(is_value, row)) for row in rows[number:]) else 2

    promises = {name: promise(rows) for name, rows in tops.items()}
    best = max(promises.values())
    found = [name for name in tops if promises[name] == best]
    if len(found) > 1 and best > 1:
        problem = f"The workbook has the sheets {listed(map(repr, found), 30)}."
        raise InputError(problem, source, remedies=[remedy("Choose one", sheet=None)], kind="choose_sheet")
    return found[0]


def find_outline(grid: CellGrid, known: Recogniser, header_row: int | None = None) -> Placement:
    # In WinBUGS data, a row of NA keeps the place of a stratum.
    filled = _filled_rows(grid, (lambda cell: cell is None) if grid.form == "winbugs" else is_missing)
    if not len(filled) and not (grid.form == "frame" and grid.columns):
        raise InputError("There is nothing in it. Check that it was saved.", grid.source, kind="empty")
    start = _find_header(grid, filled, known) if header_row is None else _check_header(grid, header_row)
    body = filled[filled > start]
    skipped = dict.fromkeys(filled[filled < start].tolist(), "above the header")
    rules: dict[str, Callable[[], list[int]]] = {
        "the header again": lambda: _repeats(grid, start, body),
        "a remark": lambda: _remarks(grid, start, body),
        "units": lambda: _units(grid, body),
        "totals": lambda: total_rows(grid, body),
    }
    for what, rule in rules.items():
        if len(body) and (found := rule()):
            skipped |= dict.fromkeys(found, what)
            body = body[~np.isin(body, found)]
    if not len(body):
        raise InputError("There are no rows of data below the header.", grid.source, start, kind="empty")
    _check_lengths(grid, start, body)
    totals = [row for row, what in skipped.items() if what == "totals"]
    return Placement(start, body, dict(sorted(skipped.items())), wrong_totals(grid, start, body, totals))


def _filled(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in row if cell is not None]


def _filled_rows(grid: CellGrid, is_blank: Callable[[Cell], bool]) -> Integers:
    blank = np.arange(len(grid))
    # Columns with few values are quick to judge, and leave few rows for the others.
    for column in sorted(grid.columns, key=lambda column: len(column.values)):
        cells = column if len(blank) == len(grid) else column.take(blank)
        blank = blank[cells.where(is_blank)]
    return np.delete(np.arange(1, len(grid) + 1), blank)


def _names(row: Sequence[Cell]) -> set[str]:
    """The words of a row that could name columns. In 'Date: | 12 Jan', the label names only its neighbour."""
    words = {as_text(cell) for cell in row if is_words(cell)}
    labels = {word for word in words if word.endswith(":")}
    return words if len(labels) == len(_filled(row)) else words - labels


def _header_among(rows: Sequence[Sequence[Cell]], known: Recogniser) -> int:
    """The number of the row most like a header, or 0 if all are empty."""
    widths = {number: len(_filled(row)) for number, row in enumerate(rows, 1) if _filled(row)}
    usual = median(list(widths.values())[len(widths) // 2 :] or [0])

    def likeness(number: int) -> tuple[bool, int, int]:
        names = _names(rows[number - 1])
        spans_the_table = bool(names) and 2 * widths[number] > usual
        return spans_the_table, len(names) + sum(bool(known(name)) for name in names), widths[number]

    return max(widths, key=likeness, default=0)


def _find_header(grid: CellGrid, filled: Integers, known: Recogniser) -> int:
    if grid.form == "frame":
        return 1
    numbers = filled[: limits.HEADER_WITHIN].tolist()
    start: int = numbers[_header_among([grid.row(number) for number in numbers], known) - 1]
    if not any(map(is_words, grid.row(start))):
        problem = "The columns have no names. Add a first row that names them."
        raise InputError(problem, grid.source, start, kind="no_header")
    return start


def _check_header(grid: CellGrid, number: int) -> int:
    if not (1 <= number <= len(grid) and _filled(grid.row(number))):
        problem = Setting("header_row") + f" names row {number}, which is empty. Rows are numbered from 1."
        raise InputError(problem, grid.source, kind="no_header")
    return number


def _repeats(grid: CellGrid, start: int, body: Integers) -> list[int]:
    is_alike = np.logical_and.reduce([column.codes == column.codes[start - 1] for column in grid.columns])
    return list(body[is_alike[body - 1]].tolist())


def _remarks(grid: CellGrid, start: int, body: Integers) -> list[int]:
    """Comments, and lone remarks below the last row of data."""
    is_comment = grid.columns[0].where(lambda cell: type(cell) is str and cell.startswith("# "))
    found = list(body[is_comment[body - 1]].tolist())
    if len(_filled(grid.row(start))) > 1:
        for number in map(int, body[::-1]):
            cells = _filled(grid.row(number))
            # 'Week 15' with nothing beside it is a stratum that was not fished.
            if len(cells) > 1 or not is_words(cells[0]) or LABEL.match(str(cells[0])):
                break
            found.append(number)
    return found


def _units(grid: CellGrid, body: Integers) -> list[int]:
    """A first row with no value in it, and with words where the next row has values."""
    if len(body) < 2:
        return []
    first, second = grid.row(body[0]), grid.row(body[1])
    over_values = sum(
        is_words(above) and is_value(below) for above, below in zip(first, second, strict=False)
    )
    return [int(body[0])] if over_values > 1 and not any(map(is_value, first)) else []


def _check_lengths(grid: CellGrid, start: int, body: Integers) -> None:
    """A cell too many or too few puts the rest of its row under the wrong names."""
    header, lengths = grid.row(start), grid.lengths[body - 1]
    if np.all(lengths == len(header)):
        return
    usual = int(np.bincount(lengths).argmax())
    needed = len(header)
    # Columns of remarks at the end are often left off.
    while needed and not any(map(is_value, grid.columns[needed - 1].take(body - 1).values)):
        needed -= 1
    if usual < len(header) and lengths.max() < len(_filled(header)):
        needed = len(_filled(header))
    too_long = lengths > max(usual, len(header))
    for column in grid.columns[len(header) :]:
        too_long |= ~column.where(is_missing)[body - 1]
    for position in np.flatnonzero(too_long | (lengths < needed))[:1]:
        cells = "1 cell" if lengths[position] == 1 else f"{lengths[position]} cells"
        advice = (
            "Remove the extra separator, or put quotes around a value that holds one."
            if too_long[position]
            else "Add the missing separators, so that each value is under its name."
        )
        problem = f"This row has {cells}, and the header {len(header)}. {advice}"
        raise InputError(problem, grid.source, int(body[position]), kind="ragged_row")
