"""A column held as its distinct values and a code for each row, so that each value is read once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar, overload

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

Value = TypeVar("Value")
Result = TypeVar("Result")
Positions = Iterable[int] | NDArray[Any]


class Column(Sequence[Value]):
    """Row `i` holds `values[codes[i]]`. Every value is used, and they are in order of first appearance.

    Examples
    --------
    >>> runs = Column.of(["Fall", "Spring", "Fall"])
    >>> runs.values, runs.codes.tolist(), runs.where(lambda run: run == "Fall").tolist()
    (['Fall', 'Spring'], [0, 1, 0], [True, False, True])
    """

    def __init__(self, values: Sequence[Value], codes: NDArray[Any]) -> None:
        self.values = values
        self.codes: NDArray[np.int32] = codes.astype(np.int32, copy=False)

    @staticmethod
    def of(cells: Iterable[Result]) -> "Column[Result]":
        if isinstance(cells, Column):
            return cells
        seen: dict[Result, int] = {}
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells], dtype=np.int32)
        return Column(list(seen), codes)

    @staticmethod
    def joined(columns: Sequence["Column[Result]"]) -> "Column[Result]":
        """One column after another."""
        merged = Column.of(value for column in columns for value in column.values)
        starts = np.cumsum([0, *(len(column.values) for column in columns)])
        codes = [merged.codes[start + column.codes] for start, column in zip(starts, columns, strict=False)]
        return Column(merged.values, np.concatenate(codes))

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Value]:
        return map(self.values.__getitem__, self.codes.tolist())

    @overload
    def __getitem__(self, position: int) -> Value: ...
    @overload
    def __getitem__(self, position: slice) -> "Column[Value]": ...
    def __getitem__(self, position: int | slice) -> "Value | Column[Value]":
        if isinstance(position, slice):
            return self._holding(self.codes[position])
        return self.values[int(self.codes[position])]

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """How many rows hold each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def first(self, value: Value) -> int:
        """The position of the first row that holds `value`."""
        return int(np.argmax(self.codes == self.values.index(value)))

    def map(self, function: Callable[[Value], object], dtype: DTypeLike = object) -> NDArray[Any]:
        """The function's result for each row."""
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.codes]

    def where(self, holds: Callable[[Value], object]) -> NDArray[np.bool_]:
        return self.map(holds, bool)

    def recoded(self, function: Callable[[Value], Result]) -> "Column[Result]":
        """The column of the function's results."""
        results = Column.of(map(function, self.values))
        return Column(results.values, results.codes[self.codes])

    def take(self, positions: Positions) -> "Column[Value]":
        """Only these rows, given as positions or as a mask."""
        return self._holding(self.codes[as_index(positions)])

    def put(self, positions: Positions, value: Value) -> "Column[Value]":
        """A copy in which these rows hold `value`."""
        merged = Column.of([*self.values, value])
        codes = self.codes.copy()
        codes[as_index(positions)] = merged.codes[-1]
        return Column(merged.values, codes)._holding(codes)

    def _holding(self, codes: NDArray[np.int32]) -> "Column[Value]":
        # Rows that leave out only a header keep the order of their values, and need no search.
        if len(codes) > 1 and codes.min() == codes[0]:
            highest = np.maximum.accumulate(codes)
            if np.count_nonzero(highest[1:] != highest[:-1]) == highest[-1] - codes[0]:
                return Column(self.values[codes[0] : highest[-1] + 1], codes - codes[0])
        renumbered, used = pd.factorize(codes)
        return Column(list(map(self.values.__getitem__, used.tolist())), renumbered)


def as_index(positions: Positions) -> NDArray[Any]:
    index = positions if isinstance(positions, np.ndarray) else np.array(list(positions))
    return index if index.dtype == bool else index.astype(np.intp, copy=False)
