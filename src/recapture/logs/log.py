"""One log, from one file or several: its columns, and what they hold."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recapture.arrays import Floats
from recapture.errors import InputError, unknown
from recapture.grammar import listed, number_of
from recapture.logs.columns import named_by_user, roles_in, shape_in, with_whole_dates
from recapture.logs.corrections import corrected
from recapture.logs.inquiry import Inquiry, key_for
from recapture.logs.ledger import Ledger
from recapture.logs.rows import Days, Mask, Numbers, Rows
from recapture.logs.vocabulary import UNRECORDED
from recapture.notices import Phrase, Setting, remedy
from recapture.options.importing import ImportOptions
from recapture.tables.content import Shape, folded
from recapture.tables.sheet import Sheet
from recapture.tables.values import Broken, Cell, as_text, is_missing, key_of

_UNREADABLE = frozenset({"not_a_date", "not_a_number", "not_a_count", "broken_cell"})
_MOST_UNREADABLE = 12  # spellings in a column; more show that it is the wrong column
_NO_DAY = np.datetime64("NaT", "D")


class Log(Ledger):
    """The files' columns, joined end to end. Each is read once, when it is first asked for.

    Attributes
    ----------
    roles
        The column that has each role.
    heeded
        The columns that were used.
    chosen_by
        The roles, of site and trap, by which some rows are `elsewhere`.
    unreadable
        The rows with a cell that was asked about, and read as blank.
    plus_share
        The share of each row's fish that is a plus count, where a column gives those as numbers.
    """

    def __init__(self, name: str, sheets: Sequence[Sheet], options: ImportOptions, inquiry: Inquiry) -> None:
        self.name = name
        self.options = options
        self.inquiry = inquiry
        self.named = named_by_user(name, options)
        self.roles: dict[str, str] = {}
        self.corrections: set[str] = set()
        self._spellings: dict[str, dict[int, str]] = {}  # each column's name in each file
        super().__init__([self._added(number, sheet) for number, sheet in enumerate(sheets)])
        for yours in self.named.values():
            if yours.casefold() not in ("", "none") and not any(sheet.matches(yours) for sheet in sheets):
                sheets[0].named(yours)
        self.heeded: set[str] = set()
        self.chosen_by: set[str] = set()
        self.unreadable: Mask = ~self.used
        self.plus_share: Floats | None = None
        self._read: dict[tuple[str, str], Any] = {}

    def _added(self, number: int, sheet: Sheet) -> Sheet:
        """Note a file's columns, and give it back corrected."""
        sheet = with_whole_dates(self.name, sheet)
        roles = roles_in(self.name, sheet, self.named, self.inquiry)
        sheet, made = corrected(sheet, self.name, number, roles, self.options, self.inquiry)
        self.corrections |= made
        ours = {name: self.roles.setdefault(role, name) for role, name in roles.items()}
        earlier = {key_of(name): name for name in self._spellings}
        for name in sheet.columns:
            merged = ours.get(name) or earlier.get(key_of(name), name)
            self._spellings.setdefault(merged, {}).setdefault(number, name)
        return sheet

    @property
    def columns(self) -> list[str]:
        return list(self._spellings)

    @property
    def others(self) -> list[str]:
        """The columns with no role."""
        return [name for name in self.columns if name not in self.roles.values()]

    def column(self, name: str) -> str | None:
        """The column that a user means by this name or role."""
        alike = [column for column in self.columns if key_of(column) == key_of(name)]
        return name if name in alike else next(iter(alike), self.roles.get(name))

    def must_have(self, name: str) -> str:
        if found := self.column(name):
            return found
        raise InputError(unknown("column", name, self.columns).problem, self.sheets[0].source)

    def require(self, role: str) -> str:
        """The column with this role, which every file must have."""
        for number, sheet in enumerate(self.sheets):
            if number not in self._spellings.get(self.roles.get(role, ""), ()):
                self.inquiry.raise_questions()
                raise InputError(
                    f"No column is called '{role}'. The columns are {listed(map(repr, sheet.columns), 30)}. "
                    "Say which it is with " + Setting("column", f"{self.name}.{role}=NAME") + ".",
                    sheet.source,
                    remedies=[remedy("Name the column", column=None)],
                    kind="missing_column",
                )
        return self.roles[role]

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

    def shape(self, name: str) -> Shape:
        shapes = (shape_in(self.sheets[number], own) for number, own in self._spellings[name].items())
        return next((shape for shape in shapes if shape != "empty"), "empty")

    def variety(self, name: str) -> int:
        """The most spellings that the column has in one file."""
        return max(
            len(self.sheets[number].column(own).values) for number, own in self._spellings[name].items()
        )

    def codes(self, name: str) -> pd.Categorical:
        """A column as folded text, after the user's recoding, with '' for what is blank or not recorded."""
        if ("codes", name) not in self._read:
            positions, texts = self._texts(name)
            new = self._recoding(name)
            codes = ["", *(_recoded(folded(text), new) for text in texts)]
            merged, values = pd.factorize(np.array(codes, dtype=object))
            small = merged[1:].astype(np.min_scalar_type(-len(values)))
            self._read["codes", name] = pd.Categorical.from_codes(
                small[positions], pd.Index(values, dtype=object)
            )
        found: pd.Categorical = self._read["codes", name]
        return found

    def take_as_blank(self, name: str, code: str) -> None:
        codes = self.codes(name)
        blank = list(codes.categories).index("")
        merged = np.where(self.holds(name, code), blank, codes.codes)
        self._read["codes", name] = pd.Categorical.from_codes(merged, codes.categories)

    def fill_down(self, name: str, rows: Mask) -> None:
        """Give these rows the code of the nearest other row above."""
        codes = self.codes(name)
        above = np.maximum.accumulate(np.where(rows, 0, np.arange(len(self))))
        self._read["codes", name] = pd.Categorical.from_codes(codes.codes[above], codes.categories)

    def identities(self, name: str) -> Numbers:
        """A number for each row, the same where the cells are, and -1 where they are blank. Quick on ids."""
        if len(self.sheets) == 1:
            column = self.sheets[0].column(name)
            blank = np.equal(np.array(column.values, dtype=object), np.array(None))
            return np.where(blank[column.codes], -1, column.codes)
        positions, texts = self._texts(name)
        return pd.factorize(np.array([text or None for text in texts], dtype=object))[0][positions]

    def rely_on(self, name: str) -> None:
        """Note that a column is used, and refuse it if a formula in it has failed."""
        self.heeded.add(name)
        for number, own in self._spellings[name].items():
            if self.sheets[number].grid.form == "workbook":
                self.sheets[number].labels(own)

    def written(self, name: str) -> dict[str, str]:
        """The first spelling of each code."""
        return {folded(text): text for text in reversed(self._texts(name)[1])}

    def filled_by_recoding(self, name: str) -> Mask:
        """The rows that were blank or not recorded until the user gave such cells a code."""
        new = self._recoding(name)
        if not new.keys() & {"", *UNRECORDED}:
            return np.zeros(len(self), dtype=bool)
        positions, texts = self._texts(name)
        was_blank = np.array([not _recoded(folded(text), {}) for text in texts])
        filled: Mask = was_blank[positions] & ~self.holds(name, "")
        return filled

    def _texts(self, name: str) -> tuple[Numbers, list[str]]:
        texts = [""]
        parts = []
        for number, sheet in enumerate(self.sheets):
            if own := self._spellings[name].get(number):
                # A failed formula stops the import only in a column that is used.
                labels = (
                    sheet.labels(own) if name in self.roles.values() else sheet.column(own).recoded(_label)
                )
                parts.append(labels.codes + len(texts))
                texts += map(as_text, labels.values)
            else:
                parts.append(np.zeros(len(sheet), dtype=np.int32))
        return np.concatenate(parts), texts

    def _recoding(self, name: str) -> dict[str, str]:
        new: dict[str, str] = {}
        for old, code in self.options.recode:
            column, _, values = old.partition(":")
            if self.column(column) == name:
                new |= {_blank_if_na(value): _blank_if_na(code) for value in values.split("|")}
        return new

    def tally(self, name: str, rows: Mask | None = None, weights: Floats | None = None) -> dict[str, float]:
        """The rows, or their summed weights, with each code that occurs. The largest comes first."""
        rows = self.used if rows is None else rows
        codes = self.codes(name)
        chosen = codes.codes[rows]
        sizes = np.bincount(chosen)
        sums = sizes if weights is None else np.bincount(chosen, np.nan_to_num(weights[rows]))
        order = np.argsort(-sums, kind="stable")
        return {codes.categories[code]: float(sums[code]) for code in order if sizes[code]}

    def holds(self, name: str, *values: str) -> Mask:
        codes = self.codes(name)
        return np.take(codes.categories.isin(values), codes.codes)

    def numbers(self, name: str) -> Floats:
        return self._joined("numbers", name, Sheet.numbers, np.nan)

    def counts(self, name: str) -> Floats:
        return self._joined("counts", name, Sheet.counts, np.nan)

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

    def cell(self, rows: Rows | int, column: str | None = None) -> str:
        """The first of these rows as `correct` names it."""
        number, row = self._locate(rows)
        name = f"{self.name}{number + 1}" if number else self.name
        return f"{name}:{row}" if column in (None, self.roles.get("date")) else f"{name}:{row}:{column}"

    def how_to_correct(self, rows: Rows | int, column: str | None = None) -> Phrase:
        value = "DATE" if column in (None, self.roles.get("date")) else "VALUE"
        return " A slip can be mended with " + Setting("correct", f"{self.cell(rows, column)}={value}") + "."


def _label(cell: Cell) -> str | None:
    return None if is_missing(cell) or isinstance(cell, Broken) else as_text(cell)


def _recoded(code: str, new: dict[str, str]) -> str:
    if code in new:
        return new[code]
    return new.get("", "") if code in UNRECORDED else code


def _blank_if_na(text: str) -> str:
    return "" if folded(text) == "na" else folded(text)
