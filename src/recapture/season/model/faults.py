"""How a trial can mislead, summed out beforehand into one smooth likelihood of its chance of recapture."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, gammainc, gammaincc, logit

from recapture.arrays import Floats, Integers, Mask
from recapture.models.counts import TABLE_GRID

# The part of a trial's own error that is always there. It keeps a large trial's likelihood smooth.
LEAST_ERROR = 0.16
# With this mean it leaves the odds of recapture right on average.
ERROR_MEAN = -(LEAST_ERROR**2) / 2
# A failure lowers the logit by a gamma amount with this shape and scale: few lose under half their marks.
FAILURE_SHAPE, FAILURE_SCALE = 3.0, 0.9
# This share of failures raise it instead, as when marks hug the trap's bank, by a gamma with this scale.
# Without them, two sound trials would be called failed to believe a third that is far too high.
RISING, RISE_SCALE = 0.2, 0.6
# A flood lowers it by a uniform amount between these: to between a half and a fifteenth.
FLOOD_FALLS = 0.7, 2.7

_STEP = TABLE_GRID[1] - TABLE_GRID[0]
FALLS = _STEP * np.arange(-80, 120)
_NO_FALL = int(abs(FALLS).argmin())
_LOGITS = TABLE_GRID[0] - FALLS[-1] + _STEP * np.arange(len(TABLE_GRID) + len(FALLS) - 1)
# The least error is summed over a finer grid, out to this many of its points on each side.
_FINER, _ERROR_REACH = 4, 64


class Outcomes(NamedTuple):
    """By draw and trial: its chance of having failed, how far its logit fell, and whether in a flood."""

    failure: Floats
    fall: Floats
    flooded: Mask


def falls_further(falls: Floats) -> Floats:
    """The chance that a failure lowers the logit by more than each of these. A rise is a fall below 0."""
    lower = gammaincc(FAILURE_SHAPE, np.maximum(falls, 0) / FAILURE_SCALE)
    less_high = gammainc(FAILURE_SHAPE, np.maximum(-falls, 0) / RISE_SCALE)
    return np.asarray((1 - RISING) * lower + RISING * less_high)


def _fall_chances() -> Floats:
    """(kind, fall): the chance of each of FALLS, in a failure and in a flood."""
    edges = np.concatenate([[-np.inf], FALLS[:-1] + _STEP / 2, [np.inf]])
    by_failure = -np.diff(falls_further(edges))
    by_flood = np.diff(np.interp(edges, FLOOD_FALLS, [0, 1]))
    return np.array([by_failure, by_flood])


class Faults:
    """`tables` is each trial's log likelihood at each logit of TABLE_GRID.

    `failure` and `flood` are each trial's chances of those, before its recaptures are seen.
    """

    def __init__(self, marked: Floats, recaptured: Floats, failure: Floats, flood: Floats) -> None:
        by_failure, by_flood = _fall_chances()
        self._flood = flood[:, None] * by_flood
        self._either = failure[:, None] * by_failure + self._flood
        # (trial, logit, fall): the likelihood of a sound trial at the logit less the fall.
        self._fallen = sliding_window_view(_sound(marked, recaptured), len(FALLS), axis=1)[..., ::-1]
        sound = (1 - failure - flood)[:, None] * self._fallen[..., _NO_FALL]
        failed = failure[:, None] * np.einsum("tlf,f->tl", self._fallen, by_failure)
        flooded = flood[:, None] * np.einsum("tlf,f->tl", self._fallen, by_flood)
        whole = sound + failed + flooded
        self.tables = np.log(whole)
        self._failed = failed / whole
        self._faulty = 1 - sound / whole

    def draw(
        self, trials: Integers, seasons: Integers, logits: Floats, generator: np.random.Generator
    ) -> Outcomes:
        """What befell these trials, given (draw, trial, chain) logits of their chances if sound.

        Nothing tells a flood from a failure, so one toss decides for all of a season's low trials. With a
        toss each, their doubts would cancel, and the interval would hold neither reading.
        """
        points = np.clip(np.rint((logits - TABLE_GRID[0]) / _STEP), 0, len(TABLE_GRID) - 1).astype(int)
        trial = np.broadcast_to(trials[:, None], points.shape)
        faulty = generator.random(points.shape) < self._faulty[trial, points]
        cells, cell = np.unique(trial[faulty] * len(TABLE_GRID) + points[faulty], return_inverse=True)
        own, point = np.divmod(cells, len(TABLE_GRID))
        steps = _choose(self._fallen[own, point] * self._either[own], cell, generator)
        fall = np.zeros(points.shape)
        fall[faulty] = FALLS[steps]
        flooded = np.zeros(points.shape, bool)
        tosses = generator.random((len(logits), seasons.max(initial=0) + 1, logits.shape[2]))
        either = tosses.take(seasons, axis=1)[faulty] * self._either[trial[faulty], steps]
        flooded[faulty] = either < self._flood[trial[faulty], steps]
        return Outcomes(self._failed[trial, points], fall, flooded)


def _choose(weights: Floats, rows: Integers, generator: np.random.Generator) -> Integers:
    """A column at random from each of these rows of weights."""
    # Row r's running shares are laid out from r to r + 1, so that one search serves every row.
    running = np.cumsum(weights, axis=1)
    running = running / running[:, -1:] + np.arange(len(weights))[:, None]
    found = np.searchsorted(running.ravel(), rows + generator.random(len(rows)), side="right")
    return np.asarray(np.minimum(found - rows * weights.shape[1], weights.shape[1] - 1))


def with_faults(chances: Floats, failure: float, generator: np.random.Generator) -> Floats:
    """New trials' chances of recapture, after the least error and any failure."""
    failed = generator.random(chances.shape) < failure
    scales = np.where(generator.random(chances.shape) < RISING, -RISE_SCALE, FAILURE_SCALE)
    falls = failed * scales * generator.standard_gamma(FAILURE_SHAPE, chances.shape)
    return np.asarray(
        expit(logit(chances) + generator.normal(ERROR_MEAN, LEAST_ERROR, chances.shape) - falls)
    )


