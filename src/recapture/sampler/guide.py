"""The guide: a Gaussian near the posterior of the unknowns given the variances.

Its precision is the prior's plus the counts' expected information, averaged over warm-up draws. It affects
the sampler's speed, never its answer.
"""

import numpy as np

from recapture.arrays import Floats, Integers
from recapture.sampler import hamiltonian
from recapture.sampler.cholesky import Precision
from recapture.sampler.density import Expectation, Shear
from recapture.sampler.lanes import WIDTH
from recapture.sampler.posterior import Likelihood, Posterior, factor_count, indices, owners, starts_of
from recapture.sampler.sparsity import Layout, elimination_ranks, pairs_within, spread


def lanes(*shape: int) -> Floats:
    """Zeros with a last axis for the chains, aligned so that no vector straddles two cache lines."""
    size = int(np.prod(shape)) * WIDTH
    memory = np.zeros(size + WIDTH)
    skip = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[skip : skip + size].reshape(*shape, WIDTH)


def new_expectation(model: Likelihood) -> Expectation:
    factors = factor_count(model)
    return Expectation(
        lanes(factors), lanes(2 * len(model.intervals)), lanes(len(model.weights)), lanes(factors)
    )


class Information:
    """The counts as Gaussian rows: one for each count, then one for each sample's missed fish."""

    def __init__(self, model: Likelihood, size: int) -> None:
        self.model, self.size = model, size
        # A slope is a factor's derivative in one unknown; an interval has two.
        unknown_of_slope = np.concatenate([model.logits, model.logits, model.logs, model.intervals.ravel()])
        widths = np.where(np.arange(factor_count(model)) < len(unknown_of_slope) - model.intervals.size, 1, 2)
        use, offset = spread(widths[model.factors])
        slope = starts_of(widths)[model.factors[use]] + offset
        term = owners(model.term_starts)[use]
        self.count_of_term, self.sample_of_count = owners(model.count_starts), owners(model.sample_starts)
        count = self.count_of_term[term]
        closed = model.released[self.sample_of_count[count]] > 0
        self.slope, self.term = np.concatenate([slope, slope[closed]]), np.concatenate([term, term[closed]])
        self.sign = np.where(np.arange(len(self.term)) < len(term), 1.0, -1.0)
        row = np.concatenate([count, len(model.counts) + self.sample_of_count[count[closed]]])
        cells, self.cell = np.unique(row * size + unknown_of_slope[self.slope], return_inverse=True)
        self.row, self.unknowns = np.divmod(cells, size)
        self.pairs = pairs_within(starts_of(np.bincount(self.row)))

    def linearise(self, mean: Floats, average: Expectation) -> tuple[Floats, Floats]:
        """The information at each of `pairs`, and the shift at each of `unknowns`."""
        model = self.model
        share, rest = np.split(average.factors[: 2 * len(model.logits)], 2)
        slopes = np.concatenate([rest, -share, np.ones(len(model.logs)), average.slopes])
        derivative = np.bincount(self.cell, self.sign * average.terms[self.term] * slopes[self.slope])
        caught = np.bincount(self.count_of_term, average.terms, len(model.counts))
        missed = model.released - np.bincount(self.sample_of_count, caught, len(model.released))
        expected = np.maximum(np.concatenate([caught, missed]), 1e-100)
        surprise = np.concatenate([model.counts, model.missed]) - expected
        response = np.bincount(self.row, derivative * mean[self.unknowns], len(expected)) + surprise
        scaled = derivative / expected[self.row]
        return scaled[self.pairs[0]] * derivative[self.pairs[1]], scaled * response[self.row]


