"""A log's columns read as codes, such as species, sites and states of the trap."""

import numpy as np
import pandas as pd

from recapture.arrays import Floats
from recapture.logs.files import Files
from recapture.logs.rows import Mask, Numbers
from recapture.logs.vocabulary import UNRECORDED
from recapture.tables.content import folded
from recapture.tables.values import Broken, Cell, as_text, is_missing


class Coded(Files):
    """Codes are compared without case or accents, and after the user's recoding."""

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
            return np.where(blank[column.codes], -1, column.codes) if blank.any() else column.codes
        positions, texts = self._texts(name)
        return pd.factorize(np.array([text or None for text in texts], dtype=object))[0][positions]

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


def _label(cell: Cell) -> str | None:
    return None if is_missing(cell) or isinstance(cell, Broken) else as_text(cell)


def _recoded(code: str, new: dict[str, str]) -> str:
    if code in new:
        return new[code]
    return new.get("", "") if code in UNRECORDED else code


def _blank_if_na(text: str) -> str:
    return "" if folded(text) == "na" else folded(text)
