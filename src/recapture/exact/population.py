"""The posterior of a closed population's size after two visits.

It is a sum over whole numbers, with a tail that falls only as a power. Terms near the mode are added
one by one. Further out, where neighbours barely differ, each block of terms is a Gauss-Legendre
integral. Blocks widen geometrically until what is left is below the rounding error of double precision.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlog1py

from recapture.arrays import Floats
from recapture.counting import first_true

LIKELIHOODS = ("hypergeometric", "binomial")
PRIORS = ("flat", "reciprocal")
_ONE_BY_ONE = 1024  # terms on each side of the mode
_GROWTH = 1.15
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(6)


@dataclass(frozen=True)
class PopulationPosterior:
    """The distribution of N. It must be proper: `tail_power` above 1, or a `max_population`."""

    marked: int
    caught: int
    recaptured: int
    likelihood: str = "hypergeometric"
    prior: str = "flat"
    max_population: int | None = None

    @property
    def seen(self) -> int:
        """The different animals handled, and so the least that N can be."""
        return self.marked + self.caught - self.recaptured

    @property
    def tail_power(self) -> int:
        """With no upper bound, the tail falls as N to minus this power."""
        return self.recaptured + (self.prior == "reciprocal")

    def has_moment(self, order: int) -> bool:
        """Whether the mean of N to this power exists; at 0, whether the posterior does."""
        return self.max_population is not None or self.tail_power > order + 1

    def mass(self, sizes: ArrayLike) -> Floats:
        """P(N = size)."""
        sizes = np.asarray(sizes, dtype=float)
        inside = np.clip(sizes, self.seen, self._largest)
        return np.where(sizes == inside, self._height(inside) / self._table[1][-1], 0.0)

    def cdf(self, sizes: ArrayLike) -> Floats:
        """P(N <= size)."""
        edges, sums = self._table[:2]
        ends = np.clip(np.floor(np.asarray(sizes, dtype=float)) + 0.5, edges[0], edges[-1])
        return self._sum_to(ends) / float(sums[-1])

    def quantile(self, shares: ArrayLike) -> Floats:
        """The smallest N at which `cdf` reaches each share."""
        edges, sums = self._table[:2]
        goal = np.clip(np.asarray(shares, dtype=float), 1e-300, 1) * sums[-1]
        cell = np.searchsorted(sums, goal) - 1
        left, width = edges[cell], edges[cell + 1] - edges[cell]
        x = left + width * (goal - sums[cell]) / (sums[cell + 1] - sums[cell])
        # That is exact where a cell is a single term; within a block, Newton's method finishes the job.
        for _ in range(8 if (width > 1).any() else 0):
            step = np.where(width > 1, (goal - self._sum_to(x)) / (self._height(x) + 1e-300), 0)
            x = np.clip(x + step, left, left + width)
            if (np.abs(step) < 1e-5 * width).all():
                break
        return np.asarray(np.maximum(np.ceil(x - 0.5 - 1e-9), self.seen))

    def moments(self, power: int = 1) -> tuple[float | None, float | None]:
        """The mean and sd of N to this power; None for one that does not exist."""
        _, sums, nodes, masses = self._table
        values = nodes**power
        mean = float((masses * values).sum() / sums[-1])
        sd = math.sqrt((masses * (values - mean) ** 2).sum() / sums[-1])
        return mean if self.has_moment(power) else None, sd if self.has_moment(2 * power) else None

    def mode(self, tilt: int = 0) -> float:
        """Where the mass times N to the power `tilt` peaks. A tilt of 2 gives the density of 1/N."""
        top = min(self.max_population or 1000 * self._scale, 1000 * self._scale)
        peak = first_true(lambda size: self._log_step(size, tilt) < 0, self.seen + 1, top) - 1
        return peak if peak < top else self.max_population or math.inf

    def densest(self, level: float, tilt: int = 0) -> tuple[float, float]:
        """The highest-density interval, with density as in `mode`."""
        peak = self.mode(tilt)
        low, high = float(self.seen), min(peak, float(self.quantile(1 - level)))
        # Find the last start for which the term left out below is no denser than the last one taken in.
        while high - low >= max(1, 1e-10 * low):
            starts = np.unique(np.round(np.linspace(low + 1, high, 128)))
            ends = self.quantile(self.cdf(starts - 1) + level)
            excess = self._log_mass(starts - 1) - self._log_mass(ends) + tilt * np.log((starts - 1) / ends)
            good = int(np.argmax(np.append(excess > 0, True)))
            low, high = starts[good - 1] if good else low, starts[good] - 1 if good < len(starts) else high
        end = float(self.quantile(self.cdf(low - 1) + level))
        return float(low), max(end, peak)

    @property
    def _scale(self) -> int:
        return self.seen + self.marked * self.caught // (self.recaptured + 1)

    @property
    def _largest(self) -> float:
        # Whatever moment exists has terms that fall at least as 1/N^2, so 1e-18 of it lies beyond this.
        return float(self.max_population or 1e18 * self._scale)

    def _log_mass(self, sizes: Floats) -> Floats:
        """Up to a constant, and smooth between whole numbers."""
        m, c, r = self.marked, self.caught, self.recaptured
        if self.likelihood == "binomial":
            # The floor matters only at N = marked, where the factor in front is 0.
            value = xlog1py(c - r, -m / np.maximum(sizes, m)) - r * np.log(sizes)
        else:
            fewer = min(m, c)  # The likelihood is symmetric, and the smaller count rounds less.
            value = _log_rising(sizes - self.seen + 1, fewer - r) - _log_rising(sizes - fewer + 1, fewer)
        return np.asarray(value - (self.tail_power - r) * np.log(sizes))

    def _log_step(self, size: int, tilt: int) -> float:
        """log(mass(size) / mass(size - 1)), accurate even where the peak is too flat for `_log_mass`."""
        m, c, r = self.marked, self.caught, self.recaptured
        shrink = math.log1p(-1 / size)
        if self.likelihood == "binomial":
            step = c * shrink - ((c - r) * math.log1p(-1 / (size - m)) if c > r else 0)
        else:
            step = math.log1p((m * c - size * r) / (size * (size - self.seen)))
        return step + (self.tail_power - r - tilt) * shrink

    @cached_property
    def _peak(self) -> tuple[float, float]:
        mode = self.mode()
        return mode, float(self._log_mass(np.array(float(mode))))

    def _height(self, sizes: Floats) -> Floats:
        return np.asarray(np.exp(self._log_mass(sizes) - self._peak[1]))

    def _blocks(self, left: Floats, right: Floats) -> tuple[Floats, Floats]:
        """Nodes that stand for the terms between two edges, along a new last axis, and their masses."""
        half = (right - left)[..., None] / 2
        nodes = left[..., None] + half * (1 + _NODES)
        nodes = np.where(np.abs(nodes - self._peak[0]) < _ONE_BY_ONE + 0.5, np.round(nodes), nodes)
        return nodes, half * _WEIGHTS * self._height(np.maximum(nodes, self.seen - 0.5))

    def _sum_to(self, x: Floats) -> Floats:
        edges, sums = self._table[:2]
        cell = np.searchsorted(edges, x, side="right") - 1
        return np.asarray(sums[cell] + self._blocks(edges[cell], x)[1].sum(axis=-1))

    @cached_property
    def _table(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The edges of cells (at halves), the sum up to each edge, and every node with its mass."""
        mode, seen, largest = self._peak[0], self.seen, self._largest
        steps = np.round(_GROWTH ** np.arange(math.log(largest, _GROWTH) + 1))
        singles = np.arange(max(seen, mode - _ONE_BY_ONE), min(largest, mode + _ONE_BY_ONE) + 1, dtype=float)
        rising = seen - 1 + steps[steps < mode - seen]
        starts = np.concatenate([singles, singles[-1:] + 1, mode + steps, mode - steps, rising, [seen]])
        edges = np.unique(np.clip(starts, seen, largest + 1)) - 0.5
        left, right = edges[:-1], edges[1:]
        wide = right - left > 1
        nodes, masses = self._blocks(left[wide], right[wide])
        terms, cells = left[~wide] + 0.5, np.empty(len(left))
        cells[wide], cells[~wide] = masses.sum(axis=1), self._height(terms)
        sums = np.concatenate([[0], np.cumsum(cells)])
        return edges, sums, np.append(terms, nodes), np.append(cells[~wide], masses)


def _log_rising(x: Floats, terms: int) -> Floats:
    """log Gamma(x + terms) - log Gamma(x), by Stirling's series where subtracting would lose the answer."""
    end = x + terms
    series = (x - 0.5) * np.log1p(terms / x) + terms * (np.log(end) - 1 - 1 / (12 * x * end))
    small = x < 1000
    return np.where(small, gammaln(end) - gammaln(x), series) if small.any() else series
