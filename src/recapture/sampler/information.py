"""What the counts say of the unknowns, as a Gaussian: their expected information, and their score."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from recapture.arrays import Floats, Integers, Mask
from recapture.sampler.density import Expectation, add_expectations
from recapture.sampler.lanes import WIDTH, lanes
from recapture.sampler.posterior import Likelihood, factor_count, owners, starts_of
from recapture.sampler.shear import no_shear
from recapture.sampler.sparsity import WEAK, pairs_within, spread

# A table may level off beside its peak. Chains cross such ground sooner if the guide takes only a share of
# its mean curvature, and a little where it has none.
TABLE_TRUST, LEAST_CURVATURE = 0.25, 0.01
# In a sample with more counts than this, a logit that splits fish among them is left unlinked if its own
# information is below FAINT: its links would cost far more than they save.
MANY_COUNTS, FAINT = 6, 10.0


def new_expectation(model: Likelihood) -> Expectation:
    factors = factor_count(model)
    return Expectation(
        factors=lanes(factors),
        slopes=lanes(2 * len(model.intervals)),
        terms=lanes(len(model.weights)),
        readings=lanes(3 * len(model.tables)),
        pulls=lanes(factors),
    )


class Average(NamedTuple):
    """Over draws: the slope of each factor's log in its unknowns, the terms, and the tables' readings."""

    slopes: Floats
    terms: Floats
    readings: Floats


def average_over(draws: Floats, model: Likelihood) -> Average:
    """`draws` is (draw, value, lane)."""
    sums = new_expectation(model)
    add_expectations(model, no_shear(model), draws, new_expectation(model), sums)
    per_draw = np.full(WIDTH, 1 / (WIDTH * len(draws)))
    mean = Expectation(*(total @ per_draw for total in sums))
    logits, first_interval = len(model.logits), 2 * len(model.logits) + len(model.logs)
    share, rest = mean.factors[:logits], mean.factors[logits : 2 * logits]
    # A logit that moves fish from one term to another does so by the mean of share times rest. Where it
    # ranges widely, that is far below the product of their means.
    uses = np.bincount(np.append(model.factors, model.products), minlength=2 * logits)
    divides = uses[logits : 2 * logits] > 0
    shares = expit(draws[:, model.logits[divides]])
    narrowing = np.ones(logits)
    narrowing[divides] -= shares.var(axis=(0, 2)) / np.maximum(share * rest, 1e-12)[divides]
    masses = mean.factors[first_interval : first_interval + len(model.intervals)].repeat(2)
    slopes = [rest * narrowing, -share * narrowing, np.ones(len(model.logs)), mean.slopes / masses]
    return Average(np.concatenate(slopes), mean.terms, mean.readings)


class Information:
    """There is a Gaussian row for each count, and one for each sample's missed fish.

    `first` and `second` list the links between unknowns that the guide keeps, each unknown's own included.
    Cells that expect almost no fish, as at long lags, would otherwise fill the factor and tell it nothing.
    """

    def __init__(self, model: Likelihood, start: Floats) -> None:
        self.model, self.size = model, len(start)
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
        cells, self.cell = np.unique(row * self.size + unknown_of_slope[self.slope], return_inverse=True)
        self.row, self.unknowns = np.divmod(cells, self.size)
        guess = average_over(np.repeat(start[None, :, None], WIDTH, axis=2), model)
        guess = guess._replace(terms=np.maximum(guess.terms, model.counts[self.count_of_term]))
        derivative, expected = self._rows(guess)
        own = self._sum(self.unknowns, derivative**2 / expected[self.row])
        faint = (self._splitters() & (own < FAINT))[self.unknowns]
        linked, alone = np.flatnonzero(~faint), np.flatnonzero(faint)
        a, b = pairs_within(starts_of(np.bincount(self.row[linked])))
        self.pairs = a, b = np.concatenate([linked[a], alone]), np.concatenate([linked[b], alone])
        links, self.link = np.unique(self.unknowns[a] * self.size + self.unknowns[b], return_inverse=True)
        self.ends = first, second = np.divmod(links, self.size)
        self.kept = (first == second) | (abs(self._at(guess, with_tables=False)[0]) > WEAK)
        self.first, self.second = first[self.kept], second[self.kept]

    def _splitters(self) -> Mask:
        """The unknowns that divide fish among the many counts of a multinomial sample."""
        model, logits = self.model, len(self.model.logits)
        many = (np.diff(model.sample_starts) > MANY_COUNTS) & (model.released > 0)
        factors = model.factors[many[self.sample_of_count[self.count_of_term[owners(model.term_starts)]]]]
        used = np.bincount(factors, minlength=2 * logits) > 0
        splits = np.zeros(self.size, bool)
        splits[model.logits] = used[:logits] & used[logits : 2 * logits]
        return splits

    def linearise(self, mean: Floats, average: Average) -> tuple[Floats, Floats]:
        """The precision at each link that is kept, and each unknown's shift."""
        information, score = self._at(average)
        (first, second), own = self.ends, self.first == self.second
        # What is left out is added to both ends, which keeps the matrix positive definite.
        lost, precision = abs(information) * ~self.kept, information[self.kept]
        precision[own] += (self._sum(first, lost) + self._sum(second, lost))[self.first[own]]
        shift = self._sum(self.first, precision * mean[self.second])
        return precision, score + shift + self._sum(self.second, ~own * precision * mean[self.first])

    def _rows(self, average: Average) -> tuple[Floats, Floats]:
        """Each row's derivatives in its unknowns, and the fish that it expects."""
        model = self.model
        derivative = np.bincount(self.cell, self.sign * average.terms[self.term] * average.slopes[self.slope])
        caught = np.bincount(self.count_of_term, average.terms, len(model.counts))
        missed = model.released - np.bincount(self.sample_of_count, caught, len(model.released))
        # Where no fish can be missed, what is left is rounding error.
        return derivative.astype(float), np.concatenate(
            [np.maximum(caught, 1e-100), np.maximum(missed, 1e-6)]
        )

    def _at(self, average: Average, with_tables: bool = True) -> tuple[Floats, Floats]:
        """The information at every link, and each unknown's score."""
        model = self.model
        derivative, expected = self._rows(average)
        surprise = np.concatenate([model.counts, model.missed]) - expected
        scaled = derivative / expected[self.row]
        weighted = scaled
        if with_tables and len(model.tables):
            weights, surprise = self._tabled_rows(average, expected, surprise)
            weighted = scaled * weights[self.row]
        information = np.bincount(self.link, weighted[self.pairs[0]] * derivative[self.pairs[1]])
        return information.astype(float), self._sum(self.unknowns, scaled * surprise[self.row])

    def _tabled_rows(self, average: Average, expected: Floats, surprise: Floats) -> tuple[Floats, Floats]:
        """Each row's weight and surprise, once the tables have replaced what their samples' totals say.

        Such a sample's counts are weighed as if their total were as expected. Its row of missed fish, which
        moves with the total alone, takes out what they say of that and puts in what the table says.
        """
        model, weights, surprise = self.model, np.ones(len(expected)), surprise.copy()
        samples = np.flatnonzero(model.tabled)
        counts = np.flatnonzero(model.tabled[self.sample_of_count])
        rows = len(model.counts) + samples
        caught = np.bincount(self.sample_of_count, expected[: len(model.counts)])[samples]
        ratio = (model.released - model.missed)[samples] / caught
        _, slope, curvature = average.readings.reshape(-1, 3).T
        logit_slope = 1 / caught + 1 / expected[rows]
        weights[counts] = ratio[np.searchsorted(samples, self.sample_of_count[counts])]
        surprise[counts] = model.counts[counts]
        of_total = np.maximum(-TABLE_TRUST * curvature, LEAST_CURVATURE) * logit_slope**2
        weights[rows] = (of_total - ratio / caught) * expected[rows]
        surprise[rows] = (ratio - slope * logit_slope) * expected[rows]
        return weights, surprise

    def _sum(self, unknowns: Integers, values: Floats) -> Floats:
        return np.bincount(unknowns, values, self.size).astype(float)
