"""Checking a fit: the m-array against those that the model predicts, and each animal's predictive score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats, Integers
from recapture.histories.open.recaptures import following
from recapture.notices import Caution, caution, remedy

POOR_FIT = 0.01


@dataclass(frozen=True, eq=False)
class Goodness:
    """The m-array, with a row for each release and a column for each later visit, then one for never.

    Attributes
    ----------
    expected, spread
        The mean and sd of each cell in surveys that the model predicts.
    discrepancies
        Freeman-Tukey's, as (the real survey's and a predicted one's, draw).
    """

    observed: Integers
    expected: Floats
    spread: Floats
    discrepancies: Floats

    @property
    def p_value(self) -> float:
        """The chance that a predicted survey fits worse than the real one."""
        return float((self.discrepancies[1] >= self.discrepancies[0]).mean())

    @property
    def residuals(self) -> Floats:
        """In sds, but of at least one animal, since one stray says little. NaN where none can be."""
        return np.where(
            self.expected > 0, (self.observed - self.expected) / np.maximum(self.spread, 1), np.nan
        )

    def cautions(self) -> Iterator[Caution]:
        if self.p_value < POOR_FIT:
            yield caution(
                "poor_fit",
                f"The model does not explain when tagged animals were seen again (p < {POOR_FIT}), "
                "so its intervals may be too narrow. Animals may differ in ways that it leaves out.",
                remedy("Try other terms", capture=None),
                remedy("Or fit groups that differ", by=None),
            )


def goodness_of(
    observed: Integers, released: Floats, drawn: Floats, generator: np.random.Generator
) -> Goodness:
    """`released` is (class, stage, interval), and `drawn` holds the factors as (draw, class, factor)."""
    survival, seen, missed, _ = np.moveaxis(drawn.reshape(*drawn.shape[:2], 4, *released.shape[1:]), 2, 0)
    moves = np.eye(released.shape[1])[:, following(released.shape[1])]
    expected, waiting = np.zeros((len(drawn), *observed.shape)), np.zeros(survival.shape)
    for interval in range(len(observed)):
        waiting[..., interval] = released[..., interval]
        cohorts, alive = waiting[..., : interval + 1], survival[..., interval]
        expected[:, : interval + 1, interval] = np.einsum(
            "dcsi,dcs->di", cohorts, alive * seen[..., interval]
        )
        cohorts[:] = (moves * (alive * missed[..., interval])[:, :, None]) @ cohorts
    totals = observed.sum(axis=1)
    expected[:, :, -1] = np.maximum(totals - expected.sum(axis=2), 0)
    predicted = generator.multinomial(totals, expected / np.maximum(totals, 1)[:, None] * (1 - 1e-9))
    gaps = [((np.sqrt(table) - np.sqrt(expected)) ** 2).sum(axis=(1, 2)) for table in (observed, predicted)]
    return Goodness(observed, expected.mean(axis=0), predicted.std(axis=0), np.array(gaps))


def left_out_scores(log_chances: Floats) -> Floats:
    """The log chance of each history had one animal with it been left out, from (draw, history) logs.

    The draws are reweighted, with no weight above the mean times the square root of their number.
    """
    weights = np.exp(log_chances.min(axis=0) - log_chances)
    weights = np.minimum(weights, weights.mean(axis=0) * np.sqrt(len(weights)))
    top = log_chances.max(axis=0)
    return np.asarray(top + np.log((weights * np.exp(log_chances - top)).sum(axis=0) / weights.sum(axis=0)))
