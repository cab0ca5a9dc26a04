"""One season of counts: validated, immutable, and with a row for every stratum."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recapture.arrays import Floats, Mask

Stratum = int | date


@dataclass(frozen=True, eq=False, kw_only=True)
class Season:
    """Counts by stratum, in order and with no stratum left out. NaN means not observed.

    Attributes
    ----------
    strata
        Each stratum's number, or its first day.
    marked
        Marked fish released.
    recaptured
        (stratum of release, lag). One column, unless `lagged`.
    catch
        Unmarked fish caught, by column: `unmarked`, each group, or `clipped` and `unclipped` with a suffix.
    effort
        The share of each stratum that was fished: 0 where the trap was out. Never NaN.
    gear
        Gear in the water, relative to the usual. Never NaN.
    covariates
        The other columns: floats with NaN, or strings with None.
    stratum_days
        The length of a stratum.
    start_day
        When the first stratum starts, in days on an axis that the seasons of a file share.
    name
        The value in the `season` column, where there is one.
    notes
        What the user should know of how the table was read.
    """

    strata: tuple[Stratum, ...]
    marked: Floats
    recaptured: Floats
    catch: Mapping[str, Floats]
    effort: Floats
    gear: Floats
    lagged: bool = False
    covariates: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    stratum_days: float = 7.0
    start_day: float = 0.0
    name: int | str | None = None
    source: str = "the table"
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.strata)

    @property
    def counted(self) -> Mask:
        """Strata with an observed catch."""
        return np.asarray(np.any([~np.isnan(counts) for counts in self.catch.values()], axis=0))

    @property
    def trials(self) -> Mask:
        """Strata with a release whose recaptures were observed."""
        return np.asarray((self.marked > 0) & ~np.isnan(self.recaptured).all(axis=1))
