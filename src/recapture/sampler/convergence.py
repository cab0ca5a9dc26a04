"""Rank-normalised split R-hat and effective sample size (Vehtari et al. 2021), for many quantities at once.

ArviZ has these, and the tests hold us to its values, but importing it takes longer than a whole fit.
Every function takes (quantity, chain, draw) and returns NaN for a quantity that is constant.
"""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from recapture.arrays import Floats


def split(draws: Floats) -> Floats:
    """Each chain's halves as two chains."""
    half = draws.shape[2] // 2
    return np.concatenate([draws[..., :half], draws[..., draws.shape[2] - half :]], axis=1)


@lru_cache(maxsize=4)
def _scores(count: int) -> Floats:
    """The Normal score of each rank, in half ranks since ties share theirs."""
    return np.asarray(ndtri((np.arange(2 * count) / 2 + 5 / 8) / (count + 1 / 4)), np.float32)


def normal_scores(draws: Floats) -> Floats:
    flat = draws.reshape(len(draws), -1)
    count = flat.shape[1]
    scores, table = np.empty(flat.shape, np.float32), _scores(count)
    for values, row in zip(flat, scores, strict=True):
        order = values.argsort()
        ordered = values[order]
        ends = np.append(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1, count)
        lengths = np.diff(ends, prepend=0)
        row[order] = np.repeat(table[2 * ends - lengths - 1], lengths)
    return scores.reshape(draws.shape)


def _variances(chains: Floats) -> tuple[Floats, Floats, Floats]:
    """The centred draws, the variance within chains, and the estimate of the posterior's."""
    length, means = chains.shape[2], chains.mean(axis=2, keepdims=True)
    centred = chains - means
    within = np.einsum("qcd,qcd->qc", centred, centred).mean(axis=1, dtype=float) / (length - 1)
    pooled = within * (length - 1) / length + means[..., 0].var(axis=1, ddof=1)
    return centred, within, np.where(np.ptp(chains, axis=(1, 2)) > 0, pooled, np.nan)


def scale_reduction(chains: Floats) -> Floats:
    _, within, pooled = _variances(chains)
    with np.errstate(divide="ignore"):
        return np.sqrt(pooled / within)


def effective_size(chains: Floats) -> Floats:
    """By Geyer's initial monotone sequence, lag by lag, since most quantities need only a few lags."""
    centred, within, pooled = _variances(chains)
    total, length = chains[0].size, chains.shape[2]
    time, last = np.full(len(chains), -1.0), np.full(len(chains), np.inf)
    active = np.flatnonzero(~np.isnan(pooled))
    centred = centred[active]

    def correlation(lag: int) -> Floats:
        products = np.vecdot(centred[..., lag:], centred[..., : length - lag]).sum(axis=1, dtype=float)
        return np.asarray(1 - (within[active] - products / total) / pooled[active])

    for lag in range(0, length - 1, 2):
        even = correlation(lag) if lag else np.ones(len(active))
        pair = even + correlation(lag + 1)
        going = (pair > 0) & (lag + 4 < length)
        last[active] = np.minimum(last[active], pair)
        time[active] += np.where(going, 2 * last[active], np.maximum(even, 0))
        if not going.all():
            active, centred = active[going], centred[going]
        if not len(active):
            break
    return np.where(np.isnan(pooled), np.nan, total / np.maximum(time, 1 / np.log10(total)))


def bulk_size_and_rhat(draws: Floats) -> tuple[Floats, Floats]:
    chains = split(draws)
    scores = normal_scores(chains)
    with np.errstate(invalid="ignore"):
        folded = normal_scores(abs(chains - np.median(chains, axis=(1, 2), keepdims=True)))
    return effective_size(scores), np.fmax(scale_reduction(scores), scale_reduction(folded))


def quantile_size(draws: Floats, quantiles: Floats) -> Floats:
    """The effective sample size for each quantity's given quantile."""
    return effective_size(split((draws <= quantiles[:, None, None]).astype(np.float32)))
