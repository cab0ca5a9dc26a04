"""The counts that a fit used, with their chances in each draw: what the checks compare."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, xlog1py, xlogy

from recapture.arrays import Floats, Integers
from recapture.season.model.faults import with_least_error
from recapture.season.model.passage import LEAST_SHARE, VAST
from recapture.season.model.reach import reach
from recapture.season.results.estimate import RunEstimate


class Samples(NamedTuple):
    """Multinomial samples: each of `size` fish has `chance` of being in each cell, and `counts` were.

    `size` is (draw, sample), `chance` (draw, sample, cell), and `counts` (sample, cell) or like `chance`.
    A binomial sample has one cell. An unobserved cell has no chance and a count of 0.
    """

    size: Floats
    chance: Floats
    counts: Floats

    def deviance(self) -> Floats:
        """Minus twice the log likelihood, by draw."""
        left, total = self.size, xlogy(self.counts, self.chance).sum(axis=2)
        for counts in np.moveaxis(self.counts, -1, 0):
            total -= np.log1p(left) + betaln(left - counts + 1, counts + 1)
            left = left - counts
        return np.asarray(-2 * (total + xlog1py(left, -np.minimum(self.chance.sum(axis=2), 1))).sum(axis=1))

    def freeman_tukey(self) -> Floats:
        expected = self.size[..., None] * self.chance
        return np.asarray(((np.sqrt(self.counts) - np.sqrt(expected)) ** 2).sum(axis=(1, 2)))

    def simulated(self, generator: np.random.Generator) -> "Samples":
        """With counts drawn afresh in each draw."""
        size = np.minimum(self.size, VAST)
        chance = self.chance * np.maximum(self.size / VAST, 1)[..., None]
        chance /= np.maximum(chance.sum(axis=2, keepdims=True), 1)
        cells = np.concatenate([chance, np.zeros((*size.shape, 1))], axis=2)
        counts = generator.multinomial(size.astype(np.int64), cells)
        return self._replace(counts=counts[..., :-1].astype(float))


def spread_draws(fit: RunEstimate, most: int) -> Integers:
    """Up to `most` draws, evenly spaced through the chains laid end to end."""
    count = fit.diagnostics.chains * fit.diagnostics.draws
    return np.linspace(0, count - 1, min(most, count)).astype(int)


def picked(fit: RunEstimate, name: str, draws: Integers) -> Floats:
    return np.asarray(fit.draws[name][np.divmod(draws, fit.diagnostics.draws)], float)


def routes(fit: RunEstimate, draws: Integers) -> tuple[Integers, Floats]:
    """Where marks can be recaptured, as (trial, lag), and what multiplies p there in each draw."""
    found = reach(fit.outline, lambda name: picked(fit, name, draws))
    return fit.outline.recovery, np.broadcast_to(found, (len(draws), *fit.outline.exposure.shape))


def recaptures(fit: RunEstimate, draws: Integers) -> Samples:
    releases, (strata, reaches) = fit.trapping.releases, routes(fit, draws)
    chances = reaches * picked(fit, "capture_probability", draws)[:, strata]
    if "trial_chance" in fit.draws:
        shares = chances / np.maximum(chances.sum(axis=2, keepdims=True), 1e-300)
        chances = shares * _trial_chances(fit, draws)[..., None]
    marked = np.broadcast_to(releases.marked, chances.shape[:2])
    return Samples(marked, chances, np.nan_to_num(releases.recaptured))


def _trial_chances(fit: RunEstimate, draws: Integers) -> Floats:
    """As (draw, trial). Without the least error, large trials would seem not to fit."""
    releases, generator = fit.trapping.releases, np.random.default_rng([fit.options.seed or 0, 5, draws[0]])
    chances = np.clip(picked(fit, "trial_chance", draws), 1e-30, 1 - 1e-9)
    erring = with_least_error(chances, releases.marked, np.nansum(releases.recaptured, axis=1), generator)
    return np.where(fit.outline.meets_no_known_p(fit.outline.recovery), erring, chances)


def _share_caught(fit: RunEstimate, draws: Integers) -> Floats:
    """As (draw, stratum). Where fish pass unevenly, the catch and their number tell how many met the trap."""
    trapping, unevenness = fit.trapping, fit.outline.unevenness
    caught = picked(fit, "capture_probability", draws) * trapping.effort * trapping.gear
    # Under a vague prior p can underflow, and U was then drawn as if it were this.
    caught = np.maximum(caught, LEAST_SHARE)
    catch = fit.outline.grouping.whole.catch[0]
    uneven = (unevenness > 0) & ~np.isnan(catch)
    weight = 1 / (unevenness * (1 - trapping.effort) ** 2)[uneven]
    usual, fish = caught[:, uneven], picked(fit, "unmarked", draws)[:, uneven]
    missed = fish - catch[uneven] + weight * np.maximum(1 / usual - 1, 1e-3)
    generator = np.random.default_rng([fit.options.seed or 0, 4, draws[0]])
    caught[:, uneven] = np.clip(generator.beta(catch[uneven] + weight, missed), LEAST_SHARE, 1 - 1e-9)
    return caught


def catches(fit: RunEstimate, draws: Integers) -> Samples:
    """A binomial sample for each counted column and stratum, or for the whole catch if some is unassigned.

    Given the clipped catch, the unclipped is a sum of two binomials. It is taken as one with the same mean.
    """
    grouping = fit.outline.grouping.whole if fit.outline.grouping.unassigned.any() else fit.outline.grouping
    catch, shares = grouping.catch, grouping.shares
    fish = picked(fit, "group_unmarked", draws) if len(catch) > 1 else picked(fit, "unmarked", draws)[:, None]
    caught = _share_caught(fit, draws)
    size, chance = fish.copy(), caught[:, None] * shares.diagonal().T
    for wild, hatchery in np.argwhere(shares.any(axis=2) & ~np.eye(len(shares), dtype=bool)):
        left = fish[:, hatchery] - np.nan_to_num(catch[hatchery])
        missed = 1 - chance[:, hatchery] * ~np.isnan(catch[hatchery])
        size[:, wild] += left
        expected = caught * (fish[:, wild] + left * shares[wild, hatchery] / missed)
        chance[:, wild] = expected / np.maximum(size[:, wild], 1)
    counted = ~np.isnan(catch)
    return Samples(size[:, counted], chance[:, counted, None], catch[counted, None])
