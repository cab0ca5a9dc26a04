"""The compiled density and its gradient, against the same arrays read with SciPy."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.interpolate import CubicHermiteSpline
from scipy.special import expit, logit

from benchmarks.designs import EVERYTHING
from benchmarks.prior_draws import PriorDraw
from recapture import Model, read_seasons
from recapture.models.builder import Builder
from recapture.models.counts import TABLE_GRID
from recapture.options.fitting import FitOptions
from recapture.sampler import hamiltonian, warp
from recapture.sampler.chains import Chains
from recapture.sampler.cholesky import PANEL
from recapture.sampler.lanes import WIDTH, lanes
from recapture.sampler.posterior import indices
from recapture.sampler.quartet import Tuning
from recapture.season.model import assembly
from recapture.season.model.assembly import Assembly
from recapture.season.model.outlining import outline_of
from recapture.season.model.setup import set_up


def slices(starts):
    return [slice(start, end) for start, end in pairwise(starts)]


def log_posterior(posterior, unknowns, sds):
    """As the docstrings of `posterior.py` define it."""
    rows, model = posterior.rows, posterior.likelihood
    matrix = sparse.csr_array((rows.weights, rows.unknowns, rows.starts), (rows.ends[-1], len(unknowns) + 1))
    scales = np.repeat([1, *sds], np.diff(rows.ends, prepend=0))
    total = stats.norm.logpdf(matrix @ np.append(unknowns, -1), scale=scales).sum()
    total += (posterior.variances.terms * np.c_[np.log(sds), sds**-2, 1 / sds, sds, sds**2]).sum()

    mean, log_sd = unknowns[model.intervals.T]
    intervals = np.diff(stats.norm.sf(model.bounds.T[::-1], mean, np.exp(log_sd)), axis=0)[0]
    shares = expit(unknowns[model.logits])
    factors = np.r_[shares, 1 - shares, np.exp(unknowns[model.logs]), intervals]
    terms = model.weights * [factors[model.factors[term]].prod() for term in slices(model.term_starts)]
    means = np.array([terms[count].sum() for count in slices(model.count_starts)])
    tables = iter(model.tables)
    for sample, released, missed, tabled in zip(
        slices(model.sample_starts), model.released, model.missed, model.tabled, strict=True
    ):
        if tabled:
            table, chance = next(tables), means[sample].sum() / released
            total += CubicHermiteSpline(TABLE_GRID, table, np.gradient(table, TABLE_GRID))(logit(chance))
            total -= stats.binom.logpmf(released - missed, released, chance)
        if released:
            chances = np.append(means[sample], released - means[sample].sum()) / released
            total += stats.multinomial.logpmf([*model.counts[sample], missed], released, chances)
        else:
            total += stats.poisson.logpmf(model.counts[sample], means[sample]).sum()
    return total


class Probe:
    """Warmed-up chains, whose guide, shear, bends and warp are therefore all in use."""

    def __init__(self, posterior):
        # Pairing two sds is valid whether or not they lie along an arc.
        with patch.object(warp, "ARC_CORRELATION", -1e-9), ThreadPoolExecutor(1) as executor:
            chains = Chains(posterior, WIDTH, np.random.SeedSequence(1), executor)
            list(chains.warm_up(200))
        self.posterior, self.target, self.guide, (self.quartet,) = (
            posterior,
            chains.target,
            chains.guide,
            chains.quartets,
        )
        self.start = self.quartet.state.position.copy()

    def parameters(self, position):
        """The unknowns, then the standard deviations, as (parameter, chain)."""
        self.quartet.state.position[:] = position
        values = self.quartet.settle(self.target)[0]
        sds = self.posterior.variances.lower[:, None] + values[self.guide.size + 1 :]
        return np.r_[values[self.guide.ranks[:-1]], sds]

    def plain_density(self, position):
        """The density of a position, with the Jacobian of the sampler's map found by differences."""
        steps = 1e-4 * np.eye(len(position))[..., None]
        slopes = [(self.parameters(position + h) - self.parameters(position - h)) / 2e-4 for h in steps]
        points = [np.split(chain, [self.guide.size]) for chain in self.parameters(position).T]
        return [log_posterior(self.posterior, *point) for point in points] + np.linalg.slogdet(
            np.transpose(slopes)
        ).logabsdet

    def force(self, position):
        self.parameters(position)
        return self.quartet.state.force.copy()

    def gain(self, position, destination):
        """The kernel's change in log density, from the energy of one quarter turn aimed at `destination`."""
        first, last = destination - self.force(position), self.force(destination) - position
        quartet, noise = self.quartet, lanes(1, len(position))
        quartet.state.position[:], quartet.state.momentum[:] = position, first / hamiltonian.PERSISTENCE
        moves = hamiltonian.Moves(
            indices([1]),
            lanes(1) + 1,
            lanes(1, 3) + 1,
            noise,
            lanes(1, 2),
            1e9,
            indices([]),
            Tuning().mirrors,
            indices([0]),
        )
        draws = lanes(1, 1, len(quartet.state.values))
        hamiltonian.advance(self.target, quartet.work, quartet.state, moves, 1, draws)
        return moves.outcomes[0, 0] - (first**2 - last**2).sum(axis=0) / 2


