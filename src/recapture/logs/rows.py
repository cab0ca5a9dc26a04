"""Sets of a log's rows, and rows that are alike."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Numbers = NDArray[np.integer[Any]]
Days = NDArray[np.datetime64]
Rows = Mask | Numbers | list[int]


def combined(*keys: NDArray[Any]) -> Numbers:
    """A number from 0 for each combination of the keys' values, in order of first appearance."""
    together = np.zeros(len(keys[0]), dtype=np.int64)
    room = 1
    for key in keys:
        if key.dtype.kind in "bi" and key.dtype.itemsize <= 4 and len(key):
            codes = key
        elif key.dtype == "datetime64[D]" and len(key) and not np.isnat(key).any():
            codes = key.view(np.int64)
        else:
            codes = pd.factorize(key.view(np.int64) if key.dtype.kind == "M" else key)[0]
        least = int(codes.min()) if len(codes) else 0
        size = int(codes.max(initial=least)) - least + 1
        if room * size > 2**62:
            together = pd.factorize(together)[0]
            room = len(together)
        together *= size
        together += codes
        together -= least
        room *= size
    return pd.factorize(together)[0]


def first_rows(groups: Numbers) -> Numbers:
    """The first row of each group, where groups are numbered in order of first appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))
