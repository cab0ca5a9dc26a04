"""A fitted curve as plain data, and its predictions."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Mask
from recapture.errors import InputError
from recapture.inference.result import Result
from recapture.inference.statistics import interval_of
from recapture.models import splines
from recapture.models.builder import Builder
from recapture.options.regression import SplineOptions
from recapture.regression.points import Points

_AT_ONCE = 100


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Curve(Result):
    """A fitted curve. Its quantities are `noise_sd`, `smoothness` (lambda) and `coefficient[1]` onward.

    All but lambda are in the units of y.
    """

    points: Points
    options: SplineOptions

    def curve(self, x: Floats) -> Floats:
        """The curve, as (chain, draw, x). Beyond the data, its coefficients walk on at random."""
        points, options = self.points, self.options
        check_reach(points, x)
        low, high, intervals = points.x.min(), points.x.max(), options.knots - 1
        step, coefficients = (high - low) / intervals, self.draws["coefficient"]
        sd = points.y.std(ddof=1) / self.draws.get("smoothness", options.smoothness or 1.0)
        extra = [max(math.ceil(gap / step - 1e-9), 0) for gap in (low - x.min(), x.max() - high)]
        for side, count in enumerate(extra):
            generator = np.random.default_rng([options.seed or 0, 1 + side])
            # Each pass reverses the order, so the first extends the low end and the second the high.
            walk = list(np.moveaxis(coefficients, 2, 0))[::-1]
            for _ in range(count):
                walk.append(2 * walk[-1] - walk[-2] + sd * generator.standard_normal(walk[-1].shape))
            coefficients = np.stack(walk, axis=2)
        knots = splines.even_knots(
            low - extra[0] * step, high + extra[1] * step, intervals + sum(extra), options.degree
        )
        values = splines.spline(Builder().flat(coefficients.shape[2]), knots, x, options.degree)
        return values.at(coefficients.swapaxes(1, 2)).swapaxes(1, 2)

    def predict(self, x: Iterable[object] | None = None) -> pd.DataFrame:
        """The curve with its credible band, and the interval for a new y.

        By default at the values asked for with `predict=`, and where y is blank.
        """
        asked = (
            asked_for(self.points, self.options)
            if x is None
            else [self.points.position(value) for value in x]
        )
        return self._table(np.array(asked, float))

    def band(self, count: int = 201) -> pd.DataFrame:
        """As `predict`, at evenly spaced values from the least x to the greatest, predictions included."""
        ends = np.concatenate([self.points.x, asked_for(self.points, self.options)])
        x = np.linspace(ends.min(), ends.max(), count)
        return self._table(np.unique(x.round()) if self.points.dated and not self.points.timed else x)

    def _table(self, x: Floats) -> pd.DataFrame:
        # One set of errors serves every x, so that the interval for a new y is as smooth as the curve.
        noise, level = self.draws["noise_sd"][..., None], self.options.level
        errors = noise * np.random.default_rng(self.options.seed).standard_normal(noise.shape)
        rows = np.zeros((len(x), 6))
        for start in range(0, len(x), _AT_ONCE):
            curve = self.curve(x[start : start + _AT_ONCE])
            lower, median, upper = interval_of(curve, level)
            new = interval_of(np.concatenate([curve + errors, curve - errors]), level)
            rows[start : start + _AT_ONCE] = np.c_[
                curve.mean(axis=(0, 1)), median, lower, upper, new[0], new[2]
            ]
        table = pd.DataFrame(rows, columns=["mean", "median", "lower", "upper", "new_lower", "new_upper"])
        table.insert(0, "x", pd.Series(self.points.shown(x)))
        return table


def asked_for(points: Points, options: SplineOptions) -> Floats:
    blanks = points.blanks[_within_reach(points, points.blanks)]
    return np.concatenate([[points.position(value) for value in options.predict], blanks])


def _within_reach(points: Points, x: Floats) -> Mask:
    return np.asarray(abs(x - (points.x.min() + points.x.max()) / 2) <= 1.5 * np.ptp(points.x))


def check_reach(points: Points, x: Floats) -> None:
    if not (near := _within_reach(points, x)).all():
        raise InputError(
            f"Cannot predict at {points.shown(x[~near])[0]}: it is further beyond the data than their width."
        )
