"""Robson and Regier's (1964) sample sizes for two visits, from a normal approximation."""

import math
from dataclasses import dataclass

from scipy.special import ndtr

from recapture.counting import first_true


@dataclass(frozen=True)
class SampleSize:
    """What puts Petersen's estimate within `accuracy` of the truth, as a share of it.

    Either mark `marked` and catch `caught`, or handle `equal` animals on each visit.
    """

    accuracy: float
    marked: int
    caught: int
    equal: int


def robson_regier(population: int, marked: int, accuracy: float, level: float = 0.95) -> SampleSize:
    """The sample sizes for an `accuracy` between 0 and 1, which is met with probability `level`."""
    ticks = 10**9

    def enough(tick: int) -> bool:
        error = accuracy * tick / ticks
        return bool(ndtr(error / (1 - accuracy)) - ndtr(-error / (1 + accuracy)) >= level)

    root = first_true(enough, 1, 10**18) / ticks  # the square root of their D
    unmarked = (population - marked) * root**2
    caught = population * unmarked / (unmarked + marked * (population - 1))
    equal = population / (1 + math.sqrt(population - 1) / root)
    return SampleSize(accuracy, marked, max(1, math.ceil(caught)), math.ceil(equal))
