"""One log, with its columns read as numbers and dates."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import date
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.grammar import number_of
from recapture.logs.codes import Coded
from recapture.logs.inquiry import Inquiry, key_for
from recapture.logs.rows import Days, Mask
from recapture.options.importing import ImportOptions
from recapture.tables.sheet import Sheet
from recapture.tables.values import as_text

_UNREADABLE = frozenset({"not_a_date", "not_a_number", "not_a_count", "broken_cell"})
_MOST_UNREADABLE = 12  # spellings in a column; more show that it is the wrong column
_NO_DAY = np.datetime64("NaT", "D")


class Log(Coded):
    """A cell that cannot be read is asked about.

    Attributes
    ----------
    chosen_by
        The roles, of site and trap, by which some rows are `elsewhere`.
    unreadable
        The rows with a cell that was asked about, and read as blank.
    plus_share
        The share of each row's fish that is a plus count, where a column gives those as numbers.
    """

    def __init__(self, name: str, sheets: Sequence[Sheet], options: ImportOptions, inquiry: Inquiry) -> None:
        super().__init__(name, sheets, options, inquiry)
        self.chosen_by: set[str] = set()
        self.unreadable: Mask = ~self.used
        self.plus_share: Floats | None = None

    def view(self, name: str) -> Self:
        """The same rows as another kind of log, with an account of its own."""
        other = copy(self)
        other.name, other.roles = name, dict(self.roles)
        other.used, other._reason = self.used.copy(), self._reason.copy()
        return other

    def imported(self, rows: Mask) -> Mask:
        """Those of these rows that are not dated before the start or after the end. Decisions count these."""
        if "date" not in self.roles or self.inquiry.span == (date.min, date.max):
            return rows
        first, last = map(np.datetime64, self.inquiry.span)
        inside: Mask = rows & ~((self.days() < first) | (self.days() > last))
        return inside

    def how_many(self, rows: Mask, noun: str) -> str:
        if own := int(self.imported(rows).sum()):
            return number_of(own, noun)
        return f"{number_of(int(rows.sum()), noun)} outside the dates imported"

    def numbers(self, name: str) -> Floats:
        return self._joined("numbers", name, Sheet.numbers, np.nan)

    def counts(self, name: str) -> Floats:
        """With the columns that the user has added to it."""
        counts = self._joined("counts", name, Sheet.counts, np.nan)
        for addend in self._addends.get(name, ()):
            more = self._joined("counts", addend, Sheet.counts, np.nan)
            counts = np.where(np.isnan(more), counts, np.nan_to_num(counts) + more)
        return counts

    def hours(self, name: str) -> Floats:
        return self._joined("hours", name, Sheet.hours, np.nan)

    def clock(self, name: str) -> Floats:
        return self._joined("clock", name, Sheet.clock, np.nan)

    def moments(self, role: str) -> Days:
        """The dates and times in the column with this role; all NaT if there is none."""
        days = self.days(role).astype("datetime64[s]")
        if role not in self.roles:
            return days
        clock = self._joined("clock", self.roles[role], Sheet.clock, np.nan)
        moments: Days = days + (np.nan_to_num(clock) * 3600).round().astype("timedelta64[s]")
        return moments

    def days(self, role: str = "date") -> Days:
        if role not in self.roles:
            return np.full(len(self), _NO_DAY)
        return self._joined("days", self.roles[role], Sheet.days, _NO_DAY)

    def give_dates(self, name: str, moments: Days) -> None:
        """Let this column stand for these dates, as a column of ids does for those of another log."""
        self.roles["date"] = name
        days = moments.astype("datetime64[D]")
        self._read["days", name] = days
        self._read["clock", name] = (moments - days) / np.timedelta64(1, "h")

    def _joined(self, how: str, name: str, read: Callable[[Sheet, str], Any], blank: object) -> NDArray[Any]:
        self.heeded.add(name)
        if (how, name) not in self._read:
            own = self._spellings[name]
            self._read[how, name] = np.concatenate(
                [
                    self._readable(number, own[number], read) if number in own else np.full(len(sheet), blank)
                    for number, sheet in enumerate(self.sheets)
                ]
            )
        found: NDArray[Any] = self._read[how, name]
        return found

    def _readable(self, number: int, name: str, read: Callable[[Sheet, str], Any]) -> Any:
        """Read one file's column, asking about each cell that cannot be read."""
        sheet = self.sheets[number]
        for _ in range(_MOST_UNREADABLE):
            try:
                return read(sheet, name)
            except InputError as error:
                if error.notice.kind not in _UNREADABLE or error.row is None or error.notice.remedies:
                    raise
                first = list(sheet.rows).index(error.row)
                column = sheet.column(name)
                alike = np.flatnonzero(column.codes == column.codes[first])
                rows = alike + self._starts[number]
                if self.used[rows].any():
                    self.inquiry.ask(
                        error.notice.kind,
                        key_for(self.name, name, as_text(column[first])),
                        error.notice.problem,
                        error.notice.place,
                        {"unknown": "Take it as not known"},
                        hint=self.how_to_correct(int(rows[0]), name),
                    )
                self.unreadable[rows] = True
                sheet = sheet.with_cells(name, alike.tolist(), None)
        return read(self.sheets[number], name)
