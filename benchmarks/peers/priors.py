"""The spline bases and the data-dependent prior of `btspas`, for both JAGS and PyMC."""

from itertools import pairwise

import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import block_diag
from scipy.special import logit

from .season import Season


def basis(x: np.ndarray, knots: np.ndarray, degree: int = 3) -> np.ndarray:
    """B-splines as (x, coefficient), on the whole knot sequence, outer knots included."""
    return BSpline.design_matrix(x, knots, degree, extrapolate=True).toarray()


def segment_bases(season: Season) -> list[np.ndarray]:
    """A basis for each segment of each group, in the order of the season's present cells."""
    bases = []
    for present in season.present:
        start = int(present.argmax())
        edges = [start, *(jump for jump in season.jumps if start < jump < season.size), season.size]
        for size in (end - begin for begin, end in pairwise(edges)):
            if len(season.groups) > 1:
                inner = np.arange(4, size if start else size + 1, 4) / (size + 1)
            else:
                inner = np.arange(5, size, 4) / (size + 1) if size > 7 else np.array([0.5])
            bases.append(basis(np.arange(1, size + 1) / (size + 1), np.r_[[0] * 4, inner, [1] * 4]))
    return bases


def from_differences(bases: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Matrices that give the curve from each basis's first two coefficients, and its second differences."""
    designs = []
    for one in bases:
        identity = np.eye(one.shape[1])
        designs.append(one @ np.linalg.inv(np.vstack([identity[:2], np.diff(identity, 2, axis=0)])))
    return block_diag(*(one[:, :2] for one in designs)), block_diag(*(one[:, 2:] for one in designs))


def intercept_prior(season: Season) -> tuple[float, float]:
    """Mean and sd of the intercept of logit p."""
    marked, recaptured = season.marked, np.nansum(season.recaptured, axis=1)
    mean = logit(min(recaptured.sum(), marked.sum() - 0.5) / marked.sum())
    return mean, 2 if season.indirect else max(logit((recaptured + 0.5) / (marked + 1)).std(ddof=1), 0.1)


def capture_precision_limit(season: Season) -> float:
    return np.inf if season.travel or len(season.groups) > 1 else 10
