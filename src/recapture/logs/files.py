"""A log's files joined end to end: which columns they have, and which has each role."""

from collections.abc import Sequence
from typing import Any

from recapture.errors import InputError, unknown
from recapture.grammar import listed
from recapture.logs.columns import added_by_user, named_by_user, roles_in, shape_in
from recapture.logs.corrections import corrected
from recapture.logs.inquiry import Inquiry
from recapture.logs.layouts import tidied
from recapture.logs.ledger import Ledger
from recapture.logs.rows import Rows
from recapture.notices import Phrase, Setting, remedy
from recapture.options.importing import ImportOptions
from recapture.tables.content import Shape
from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of


class Files(Ledger):
    """Each column is read once, when it is first asked for.

    Attributes
    ----------
    roles
        The column that has each role.
    heeded
        The columns that were used.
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
                inquiry.raise_questions()  # It may be on a sheet that is not read yet.
                sheets[0].named(yours)
        self._addends: dict[str, list[str]] = {}
        for role, names in added_by_user(name, options).items():
            addends = list(map(self.must_have, names))
            self._addends[self.roles.get(role, "")] = addends
            self.roles |= {f"{role} {addend}": addend for addend in addends}
        self.heeded: set[str] = set()
        self._read: dict[tuple[str, str], Any] = {}

    def _added(self, number: int, sheet: Sheet) -> Sheet:
        """Note a file's columns, and give it back corrected."""
        sheet = tidied(self.name, sheet, self.inquiry)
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

    def spellings(self, number: int) -> dict[str, str]:
        """The columns that one of the files has, each with its name there."""
        return {name: own[number] for name, own in self._spellings.items() if number in own}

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

    def shape(self, name: str) -> Shape:
        shapes = (shape_in(self.sheets[number], own) for number, own in self._spellings[name].items())
        return next((shape for shape in shapes if shape != "empty"), "empty")

    def variety(self, name: str) -> int:
        """The most spellings that the column has in one file."""
        return max(
            len(self.sheets[number].column(own).values) for number, own in self._spellings[name].items()
        )

    def rely_on(self, name: str) -> None:
        """Note that a column is used, and refuse it if a formula in it has failed."""
        self.heeded.add(name)
        for number, own in self._spellings[name].items():
            if self.sheets[number].grid.form == "workbook":
                self.sheets[number].labels(own)

    def cell(self, rows: Rows | int, column: str | None = None) -> str:
        """The first of these rows as `correct` names it."""
        number, row = self._locate(rows)
        name = f"{self.name}{number + 1}" if number else self.name
        return f"{name}:{row}" if column in (None, self.roles.get("date")) else f"{name}:{row}:{column}"

    def how_to_correct(self, rows: Rows | int, column: str | None = None) -> Phrase:
        value = "DATE" if column in (None, self.roles.get("date")) else "VALUE"
        return " A slip can be mended with " + Setting("correct", f"{self.cell(rows, column)}={value}") + "."
