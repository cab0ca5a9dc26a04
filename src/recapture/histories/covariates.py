"""What else is known of each animal: the columns that are not its captures."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Integers, Mask
from recapture.errors import InputError
from recapture.kinds import columns
from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of, number_readings

_SEXES = {"f": "F", "female": "F", "m": "M", "male": "M"} | dict.fromkeys(
    ("u", "unk", "unknown", "undetermined")
)
_YES = {"1", "y", "yes", "true", "t", "x", "r", "recap", "recapture", "recaptured", "marked", "clipped"}
_NO = {"0", "n", "no", "false", "f", "new", "unmarked", "unclipped", "u", "none"}
LOSS = re.compile(
    r"\b(dead|doa|died|morts?|mortality|kill(ed)?|removed|harvest(ed)?|kept|retained|sacrificed|euthani[sz]ed"
    r"|barged?|transport(ed)?|truck(ed)?|chop(ped)?|censored)\b",
    re.IGNORECASE,
)
_PLACE = re.compile(r"(reach|site|section|station|unit|lake|pond|plot)(id|code|no|number)?")


def covariates_in(sheet: Sheet, used: Collection[str | None]) -> pd.DataFrame:
    """Every other column, as numbers where it holds them. One that is mapped goes by the name given to it."""
    length, sex = columns.find(sheet, "length"), columns.find(sheet, "sex")
    mapped = {sheet.named(yours): ours for ours, yours in sheet.options.column if sheet.matches(yours)}
    found: dict[str, pd.Series] = {}
    for name in sheet.columns:
        if name in used or not (texts := columns.distinct(sheet, name)):
            continue
        is_numeric = sum(bool(number_readings(text)) for text in texts) > len(texts) / 2
        is_label = name == sex or _is_padded_code(name, texts)
        values = _numbers(sheet, name, must=name == length) if is_numeric and not is_label else None
        if values is None:
            spelling = _spellings(texts, is_sex=name == sex)
            labels = [None if text is None else spelling[text] for text in sheet.text(name)]
            found[mapped.get(name, name)] = pd.Series(labels, dtype=object)
        else:
            # Crews write 0 or -99 for a fish that was not measured.
            found[mapped.get(name, name)] = pd.Series(
                np.where(values > 0, values, np.nan) if name == length else values
            )
    return pd.DataFrame(found, index=pd.RangeIndex(len(sheet)))


def _is_padded_code(name: str, texts: set[str]) -> bool:
    """Site 007 keeps its zeros, unless it is also written 7."""
    if not (_PLACE.fullmatch(key_of(name)) and all(map(str.isdecimal, texts))):
        return False
    numbers = {str(int(text)) for text in texts}
    return numbers != texts and len(numbers) == len(texts)


def _numbers(sheet: Sheet, name: str, must: bool) -> Floats | None:
    try:
        return sheet.numbers(name)
    except InputError:
        if must:
            raise
        return None


def _spellings(texts: set[str], is_sex: bool) -> dict[str, str | None]:
    """One spelling for labels that differ only in case."""
    usual: dict[str, str | None] = {text.casefold(): text for text in sorted(texts, reverse=True)}
    if is_sex:
        usual |= _SEXES
    return {text: usual[text.casefold()] for text in texts}


def find_covariate(table: pd.DataFrame, name: str) -> str | None:
    if name in table:
        return name
    for key in (key_of(name), *columns.ALIASES.get(key_of(name), ())):
        if found := [column for column in table if key_of(str(column)) == key]:
            return str(found[0])
    return None


def flags(sheet: Sheet, name: str) -> Mask:
    """A column of yes and no, where a blank is no."""
    texts = sheet.text(name)
    for text in sorted(columns.distinct(sheet, name)):
        if text.casefold() not in _YES | _NO and not LOSS.fullmatch(text):
            raise sheet.error(f"'{text}' is neither yes nor no. Correct it.", texts.index(text), name)
    return np.array([text is not None and text.casefold() not in _NO for text in texts])


def classes_of(
    values: Floats, most: int = 30, weights: Floats | None = None, tails: float = 0.01
) -> tuple[Integers, Floats]:
    """Each value's class, and each class's value. Neither the units nor the order of the values matters.

    Classes are of equal width, but the outermost take in the share `tails` at each end and stand at their
    median, so that a stray value cannot stretch a curve.
    """
    levels, level = np.unique(values, return_inverse=True)
    if len(levels) <= min(most, 12):
        return level, levels
    sizes = np.bincount(level, weights)
    below = np.cumsum(sizes)
    tail = min(max(tails * below[-1], 3), below[-1] / 4)
    low, high = levels[np.searchsorted(below, [tail, below[-1] - tail + 1e-9])]
    position = np.round((levels - low) / ((high - low) or np.ptp(levels)) * (most - 2), 6)
    _, class_of_level = np.unique(np.clip(np.ceil(position), 0, most - 1), return_inverse=True)
    class_sizes = np.bincount(class_of_level, sizes)
    middles = np.bincount(class_of_level, sizes * levels) / class_sizes
    middles[0] = levels[np.searchsorted(below, class_sizes[0] / 2)]
    middles[-1] = levels[np.searchsorted(below, below[-1] - class_sizes[-1] / 2)]
    return class_of_level[level], middles