def with_least_error(
    chances: Floats, marked: Floats, recaptured: Floats, generator: np.random.Generator
) -> Floats:
    """The chances that these trials really had: their least errors are drawn, given their recaptures.

    That posterior is close to a Normal, whose mode a few of Newton's steps find.
    """
    logits = usual = logit(chances) + ERROR_MEAN
    for _ in range(4):
        chances = expit(logits)
        precision = LEAST_ERROR**-2 + marked * chances * (1 - chances)
        slope = recaptured - marked * chances - (logits - usual) / LEAST_ERROR**2
        logits = logits + np.clip(slope / precision, -1, 1)
    return np.asarray(expit(generator.normal(logits, precision**-0.5)))


def _sound(marked: Floats, recaptured: Floats) -> Floats:
    """(trial, logit): the binomial likelihood, averaged over the least error."""
    step = _STEP / _FINER
    fine = _LOGITS[0] + step * np.arange(-_ERROR_REACH, _FINER * (len(_LOGITS) - 1) + _ERROR_REACH + 1)
    binomial = recaptured[:, None] * fine - marked[:, None] * np.logaddexp(0, fine)
    # A peak that is narrower than the grid's step is widened to it, which is little beside the least error.
    information = recaptured * (1 - recaptured / marked)
    binomial /= np.maximum(information * step**2, 1)[:, None]
    binomial -= binomial.max(axis=1, keepdims=True)
    errors = step * np.arange(-_ERROR_REACH, _ERROR_REACH + 1)
    near = sliding_window_view(np.exp(np.maximum(binomial, -300)), len(errors), axis=1)[:, ::_FINER]
    # A matrix product would round by the number of threads, and so change a seed's draws.
    averaged = np.einsum("tle,e->tl", near, np.exp(-0.5 * ((errors - ERROR_MEAN) / LEAST_ERROR) ** 2))
    # Far from the peak, where the sum would underflow, the likelihood still rises towards it.
    return np.asarray(averaged + np.exp(_LOGITS - 280))
