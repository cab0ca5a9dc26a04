"""How the points scatter about the curve, and where that is not as the model takes it."""

from collections.abc import Iterator

import numpy as np
from scipy.special import fdtrc, ndtri, stdtrit

from recapture.arrays import Floats
from recapture.notices import caution, remedy
from recapture.options.regression import MOST_KNOTS
from recapture.regression.points import Points

FALSE_ALARM = 0.001
FEWEST_TO_JUDGE = 12
EXACT = 1e-4  # of the sd of y: smaller residuals are only the error of sampling
# In a long table the least departure is significant, so each must also be large enough to matter.
LEAST_CORRELATION, LEAST_RATIO = 0.3, 2.5


def rough_scatter(x: Floats, y: Floats) -> float:
    """The sd of y, from how far each point is off the line between its neighbours."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    span = x[2:] - x[:-2]
    share = np.divide(x[1:-1] - x[:-2], span, out=np.full(len(span), 0.5), where=span > 0)
    off = y[1:-1] - (1 - share) * y[:-2] - share * y[2:]
    return float(np.sqrt(np.mean(off**2 / (1 + share**2 + (1 - share) ** 2))))


def misfits(points: Points, fitted: Floats) -> Iterator[str]:
    """The first fault that is found, since each can pass for those after it."""
    residuals = points.y - fitted
    if len(residuals) >= FEWEST_TO_JUDGE and residuals.std() > EXACT * points.y.std():
        found = _outlier(points, residuals) or _drift(points, residuals) or _uneven(points, fitted, residuals)
        yield from [found] if found else []


def _drift(points: Points, residuals: Floats) -> str | None:
    """Whether neighbours in x lie on the same side of the curve. Points that share an x count as one."""
    _, place = np.unique(points.x, return_inverse=True)
    sums = np.bincount(place, residuals) / np.sqrt(np.bincount(place))
    correlation = float(sums[1:] @ sums[:-1]) / max(float(sums @ sums), 1e-300)
    if correlation < max(LEAST_CORRELATION, ndtri(1 - FALSE_ALARM) / np.sqrt(len(sums))):
        return None
    return caution(
        "curve_misses",
        "The points stay on one side of the curve for long stretches, so it misses some of their shape, and "
        "its band is too narrow.",
        remedy(f"Use more knots, up to {MOST_KNOTS}", knots=None),
        remedy(f"If most values of {points.x_name} are crowded at one end, use their logarithms"),
    )


def _uneven(points: Points, fitted: Floats, residuals: Floats) -> str | None:
    """The lowest third of the curve against the highest. Mean sizes are little moved by one wild point."""
    low, _, high = np.array_split(abs(residuals[np.argsort(fitted, kind="stable")]), 3)
    least, most = sorted(float(np.sort(third)[:-1].mean()) for third in (low, high))
    ratio, freedom = most / max(least, 1e-9 * most, 1e-300), len(high) / 2
    if ratio < LEAST_RATIO or 2 * fdtrc(freedom, freedom, ratio**2) > FALSE_ALARM:
        return None
    return caution(
        "uneven_scatter",
        f"The scatter changes with the level of {points.y_name}, so the intervals are too wide in some "
        "places and too narrow in others.",
        remedy(f"If it grows with {points.y_name}, fit its logarithm"),
    )


def _outlier(points: Points, residuals: Floats) -> str | None:
    worst, count = int(abs(residuals).argmax()), len(residuals)
    sd = np.sqrt(np.mean(np.delete(residuals, worst) ** 2))
    by_luck = sd * stdtrit(count / 2, 1 - FALSE_ALARM / (2 * count))
    # Where several are nearly as far out, the fault is not that point's.
    if abs(residuals[worst]) <= max(by_luck, 2 * np.sort(abs(residuals))[-4]):
        return None
    (x,) = points.shown(points.x[[worst]])
    return caution(
        "outlier",
        f"Where {points.x_name} is {f'{x:g}' if isinstance(x, float) else x}, the {points.y_name} of "
        f"{points.y[worst]:g} lies far from the curve. It bends the curve and widens every interval.",
        remedy("If it is a slip, correct it or empty its cell"),
    )
