"""Leaps between two peaks keep their weights, and cross where the other moves cannot."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

from recapture.models.builder import Builder, Sd
from recapture.models.counts import TABLE_GRID
from recapture.models.priors import Normal
from recapture.sampler import mirrors
from recapture.sampler.chains import Chains
from recapture.sampler.convergence import bulk_size_and_rhat

TABLE = np.log(0.7 * stats.norm.pdf(TABLE_GRID, -4, 0.35) + 0.3 * stats.norm.pdf(TABLE_GRID, -2, 0.3) + 1e-30)


def parents():
    """(draw, chain) draws of the mean of a logit whose likelihood has two peaks."""
    builder, one = Builder(), np.ones(1)
    own = builder.normal(builder.draw(Normal(-3, 1)), Sd(0, 0.5))
    builder.guess(own, -3)
    share = builder.counts.share(own.unknowns)
    builder.counts.multinomial(100 * one, np.zeros(1, int), 3 * one, one, [share], tables=TABLE[None])
    with ThreadPoolExecutor(1) as executor:
        chains = Chains(builder.posterior(), 8, np.random.SeedSequence(1), executor)
        list(chains.warm_up(300))
        blocks = chains.sample(3000, 1, lambda unknowns, sds, generator: unknowns[:, 0])
        return np.concatenate([np.hstack(block) for block, _ in blocks])


def test_leaps_weigh_two_peaks_rightly_and_sooner(check_mean, monkeypatch):
    weights = np.exp(TABLE) * stats.norm.pdf(TABLE_GRID, -3, np.hypot(1, 0.5))
    leaping = parents()
    check_mean(leaping, -3 + 0.8 * (np.average(TABLE_GRID, weights=weights) + 3))
    monkeypatch.setattr(mirrors, "MOST_MIRRORS", 0)
    with_leaps, without = (bulk_size_and_rhat(draws.T[None])[0][0] for draws in (leaping, parents()))
    assert with_leaps > 3 * without


def test_the_peaks_of_draws_are_found_though_one_is_small():
    random = np.random.default_rng(1)
    draws = np.append(random.normal(0, 1, 900), random.normal(8, 1, 100))
    assert mirrors.peaks(draws) == pytest.approx([0, 8], abs=0.4)
