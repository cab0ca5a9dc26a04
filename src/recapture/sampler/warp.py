"""Fitting the map from white values to standard deviations. Values here are each sd less its lower bound."""

import numpy as np
from scipy.special import ndtri

from recapture.arrays import Floats
from recapture.sampler.hamiltonian import Warp

# Knees to try, in posterior sds.
_KNEES = np.array([0.25, 0.5, 1, 2, 20])
_SHARES = np.array([0.005, 0.02, 0.05, 0.15, 0.5, 0.85, 0.95, 0.98, 0.995])
_SCORES = ndtri(_SHARES)


def first_warp(centre: Floats, log_scale: Floats) -> Warp:
    """Nearly log-normal, about a guess."""
    knee = _KNEES[-1] * centre
    return Warp(np.eye(len(centre)), _unbend(centre, knee), log_scale, np.zeros_like(centre), knee)


def fit_warp(draws: Floats) -> Warp:
    """Match the quantiles and correlations of (variance, draw) values, with the knee that matches best."""
    count = draws.shape[1]
    trust = count / (count + 30)
    quantiles = np.sort(draws)[:, np.round(_SHARES * (count - 1)).astype(int)]
    knee = _KNEES[:, None] * ((quantiles[:, -3] - quantiles[:, 2]) / 3.3 + 1e-3 * quantiles[:, 4])
    v = _unbend(quantiles, knee[..., None])
    low, centre, high = v[..., 2], v[..., 4], v[..., -3]
    scale = (high - low) / (2 * _SCORES[-3]) + 1e-4
    skew = trust * np.clip(
        (high + low - 2 * centre) / (2 * scale * (np.hypot(1, _SCORES[-3]) - 1)), -0.75, 0.75
    )
    candidates = Warp(np.empty(0), centre, scale, skew, knee)
    misfit = ((_straighten(candidates, quantiles) - _SCORES) ** 2).sum(axis=-1) + skew**2
    best = misfit.argmin(axis=0), np.arange(len(draws))
    warp = Warp(np.empty(0), *(values[best] for values in candidates[1:]))
    t = _straighten(warp, draws)
    covariance = trust * (t @ t.T) / count + (1 - trust) * np.eye(len(t))
    return warp._replace(mixing=np.ascontiguousarray(np.linalg.cholesky(covariance)))


def unwarp(warp: Warp, values: Floats) -> Floats:
    """The white values that give (variance, chain) values."""
    return np.linalg.solve(warp.mixing, _straighten(warp, values))


def _unbend(values: Floats, knee: Floats) -> Floats:
    """The inverse of knee log(1 + e^v)."""
    return np.asarray(values / knee + np.log(-np.expm1(-np.maximum(values / knee, 1e-15))))


def _straighten(warp: Warp, values: Floats) -> Floats:
    centre, scale, skew, knee = (column[..., None] for column in warp[1:])
    s = (_unbend(values, knee) - centre) / scale + skew
    return np.asarray((s - skew * np.sqrt(s * s + 1 - skew**2)) / (1 - skew**2))