@pytest.fixture(scope="module", params=["free", "lognormal"])
def probe(request):
    smooth = request.param == "free"
    design = replace(EVERYTHING, seasons=1 + smooth, smooth=smooth, fallible=False, travel=request.param)
    options = FitOptions(groups=design.columns)
    table = read_seasons(PriorDraw(design, np.random.default_rng(1)).table, options)
    setup = set_up(table, options, replace(design.model, composition=None, trials=Model().trials))
    with patch.object(assembly, "Builder", lambda tiered: Builder(tiered=smooth)):
        probe = Probe(Assembly(setup, outline_of(setup)[0]).builder.posterior())
    assert probe.target.shear.weight.any() != smooth
    assert len(probe.target.pattern.tiers) - 1 == (3 if smooth else 1)
    assert probe.target.bend.skew.all()
    assert len(probe.target.warp.pairs)
    assert probe.target.levers.floor.any()
    assert len(probe.target.likelihood.products) or not smooth
    assert len(probe.target.likelihood.tables)
    assert np.diff(probe.target.pattern.starts).max() > 2 * PANEL
    assert bool(len(probe.posterior.likelihood.intervals)) == (request.param == "lognormal")
    return probe


def test_density_is_the_posterior_times_the_jacobian(probe):
    other = np.roll(probe.start, 1, axis=1)
    expected = probe.plain_density(other) - probe.plain_density(probe.start)
    assert probe.gain(probe.start, other) == pytest.approx(expected, abs=1e-5)


def test_gradient_matches_finite_differences(probe):
    def slopes(size):
        steps = size * np.eye(len(probe.start))[..., None]
        return np.array([probe.gain(probe.start - h, probe.start + h) / (2 * size) for h in steps])

    # Long steps, extrapolated: at a tiny sd, the density's rounding error would swamp short ones.
    # Longer ones would feel the jumps in a table's curvature.
    expected = (4 * slopes(0.003) - slopes(0.006)) / 3
    assert probe.force(probe.start) - probe.start == pytest.approx(expected, abs=1e-4, rel=1e-5)


def test_values_kept_through_moves_equal_fresh_ones(probe):
    quartet = probe.quartet
    quartet.state.position[:] = probe.start
    draws = quartet.advance(probe.target, Tuning(), 30).draws
    force = quartet.state.force.copy()
    assert (draws[-1] != draws[0]).any(axis=0).all()
    assert quartet.settle(probe.target)[0] == pytest.approx(draws[-1], rel=1e-10)
    assert quartet.state.force == pytest.approx(force, rel=1e-8, abs=1e-8)


def test_placing_chains_under_a_guide_keeps_their_values(probe):
    before = probe.parameters(probe.start)
    probe.quartet.state.position[:] = 0
    probe.quartet.place(probe.target)
    assert probe.parameters(probe.quartet.state.position) == pytest.approx(before, abs=1e-8)
