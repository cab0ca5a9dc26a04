"""Recaptures by stratum of release and of recovery, and the tests of whether the strata can be pooled."""

from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats
from recapture.classical.result import ChiSquare, DoesNotApply


@dataclass(frozen=True)
class Matrix:
    """`marked` by release, `unmarked` by recovery, and `recaptured` by both, with the names of each."""

    marked: Floats
    recaptured: Floats
    unmarked: Floats
    releases: tuple[str, ...]
    recoveries: tuple[str, ...]

    @property
    def never_seen(self) -> Floats:
        return np.asarray(self.marked - self.recaptured.sum(axis=1))

    def contingency_tables(self) -> dict[str, Floats]:
        """The table of each pooling test. Passing any one supports a pooled estimate."""
        return {
            "complete_mixing": np.column_stack([self.recaptured.sum(axis=1), self.never_seen]),
            "equal_proportions": np.column_stack([self.recaptured.sum(axis=0), self.unmarked]),
            "equal_movement": np.column_stack([self.recaptured, self.never_seen]),
        }


def independence(table: Floats, yates: bool = False) -> tuple[ChiSquare, float]:
    """Pearson's test on the rows and columns that hold something, and its smallest expected count."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        raise DoesNotApply("there are not two strata, each with two kinds of fish, to compare")
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    gaps = np.maximum(np.abs(table - expected) - (0.5 if yates and table.size == 4 else 0), 0)
    df = (table.shape[0] - 1) * (table.shape[1] - 1)
    return ChiSquare.of((gaps**2 / expected).sum(), df), float(expected.min())
