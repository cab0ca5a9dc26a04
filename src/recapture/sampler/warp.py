"""Fitting the map from white values to standard deviations."""

import numpy as np

from recapture.arrays import Floats
from recapture.sampler.hamiltonian import Warp

_NORMAL_95 = 1.645


def fit_warp(draws: Floats, previous: Warp) -> Warp:
    """Match the quantiles and correlations of (variance, draw) values of log(sd - lower)."""
    count = draws.shape[1]
    trust = count / (count + 30)
    low, centre, high = np.sort(draws)[:, np.round(np.array([0.05, 0.5, 0.95]) * (count - 1)).astype(int)].T
    scale = np.maximum((high - low) / (2 * _NORMAL_95), previous.scale / 4)
    skew = (high + low - 2 * centre) / (2 * scale * (np.hypot(1, _NORMAL_95) - 1))
    warp = Warp(previous.mixing, centre.copy(), scale, trust * np.clip(skew, -0.75, 0.75))
    t = _straighten(warp, draws)
    covariance = trust * (t @ t.T) / count + (1 - trust) * np.eye(len(t))
    return warp._replace(mixing=np.ascontiguousarray(np.linalg.cholesky(covariance)))


def unwarp(warp: Warp, values: Floats) -> Floats:
    """The white values that give (variance, chain) values of log(sd - lower)."""
    return np.linalg.solve(warp.mixing, _straighten(warp, values))


def _straighten(warp: Warp, values: Floats) -> Floats:
    skew = warp.skew[:, None]
    s = (values - warp.centre[:, None]) / warp.scale[:, None] + skew
    return np.asarray((s - skew * np.sqrt(s * s + 1 - skew**2)) / (1 - skew**2))
