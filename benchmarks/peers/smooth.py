"""The `smooth` model of docs/smooth.md, for one season, as matrices that multiply independent normals."""

import numpy as np
from scipy.linalg import block_diag

from .priors import basis
from .season import Season

# Normal priors, as (mean, sd).
CAPTURE_LEVEL, CAPTURE_SLOPE = (-3.3, 2), (0, 0.5)
LEVEL, TILT, HUMP, JUMP = (5, 5), (0, 1), (-3, 1), (0, 3)
# Each sd is a floor plus an exponential that has 5% above a bound, as (bound, floor).
SDS = {
    "capture_drift": (1.8, 0.3),
    "capture_noise": (0.7, 0),
    "run_curve": (2, 0),
    "run_pulse": (3, 0.6),
    "run_noise": (1.5, 0.1),
}
DRIFT_CORRELATION, PULSE_CORRELATION, KNOT_CORRELATION, SEASON_CORRELATION = 0.9, 0.6, 0.5, 0.5
KNOT_DAYS, USUAL_DAYS = 21, 238


def autoregression(correlation: float, times: np.ndarray) -> np.ndarray:
    """The matrix that makes a stationary AR(1) at these times out of independent normals."""
    return np.linalg.cholesky(correlation ** abs(times[:, None] - times))


def hump_and_curve(size: int, days: float) -> tuple[np.ndarray, np.ndarray]:
    """The columns 1, t and t squared; and the matrix that makes the spline out of independent normals."""
    day = days * (np.arange(size) - (size - 1) / 2)
    intervals = int(np.ceil(size * days / KNOT_DAYS))
    spline = basis(day, KNOT_DAYS * (np.arange(-3, intervals + 4) - intervals / 2))
    hump = np.vander(2 * day / max(size * days, USUAL_DAYS), 3, increasing=True)
    return hump, spline @ autoregression(KNOT_CORRELATION, np.arange(intervals + 3))


def matrices(season: Season) -> dict[str, np.ndarray]:
    """Rows are strata for capture, and present cells for the run. `*_prior` has each column's mean and sd."""
    if season.travel:
        raise ValueError("The peers' smooth model has no travel time.")
    weeks = np.arange(season.size) * season.days / 7
    fixed, priors, curves, pulses = [], [], [], []
    for present in season.present:
        strata = np.flatnonzero(present)
        jumps = [jump for jump in season.jumps if jump > strata[0]]
        hump, curve = hump_and_curve(len(strata), season.days)
        fixed.append(np.c_[hump, strata[:, None] >= jumps])
        priors += [(LEVEL[0] + np.log(season.days / 7), LEVEL[1]), TILT, HUMP, *[JUMP] * len(jumps)]
        curves.append(curve)
        segments = np.split(strata, np.searchsorted(strata, jumps))
        pulses += [autoregression(PULSE_CORRELATION, weeks[segment]) for segment in segments]
    slopes = [np.divide(CAPTURE_SLOPE, sd) for sd in season.covariates.std(axis=0)]
    return {
        "capture_fixed": np.c_[np.ones(season.size), season.covariates],
        "capture_prior": np.array([CAPTURE_LEVEL, *slopes]),
        "capture_drift": autoregression(DRIFT_CORRELATION, weeks),
        "run_fixed": block_diag(*fixed),
        "run_prior": np.array(priors),
        "is_level": np.concatenate([np.arange(columns.shape[1]) == 0 for columns in fixed]),
        "run_curve": block_diag(*curves),
        "run_pulse": block_diag(*pulses),
    }
