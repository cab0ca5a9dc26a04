"""Reading a column whose meaning is not yet known."""

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.errors import InputError, unknown
from recapture.season.data.labels import rejoined
from recapture.season.table.names import units_in_a_day
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.content import NO, YES, folded, shares_in
from recapture.tables.sheet import Sheet

BLANK = "(blank)"
_GEAR_WORDS = {"full": 1.0, "whole": 1.0, "full cone": 1.0, "half": 0.5, "half cone": 0.5, BLANK: np.nan}


def yes_or_no(sheet: Sheet, name: str) -> Floats | None:
    """1 for yes, 0 for no and NaN for a blank; None if the column holds anything else."""
    texts = sheet.text(name)
    words = {text: folded(text) for text in set(texts) if text is not None}
    if not set(words.values()) <= YES | NO:
        return None
    return np.array([np.nan if text is None else float(words[text] in YES) for text in texts])


def fractions(sheet: Sheet, name: str) -> Floats | None:
    """Cells such as '5/7' as shares; None if the column holds anything else."""
    labels = sheet.labels(name)
    shares = shares_in(filter(None, labels.values))
    return labels.map(lambda text: shares.get(text or "", np.nan), float) if shares else None


def amounts(sheet: Sheet, name: str) -> Floats | None:
    """A column as numbers, with yes and no as 1 and 0; None if it holds anything else."""
    try:
        return sheet.hours(name) if units_in_a_day(name) == 24 else sheet.numbers(name)
    except InputError:
        shares = fractions(sheet, name)
        return yes_or_no(sheet, name) if shares is None else shares


def gear_amounts(sheet: Sheet, name: str) -> Floats | None:
    """As `amounts`, also for the words 'full' and 'half', and for yes or no under 'Half cone'."""
    held = codes(sheet, name)
    if speaks_of("half", name):
        flags = yes_or_no(sheet, name)
        return None if flags is None else np.where(flags == 1, 0.5, 1.0)
    if set(held) <= _GEAR_WORDS.keys():
        return np.array([_GEAR_WORDS[word] for word in held])
    return amounts(sheet, name)


def codes(sheet: Sheet, name: str) -> list[str]:
    """Each cell as text, without regard to case; `BLANK` where it is empty."""
    texts = sheet.text(name)
    words = {text: BLANK if text is None else folded(text) for text in set(texts)}
    return [words[text] for text in texts]


def rows_with(sheet: Sheet, choices: tuple[tuple[str, str], ...]) -> Mask:
    """The rows that any (column, values) picks. A value that no row has is more likely a slip than not."""
    chosen = np.zeros(len(sheet), bool)
    for name, values in choices:
        held = codes(sheet, name)
        wanted = [folded(value) for value in rejoined(values.split(","), set(held))]
        if not set(wanted) & set(held):
            raise unknown(f"value of '{name}' called", values, list(dict.fromkeys(held))[:20])
        chosen |= np.isin(held, wanted)
    return chosen
