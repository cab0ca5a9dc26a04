"""Writing a model down: Gaussian unknowns and the counts that depend on them, as arrays for the sampler."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from recapture.arrays import Floats, Integers
from recapture.errors import InputError
from recapture.models.counts import Counts
from recapture.models.expressions import Evaluator, Expression, Operand
from recapture.models.linear import Linear as Linear
from recapture.models.part import Part
from recapture.models.priors import Beta, Fixed, Normal, Prior, SdPrior
from recapture.models.recorder import Recorder
from recapture.sampler.posterior import Posterior, Rows, Variances, indices, starts_of


class Sd(NamedTuple):
    """`scale` times the estimated standard deviation number `which`, counted from 1; 0 stands for none."""

    which: int
    scale: Any = 1.0

    def times(self, factor: ArrayLike) -> "Sd":
        return Sd(self.which, self.scale * np.asarray(factor))


class Builder:
    """A model in the making. Each unknown is defined given earlier ones, so the prior stays normalised.

    Unless it is `tiered`, all its unknowns are in one tier.
    """

    def __init__(self, tiered: bool = True) -> None:
        self.size, self.tiered = 0, tiered
        self.counts = Counts()
        self._recorder = Recorder()
        self._scales: dict[str, Expression] = {}
        self.sds: dict[str, SdPrior] = {}
        self.priors: dict[str, tuple[Prior, str]] = {}
        self.reported: dict[str, Linear] = {}
        self.by_stratum: dict[str, Linear] = {}
        self._rows: list[tuple[int, Linear]] = [(0, Linear.of([]))]
        self._guesses: list[tuple[Integers, ArrayLike]] = []
        self._tier = 0
        self._tiers: list[int] = []
        self._partners: list[tuple[Linear, Linear]] = []

    def use(self, part: Part, name: str) -> Any:
        """One of a part's priors, noted among those that the fit really uses."""
        self.priors[name] = part.priors()[name]
        return self.priors[name][0]

    def sd(self, part: Part, name: str) -> Sd:
        """The standard deviation with this prior, which is estimated and reported unless it is fixed."""
        prior = self.use(part, name)
        if isinstance(prior, Fixed):
            return Sd(0, prior.sd)
        self.sds.setdefault(name, prior)
        return Sd(1 + list(self.sds).index(name))

    @contextmanager
    def tier(self, tier: int) -> Iterator[None]:
        """Say that many unknowns of lower tiers hang on those made here, which speeds the sampler."""
        usual, self._tier = self._tier, tier if self.tiered else 0
        try:
            yield
        finally:
            self._tier = usual

    def flat(self, count: int) -> Linear:
        """Unknowns whose prior the caller is about to give."""
        self.size += count
        self._tiers += [self._tier] * count
        return Linear(np.arange(self.size - count, self.size)[:, None], np.ones((count, 1)), np.zeros(count))

    def near_zero(self, residuals: Linear, sd: Sd) -> None:
        self._rows.append((sd.which, residuals * (1 / np.asarray(sd.scale))))

    def normal(self, mean: Linear | ArrayLike, sd: Sd) -> Linear:
        """New unknowns, one about each mean."""
        unknowns = self.flat(len(Linear.of(mean)))
        self.near_zero(unknowns - mean, sd)
        return unknowns

    def draw(self, prior: Normal, count: int = 1) -> Linear:
        return self.normal(np.full(count, prior.mean), Sd(0, prior.sd))

    def logit_beta(self, prior: Beta, ceilings: ArrayLike = 1) -> Linear:
        """Beta variables, each cut off at its ceiling, as logits of their share of it.

        On that scale the density is the likelihood of a of a + b fish. Under a ceiling, all but one of the b
        were missed at a chance that the ceiling scales.
        """
        ceilings = np.atleast_1d(np.asarray(ceilings, float))
        if prior.b < 1 and (ceilings < 1).any():
            raise InputError(
                f"With gear above 1, the prior {prior} needs a second number of at least 1. Raise it, or "
                "divide the gear column by its largest value."
            )
        unknowns, ones = self.flat(len(ceilings)), np.ones(len(ceilings))
        share, scaled = self.counts.share(unknowns.unknowns), (prior.b - 1) * (ceilings < 1)
        self.counts.multinomial(
            prior.a + prior.b - scaled, np.arange(len(ones)), prior.a * ones, ones, [share]
        )
        cut = np.flatnonzero(scaled)
        self.counts.multinomial(scaled, cut, np.zeros(len(cut)), ceilings[cut], [share[cut]])
        return unknowns

    def autoregression(self, correlations: Floats, sd: Sd, mean: Linear | ArrayLike = 0) -> Linear:
        """A stationary AR(1), given each value's correlation with the one before; 0 starts afresh.

        Giving the `mean` here, and not adding it afterwards, leaves the sampler fewer links to work through.
        """
        values = self.flat(len(correlations))
        departures, correlations = values - mean, np.concatenate([[0], correlations[1:]])
        before = departures[np.maximum(np.arange(len(values)) - 1, 0)]
        self.near_zero(departures - before * correlations, sd.times(np.sqrt(1 - correlations**2)))
        return values

    def second_order_walk(self, count: int, first_two: Normal, sd: Sd) -> Linear:
        """P-spline coefficients, whose second differences are independent."""
        values = Linear.join([self.draw(first_two, 2), self.flat(count - 2)])
        self.near_zero(values[2:] - values[1:-1] * 2 + values[:-2], sd)
        return values

    def expression(self, value: Operand) -> Expression:
        """Unknowns or constants, ready for arithmetic that is not linear."""
        return Expression.of(value, self._recorder)

    def observe(self, counts: ArrayLike, chances: Operand) -> None:
        """Add each count times the log of its chance to the log likelihood.

        A negative count divides by the chance, as when conditioning on an animal's being seen.
        """
        chances = self.expression(chances)
        shape = np.broadcast_shapes(np.shape(counts), chances.shape)
        chances, weights = chances.broadcast_to(shape), np.broadcast_to(np.asarray(counts, float), shape)
        constant = chances.scale == 0
        if not np.isfinite(weights).all() or (constant & (weights != 0) & ~(chances.offset > 0)).any():
            raise ValueError("A count is not a number, or is of something that the model rules out.")
        used = ~constant & (weights != 0)
        self._recorder.logged.append((chances[used].plain_nodes(), weights[used]))

    def add_log_density(self, terms: Operand) -> None:
        """Add every entry to the log posterior. Summing them first would link all their unknowns."""
        terms = self.expression(terms)
        used = terms.scale != 0
        self._recorder.added.append((terms.nodes[used], terms.scale[used]))

    def scale(self, part: Part, name: str) -> Expression:
        """A standard deviation with this prior, for use in expressions, as at the nodes of a quadrature."""
        prior = self.use(part, name)
        if isinstance(prior, Fixed):
            return self.expression([prior.sd])
        if name not in self._scales:
            # It moves on a log scale below its typical value, and on a linear one above.
            unknown, knee = self.expression(self.flat(1)), max(prior.typical - prior.lower, prior.typical / 2)
            sd = self._scales[name] = prior.lower - knee * (-unknown).log_expit()
            of_log, *of_powers = prior.terms()
            self.observe(of_log, sd)
            self.add_log_density(sd ** [-2, -1, 1, 2] * of_powers)
            self.add_log_density(unknown.log_expit())
        return self._scales[name]

    def straighten(self, logs: Linear, logits: Linear) -> None:
        """Say that expressions fix each of these plain unknowns plus the log of the share with this logit.

        That is a curved ridge, which the sampler can then straighten. The posterior stays as it is.
        `logs` must come from `normal`: chains can run away along a ridge that no Gaussian prior holds.
        """
        partners, none = self.normal(logits, Sd(0, 0.01)), np.zeros(len(logs))
        self._partners.append((partners, logits))
        factors = [self.counts.share(partners.unknowns), self.counts.exponential(logs.unknowns)]
        self.counts.poisson(none, np.arange(len(logs)), none, factors)

    def evaluator(self, named: Mapping[str, Operand]) -> Evaluator:
        """A function from draws of the unknowns to draws of these. It costs the chains nothing."""
        return Evaluator({name: self.expression(value) for name, value in named.items()}, self._recorder)

    def guess(self, unknowns: Linear, values: ArrayLike) -> None:
        """Roughly where unknowns that the counts depend on will lie."""
        self._guesses.append((unknowns.unknowns, values))

    def posterior(self) -> Posterior:
        ordered = sorted(self._rows, key=lambda entry: entry[0])
        rows = Linear.join([part for _, part in ordered])
        which = np.repeat([which for which, _ in ordered], [len(part) for _, part in ordered])
        terms = np.c_[rows.terms, np.full(len(rows), self.size)]
        weights = np.c_[rows.weights, -rows.constant]
        row, column = np.nonzero(weights)
        cells, where = np.unique(row * (self.size + 1) + terms[row, column], return_inverse=True)
        start = np.zeros(self.size)
        for unknowns, values in self._guesses:
            start[unknowns] = values
        for partners, logits in self._partners:
            start[partners.unknowns] = logits.at(start[None, :, None])[0, :, 0]
        priors = self.sds.values()
        return Posterior(
            Rows(
                starts_of(np.bincount(cells // (self.size + 1), minlength=len(rows))),
                indices(cells % (self.size + 1)),
                np.bincount(where, weights[row, column]).astype(float),
                indices(np.cumsum(np.bincount(which, minlength=len(priors) + 1))),
            ),
            Variances(
                np.array([prior.lower for prior in priors], float),
                np.array([prior.terms() for prior in priors], float).reshape(-1, 5),
            ),
            self.counts.likelihood(),
            self._recorder.density(),
            start,
            np.array([prior.typical for prior in priors], float),
            np.array(self._tiers, int),
        )