class Guide:
    """Puts a posterior in the factor's order, and fits the guide and the shear to draws of it."""

    def __init__(self, posterior: Posterior) -> None:
        rows, model = posterior.rows, posterior.likelihood
        self.size = size = len(posterior.start)
        self.information = counts = Information(model, size)
        a, b = pairs_within(rows.starts)
        first = np.concatenate([rows.unknowns[a], counts.unknowns[counts.pairs[0]]])
        second = np.concatenate([rows.unknowns[b], counts.unknowns[counts.pairs[1]]])
        self.ranks = ranks = elimination_ranks(first, second, size)
        layout = Layout(ranks[first], ranks[second], size)
        self.pattern = layout.pattern
        prior_entries, count_entries = np.split(layout.find(ranks[first], ranks[second]), [len(a)])
        shift_entries = self.pattern.starts[ranks[counts.unknowns] + 1] - 1
        self._count_entries = np.concatenate([count_entries, shift_entries])

        entries = len(self.pattern.rows)
        variance = np.searchsorted(rows.ends, owners(rows.starts)[a], side="right")
        inside = prior_entries < entries
        keys, where = np.unique((variance * entries + prior_entries)[inside], return_inverse=True)
        values = np.bincount(where, (rows.weights[a] * rows.weights[b])[inside]).astype(float)
        ends = np.searchsorted(keys, entries * np.arange(1, len(rows.ends) + 1))
        fixed = np.bincount(keys[: ends[0]], values[: ends[0]], entries).astype(float)
        self._prior = Precision(fixed, indices(keys % entries), values, indices(ends))

        terms = posterior.variances.terms.copy()
        terms[:, 0] -= np.diff(rows.ends)
        self.variances = posterior.variances._replace(terms=terms)
        self.rows = rows._replace(unknowns=indices(ranks[rows.unknowns]))
        self.likelihood = model._replace(
            **{name: indices(ranks[getattr(model, name)]) for name in ("logits", "logs", "intervals")}
        )
        self._partner, self._partnered = _partners(model)
        self._no_shear = Shear(self._partner, *np.zeros((3, len(model.logs))))
        self._work = new_expectation(model)

    def fit(self, draws: Floats, warp: hamiltonian.Warp) -> hamiltonian.Target:
        """`draws` is (draw, value, lane), as the kernel writes it."""
        sums = new_expectation(self.likelihood)
        hamiltonian.add_expectations(self.likelihood, self._no_shear, draws, self._work, sums)
        per_draw = np.full(WIDTH, 1 / (WIDTH * len(draws)))
        average = Expectation(*(total @ per_draw for total in sums))
        mean = draws.sum(axis=0) @ per_draw
        values = np.concatenate(self.information.linearise(mean[self.ranks], average))
        information = np.bincount(self._count_entries, values, len(self._prior.fixed))
        precision = self._prior._replace(fixed=self._prior.fixed + information)
        shear = self._shear(draws, mean, average, information)
        return hamiltonian.Target(
            self.rows, self.variances, self.likelihood, self.pattern, precision, shear, warp
        )

    def _shear(self, draws: Floats, mean: Floats, average: Expectation, information: Floats) -> Shear:
        """Shear as far as the catch, and not the prior, is what holds a run size in place."""
        model, prior = self.likelihood, self._prior
        if not self._partnered.any():
            return self._no_shear
        sd = self.variances.lower + mean[self.size + 1 :]
        precisions = np.repeat(np.concatenate([[1], sd**-2]), np.diff(prior.ends, prepend=0))
        diagonal = self.pattern.starts[model.logs]
        held = np.bincount(prior.entries, precisions * prior.values, len(information))[diagonal]
        weight = self._partnered * information[diagonal] / (information[diagonal] + held + 1e-12)
        logits = model.logits[self._partner]
        slope = average.factors[len(model.logits) + self._partner]
        intercept = _log_share(draws[:, logits]) - slope[:, None] * draws[:, logits]
        return Shear(self._partner, np.where(weight > 0.05, weight, 0), intercept.mean(axis=(0, 2)), slope)

    def unshear(self, shear: Shear, values: Floats, x: Floats) -> None:
        """Write to `x` the point that the model sees as `values`."""
        x[:] = values[: self.size + 1]
        if shear.weight.any():
            logits = x[self.likelihood.logits[shear.partner]]
            line = shear.intercept[:, None] + shear.slope[:, None] * logits
            x[self.likelihood.logs] += shear.weight[:, None] * (_log_share(logits) - line)


def _log_share(logits: Floats) -> Floats:
    return np.asarray(-np.logaddexp(0, -logits))


def _partners(model: Likelihood) -> tuple[Integers, Floats]:
    """For each exponential factor, the share that multiplies it, and whether there is one."""
    term, logits = owners(model.term_starts), len(model.logits)
    share_of_term, partner = np.full(len(model.weights), -1), np.full(len(model.logs), -1)
    is_share = model.factors < logits
    is_log = (model.factors >= 2 * logits) & (model.factors < 2 * logits + len(model.logs))
    share_of_term[term[is_share]] = model.factors[is_share]
    partner[model.factors[is_log] - 2 * logits] = share_of_term[term[is_log]]
    return indices(np.maximum(partner, 0)), 1.0 * (partner >= 0)
