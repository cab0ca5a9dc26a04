"""A trial's likelihood with its error, failure and flood summed out by convolution."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

from .smooth import (
    DEEPEST_FLOOD,
    ERROR_MEAN,
    FAILURE_SCALE,
    FAILURE_SHAPE,
    LEAST_ERROR,
    LEAST_FLOOD,
    RISE_SCALE,
    RISING,
    Falls,
)

STEP = 0.01
DEPTHS = np.arange(-9.975, 15, 0.05)
# What each takes off the logit.
ERROR = stats.norm(-ERROR_MEAN, LEAST_ERROR)
FLOOD = stats.uniform(LEAST_FLOOD, DEEPEST_FLOOD - LEAST_FLOOD)


class _Failure:
    low, high = (stats.gamma(FAILURE_SHAPE, scale=scale) for scale in (FAILURE_SCALE, RISE_SCALE))

    def pdf(self, falls: np.ndarray) -> np.ndarray:
        return (1 - RISING) * self.low.pdf(falls) + RISING * self.high.pdf(-falls)

    def cdf(self, falls: np.ndarray) -> np.ndarray:
        return (1 - RISING) * self.low.cdf(falls) + RISING * self.high.sf(-falls)


FAILURE = _Failure()


def floods_among(
    depth: np.ndarray, flood: np.ndarray, failure: float, season: np.ndarray, random: np.random.Generator
) -> Falls:
    """Which of these (..., trial) falls were floods, by one toss for each season."""
    by_flood = flood * FLOOD.pdf(depth)
    tosses = random.random((*depth.shape[:-1], season.max() + 1))[..., season]
    return Falls(depth, tosses * (by_flood + failure * FAILURE.pdf(depth)) < by_flood)


class SummedFaults:
    """Arrays are (trial, point of `grid`), which is the logit of the chance of recapture in a sound trial."""

    grid = np.arange(-25, 8, STEP)

    def __init__(self, trials: pd.DataFrame, failure: float) -> None:
        marked, recaptured, flood = (trials[[name]].to_numpy() for name in ("marked", "recaptured", "flood"))
        self._flood, self._failure, self._season = flood[:, 0], failure, trials["season"].to_numpy()
        self._sound = self._lowered(stats.binom.pmf(recaptured, marked, expit(self.grid)), ERROR)
        self._failed = failure * self._lowered(self._sound, FAILURE)
        self._flooded = flood * self._lowered(self._sound, FLOOD)
        self.likelihood = (1 - failure - flood) * self._sound + self._failed + self._flooded + 1e-300

    def _lowered(self, likelihood: np.ndarray, by: stats.rv_continuous | _Failure) -> np.ndarray:
        reach = len(self.grid) // 2
        weights = np.diff(by.cdf(STEP * (np.arange(-reach, reach + 2) - 0.5)))
        return np.array([np.convolve(np.pad(row, reach, "edge"), weights, "valid") for row in likelihood])

    def falls(self, logits: np.ndarray, random: np.random.Generator) -> Falls:
        """A draw for each of these logits (..., trial)."""
        depth, in_flood = np.zeros(logits.shape), np.zeros(logits.shape, bool)
        for trial, likelihood in enumerate(self.likelihood):
            own, luck = logits[..., trial], random.random(logits.shape[:-1])
            failed = luck < np.interp(own, self.grid, self._failed[trial] / likelihood)
            in_flood[..., trial] = 1 - luck < np.interp(own, self.grid, self._flooded[trial] / likelihood)
            for fell, by in ((failed, FAILURE), (in_flood[..., trial], FLOOD)):
                weights = by.pdf(DEPTHS) * np.interp(own[fell, None] - DEPTHS, self.grid, self._sound[trial])
                running = weights.cumsum(axis=1)
                chosen = (running < random.random((len(running), 1)) * running[:, -1:]).sum(axis=1)
                depth[fell, trial] = DEPTHS[chosen]
        return floods_among(depth, self._flood, self._failure, self._season, random)
