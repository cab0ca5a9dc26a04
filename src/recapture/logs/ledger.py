"""Where each row of a log is, and what became of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from recapture.arrays import Floats
from recapture.logs.rows import Mask, Numbers, Rows
from recapture.notices import Place
from recapture.tables.sheet import Sheet


class Ledger:
    """A row is known by its position among all the rows of data. It is used unless it is set aside.

    Attributes
    ----------
    elsewhere
        The rows that belong to a site or trap that was not chosen.
    fish
        The fish in each row, once they are known.
    """

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.sheets = sheets
        self._starts = np.cumsum([0, *map(len, sheets)])
        self.used: Mask = np.ones(len(self), dtype=bool)
        self.elsewhere: Mask = ~self.used
        self.fish: Floats | None = None
        self._reasons = {"": 0}
        self._reason = np.zeros(len(self), dtype=np.int16)

    def __len__(self) -> int:
        return int(self._starts[-1])

    def set_aside(self, rows: Rows, reason: str) -> None:
        """A row keeps the first reason for which it was set aside."""
        self.remark(rows, reason)
        self.used[rows] = False

    def remark(self, rows: Rows, remark: str) -> None:
        code = self._reasons.setdefault(remark, len(self._reasons))
        positions = np.flatnonzero(rows) if np.asarray(rows).dtype == bool else np.asarray(rows, dtype=int)
        self._reason[positions[self.used[positions]]] = code

    def reason(self, position: int) -> str:
        return list(self._reasons)[int(self._reason[position])]

    def fish_in(self, rows: Rows) -> float:
        return 0.0 if self.fish is None else float(np.nansum(self.fish[rows]))

    def file_of_rows(self) -> Numbers:
        return np.repeat(np.arange(len(self.sheets), dtype=np.int16), np.diff(self._starts))

    def _locate(self, rows: Rows | int) -> tuple[int, int]:
        """The file that holds the first of these rows, and that row's number in it."""
        chosen = np.atleast_1d(rows)
        position = int(chosen.argmax() if chosen.dtype == bool else chosen[0])
        number = int(np.searchsorted(self._starts, position, side="right")) - 1
        return number, int(self.sheets[number].rows[position - self._starts[number]])

    def place(self, rows: Rows | int | None = None, column: str | None = None) -> Place:
        """Where the first of these rows is."""
        if rows is None:
            return Place(self.sheets[0].source, None, column)
        number, row = self._locate(rows)
        return Place(self.sheets[number].source, row, column)

    def account(self) -> pd.DataFrame:
        """A row for each row of each file, titles and totals included."""
        reasons = dict(self._reasons)
        parts = []
        for number, sheet in enumerate(self.sheets):
            own = slice(*self._starts[number : number + 2])
            fish = np.nan if self.fish is None else self.fish[own]
            data = {
                "row": sheet.row_numbers,
                "used": self.used[own],
                "reason": self._reason[own],
                "fish": fish,
            }
            part = pd.DataFrame(data)
            if sheet.skipped:
                why = [
                    reasons.setdefault(f"not data: {what}", len(reasons)) for what in sheet.skipped.values()
                ]
                skipped = pd.DataFrame({"row": list(sheet.skipped), "used": False, "reason": why})
                part = pd.concat([part, skipped]).sort_values("row")
            parts.append(part.assign(file=np.int16(number)))
        account = pd.concat(parts, ignore_index=True)
        files, names = pd.factorize(pd.Index([sheet.source for sheet in self.sheets]))
        account["file"] = pd.Categorical.from_codes(files[account["file"]], names)
        account["reason"] = pd.Categorical.from_codes(account["reason"].to_numpy(), pd.Index(list(reasons)))
        return account
