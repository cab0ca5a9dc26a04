"""Leaps between two peaks, such as a trial makes when it may or may not have failed.

Chains seldom climb over the valley between. A mirror is a plane in the white values, midway between the two
peaks, and a leap proposes the chain's image in it.
"""

import numpy as np

from recapture.arrays import Floats, Integers
from recapture.sampler.lanes import WIDTH
from recapture.sampler.quartet import Quartet
from recapture.sampler.whitened import Whitened

# The mirrors share the leaps, so more would each be tried too seldom.
MOST_MIRRORS = 4
# A logit gets one if its draws are at least this much like those just before them.
SLOW_CORRELATION = 0.3
# A peak's draws overrule the guide where their mean is this many standard errors from it.
CLEAR = 4


def slowest(series: Floats) -> Integers:
    """Those of the (draw, unknown, chain) series that need a mirror."""
    centred = series - series.mean(axis=(0, 2), keepdims=True)
    lagged, variance = (centred[1:] * centred[:-1]).sum(axis=(0, 2)), (centred**2).sum(axis=(0, 2))
    correlations = lagged / (variance + 1e-100)
    order = np.argsort(-correlations, kind="stable")[:MOST_MIRRORS]
    order = order[correlations[order] > SLOW_CORRELATION]
    # The slowest sets the length of the fit, so it shares its leaps only with others nearly as slow.
    quickness = 1 - correlations[order]
    return np.asarray(order[quickness <= 2 * quickness.min(initial=1)])


def peaks(draws: Floats) -> Floats:
    """The means of the lower and the higher draws, split where that best sets them apart."""
    ordered = np.sort(draws, axis=None)
    below = np.arange(1, len(ordered))
    low = np.cumsum(ordered)[:-1] / below
    high = np.cumsum(ordered[::-1])[-2::-1] / below[::-1]
    best = (below * below[::-1] * (high - low) ** 2).argmax()
    return np.array([low[best], high[best]])


def fit_mirrors(
    target: Whitened, probe: Quartet, draws: Floats, unknowns: Integers, series: Floats
) -> Floats:
    """For each unknown, a plane's unit normal and then its distance from 0. The probe is only worked with.

    `draws` is (draw, value, chain), and `series` is (draw, one of these unknowns, chain).
    """

    def white(values: Floats) -> Floats:
        probe.state.values[:] = values
        probe.place(target)
        return probe.state.position.copy()

    size, mean, positions = probe.guide.size, draws.mean(axis=(0, 2)), np.hstack([*map(white, draws)])
    mirrors = []
    for k, response in enumerate(probe.guide.responses(draws, unknowns)):
        both, expected = peaks(series[:, k]), np.repeat(mean[:, None], WIDTH, axis=1)
        expected[:size, :2] += np.outer(response, both - mean[unknowns[k]])
        is_high = draws[:, unknowns[k]].ravel() > both.mean()
        low, high = map(_corrected, white(expected).T, (positions[:, ~is_high], positions[:, is_high]))
        normal = (high - low) / np.sqrt(((high - low) ** 2).sum())
        mirrors.append(np.append(normal, (normal * (high + low)).sum() / 2))
    return np.array(mirrors)


def _corrected(expected: Floats, positions: Floats) -> Floats:
    """Where the guide expects a peak, but for the values in which its draws clearly lie elsewhere."""
    count = max(positions.shape[1], 1)
    gaps = (positions - expected[:, None]).sum(axis=1) / count
    return np.asarray(expected + gaps * (abs(gaps) > CLEAR / np.sqrt(count)))
