"""The chance of recapture in each trial, given all the other trials.

Weighting draws by 1/likelihood fails where every stratum has its own effect, since that effect follows its
trial. So the effect is integrated out, and so is its sd, which one bad trial inflates. Only the trend is left
to be weighted. Both integrals are sums over grids, and the work grows linearly with the trials.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, expit, logit, ndtr, softmax

from recapture.arrays import Floats, Integers
from recapture.counting import log_binomial, log_choose
from recapture.models.priors import Beta, Fixed, Prior, SdPrior
from recapture.season.checks.observations import picked
from recapture.season.model.faults import LEAST_ERROR, falls_further
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.new_trials import sd_draws

_STEP, _MOST_POINTS, _MOST_KNOWN_POINTS, _TINY = 0.05, 500, 200, 1e-100


class Predicted(NamedTuple):
    """`chances` and their relative `weights` are (trial, point). `score` is the real count's log chance."""

    chances: Floats
    weights: Floats
    score: Floats


def from_known(marked: Floats, recaptured: Floats, drawn: Floats) -> Predicted:
    """Where p is known, the (draw, trial) chances vary only with travel time and availability."""
    chances = np.sort(drawn.T)[:, :: 1 + len(drawn) // _MOST_KNOWN_POINTS]
    likelihood = np.exp(log_binomial(marked[:, None], recaptured[:, None], chances))
    return Predicted(chances, np.ones(chances.shape), np.log(np.maximum(likelihood.mean(axis=1), _TINY)))


def from_beta(prior: Prior, units: Integers, marked: Floats, recaptured: Floats, reach: Floats) -> Predicted:
    """Beta-binomial, and exact unless something scales p: then a trial counts as that share of its marks."""
    assert isinstance(prior, Beta)
    missed = np.maximum(marked * reach - recaptured, 0)
    a = prior.a + np.bincount(units, recaptured)[units] - recaptured
    b = prior.b + np.bincount(units, missed)[units] - missed
    b = np.maximum((a + b) / reach - a, b / reach / 2)  # Extra gear cannot take the chance past 1.
    logits = np.log(a / b)[:, None] + np.sqrt(1 / a + 1 / b)[:, None] * np.linspace(-10, 10, 201)
    density = a[:, None] * logits - (a + b)[:, None] * np.logaddexp(0, logits)
    score = log_choose(marked, recaptured) + betaln(a + recaptured, b + marked - recaptured) - betaln(a, b)
    return Predicted(expit(logits), softmax(density, axis=1), score)


def from_trend(
    fit: RunEstimate, draws: Integers, marked: Floats, recaptured: Floats, trend: Floats, reach: Floats
) -> Predicted:
    """`trend` is p without its noise, and `reach` what multiplies it, each as (draw, trial, lag)."""
    most = reach.sum(axis=2).max(axis=0)
    centres = logit(np.clip((trend * reach).sum(axis=2) / most, 1e-7, 1 - 1e-7))
    own = logit(np.minimum((recaptured + 0.5) / (marked + 1) / most, 1 - 0.5 / (marked + 1)))
    errors = np.sqrt(1 / (recaptured + 0.5) + 1 / (marked - recaptured + 0.5))
    low, high = min(own.min() - 4, centres.min() - 1), max(own.max() + 4, centres.max() + 1)
    step = max(min(_STEP, errors.min()), (high - low) / _MOST_POINTS)
    logits = np.arange(low, high, step)
    chances = most[:, None] * expit(logits)

    # A likelihood that is narrower than the grid's step is widened to it, and keeps its area.
    peak = log_binomial(marked[:, None], recaptured[:, None], np.minimum(recaptured / marked, most)[:, None])
    power = np.minimum(errors / (0.6 * step), 1)[:, None] ** 2
    widened = (
        peak
        + power * (log_binomial(marked[:, None], recaptured[:, None], chances) - peak)
        + np.log(power) / 2
    )
    likelihood = np.exp(np.maximum(widened, np.log(_TINY)))
    if failure := fit.outline.failure:
        likelihood = (1 - failure) * likelihood + failure * likelihood @ _falls(logits).T

    points = np.rint((centres - low) / step).astype(int)
    first, last = points.min(), points.max()
    cells = (points - first + (last + 1 - first) * np.arange(len(marked))).ravel()
    # Marks that arrive over several strata meet the average of those strata's noise.
    shares = reach.mean(axis=0) / reach.mean(axis=0).sum(axis=1, keepdims=True)
    averaging = np.sqrt((shares**2).sum(axis=1).mean())
    if fit.outline.failure is None:
        sds, log_prior = _noise_grid(fit, draws)
        sds = sds * averaging
    else:
        sds, log_prior = _scatter_grid(fit, draws, averaging)
    kernels = [_kernel(sd / step, len(logits), first, last) for sd in sds]
    marginals = [likelihood @ kernel.T for kernel in kernels]
    fits = [np.log(marginal).take(cells).reshape(points.shape).sum(axis=1) for marginal in marginals]
    weights = np.zeros(chances.shape)
    for kernel, marginal, chance_of_sd in zip(
        kernels, marginals, softmax(log_prior + fits, axis=0), strict=True
    ):
        mass = np.bincount(cells, chance_of_sd.repeat(len(marked)), marginal.size).reshape(marginal.shape)
        weights += np.maximum(mass / marginal, _TINY) @ kernel
    return Predicted(chances, weights, np.log((weights * likelihood).sum(axis=1) / weights.sum(axis=1)))


def _falls(logits: Floats) -> Floats:
    """(from, to): where a failure takes a trial's logit. The end points take what lies beyond them."""
    points, count = np.arange(len(logits)), len(logits)
    further = falls_further((np.arange(-count, count) - 0.5) * (logits[1] - logits[0]))
    at_or_below = further[count + points[:, None] - points[:-1]]
    return np.asarray(np.diff(at_or_below, axis=1, prepend=0, append=1))


def _scatter_grid(fit: RunEstimate, draws: Integers, averaging: float) -> tuple[Floats, Floats]:
    """As `_noise_grid`, for noise and error together. No bad trial inflates them, so a draw keeps its own."""
    noise, error = (sd_draws(fit, name).ravel()[draws] for name in ("capture_noise", "trial_error"))
    drawn = np.log((noise * averaging) ** 2 + error**2 + LEAST_ERROR**2) / 2
    low, high = np.quantile(drawn, [0.005, 0.999])
    edges = np.linspace(low, high, 12)
    nearest = abs(edges[:, None] - drawn).argmin(axis=0)
    return np.exp(edges), np.where(np.arange(len(edges))[:, None] == nearest, 0, -np.inf)


def _noise_grid(fit: RunEstimate, draws: Integers) -> tuple[Floats, Floats]:
    """Values of the noise's sd, and their log weights before the reported trials, as (sd, draw or 1)."""
    prior = fit.priors["capture_noise"][0]
    if isinstance(prior, Fixed):
        return np.array([prior.sd]), np.zeros((1, 1))
    assert isinstance(prior, SdPrior)
    drawn = np.log(np.maximum(picked(fit, "capture_noise", draws) - prior.lower, 1e-300))
    low, high = np.quantile(drawn, [0.005, 0.999])
    edges = np.linspace(low, high + 0.01, 12)
    if fit.trapping.trials.sum() < fit.setup.trapping.trials.sum():
        # The other seasons' trials hold the sd, so each draw keeps its own.
        nearest = abs(edges[:, None] - drawn).argmin(axis=0)
        return prior.lower + np.exp(edges), np.where(np.arange(len(edges))[:, None] == nearest, 0, -np.inf)
    # Without a bad trial the sd may lie far below any that was drawn.
    edges = np.concatenate([low - np.geomspace(5, min(edges[1] - low, 0.4), 10), edges])
    excess = np.exp((edges[1:] + edges[:-1]) / 2)
    sds = prior.lower + excess
    density = np.array(prior.terms()) @ [np.log(sds), sds**-2, 1 / sds, sds, sds**2]
    return sds, (density + np.log(excess * np.diff(edges)))[:, None]


def _kernel(sd: float, length: int, first: int, last: int) -> Floats:
    """Normal weights on a grid, about each centre from `first` to `last`. The ends take what lies beyond."""
    centres = np.arange(first, last + 1)
    bell = np.exp(np.maximum(-0.5 * (np.arange(-length, length) / sd) ** 2, np.log(_TINY)))
    kernel = np.lib.stride_tricks.sliding_window_view(bell, length)[length - centres] / (
        sd * np.sqrt(2 * np.pi)
    )
    kernel[:, 0] += ndtr((-0.5 - centres) / sd)
    kernel[:, -1] += ndtr((centres + 0.5 - length) / sd)
    return np.asarray(kernel / kernel.sum(axis=1, keepdims=True))
