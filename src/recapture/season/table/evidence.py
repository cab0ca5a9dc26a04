"""Whether a value in a column goes with visits that caught nothing, or trials that recaptured nothing."""

import numpy as np

from recapture.arrays import Floats, Mask

_NEARLY_NONE = 0.05  # of what was expected
_TELLING_CATCH = 15  # Fish come in bursts, so it takes more than Poisson's odds would.
_CHANCE = 0.002  # of so many empty visits, at the rate of the others
STEADY_CATCH = 5  # fish a visit, at which several empty visits are no chance
TELLING_RECAPTURES = 8


def missing_catch(days: Floats, fish: Floats, these: Mask, others: Mask) -> float:
    """The fish that these visits lack, to judge by the others around them; 0 unless they lack nearly all."""
    if not these.any() or not others.any():
        return 0.0
    empty_elsewhere = np.mean(fish[others] == 0)
    if empty_elsewhere ** these.sum() > _CHANCE:
        return 0.0
    order = np.argsort(days[others], kind="stable")
    around = np.interp(days[these], days[others][order], fish[others][order])
    expected = float(np.median(around) * these.sum())
    is_telling = expected >= _TELLING_CATCH and np.median(fish[these]) <= _NEARLY_NONE * np.median(around)
    return expected if is_telling and fish[these].sum() <= 5 * _NEARLY_NONE * expected else 0.0


def missing_recaptures(marked: Floats, recaptured: Floats, these: Mask) -> float:
    """The recaptures that these trials lack, at the others' rate; 0 unless they lack nearly all."""
    if not marked[~these].sum():
        return 0.0
    expected = float(marked[these].sum() * recaptured[~these].sum() / marked[~these].sum())
    is_telling = expected >= TELLING_RECAPTURES and recaptured[these].sum() <= 2 * _NEARLY_NONE * expected
    return expected if is_telling else 0.0
