"""What share of the run each group is. The run as a whole does not depend on it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from recapture.arrays import Floats, Integers, Mask
from recapture.models.builder import Builder, Linear
from recapture.models.counts import NO_FACTOR
from recapture.models.part import Part, prior
from recapture.models.priors import Exponential, Normal, SdPrior
from recapture.models.runs import check_correlation
from recapture.season.data.trapping import Trapping
from recapture.season.model.groups import Grouping
from recapture.season.model.sharing import OF_SITE, has_years, yearly_pattern

PATTERN_CORRELATION = 0.8


@dataclass(frozen=True)
class Shares:
    """Each group in `order` takes a share of the fish that those before it left.

    `logits` is (turn, stratum): the unknown that is the logit of that share, where there is a `choice`. Where
    there is none, the group is absent, or is the last that is present.
    """

    order: Integers
    present: Mask
    choice: Mask
    logits: Integers

    def factors(self, builder: Builder, group: Integers, stratum: Integers) -> list[Integers]:
        """Those whose product is each of these groups' share of its stratum."""
        own_turn = np.argsort(self.order)[group]
        factors = []
        for turn, (choice, logits) in enumerate(
            zip(self.choice[:, stratum], self.logits[:, stratum], strict=True)
        ):
            takes, leaves = builder.counts.share(logits), builder.counts.rest(logits)
            cases = [choice & (own_turn == turn), choice & (own_turn > turn)]
            factors.append(np.select(cases, [takes, leaves], NO_FACTOR))
        return factors

    def at(self, unknowns: Floats, strata: Integers) -> Floats:
        """As (draw, group, stratum, chain)."""
        shares = np.zeros((len(unknowns), len(self.order), len(strata), unknowns.shape[2]))
        left = np.ones(shares[:, 0].shape)
        for turn, group in enumerate(self.order):
            taken = left * self.present[group, strata, None]
            if turn < len(self.logits):
                chosen = self.choice[turn, strata]
                taken[:, chosen] *= expit(unknowns.take(self.logits[turn, strata[chosen]], axis=1))
            shares[:, group] = taken
            left = left - taken
        return shares


@dataclass(frozen=True, kw_only=True)
class Composition(Part):
    """The logit of a group's share is a level, a pattern that the seasons share, a drift and noise."""

    weekly_correlation: float = 0.95
    share_level: Normal = prior(Normal(0, 3), "the usual logit of a group's share of the run")
    share_pattern: SdPrior = prior(Exponential(8), "the sd of that logit's pattern through the year")
    share_drift: SdPrior = prior(Exponential(8, 0.3), "the sd of that logit's drift")
    share_noise: SdPrior = prior(Exponential(1.5, 0.05), "the sd of that logit's noise")

    def describe(self) -> str:
        return (
            "The groups divide one run between them, in shares that drift through the season (correlation "
            f"{self.weekly_correlation:g} a week apart)."
        )

    def shares(self, builder: Builder, trapping: Trapping, grouping: Grouping, jumps: Mask) -> Shares:
        check_correlation(self.weekly_correlation)
        order = _in_turn(grouping)
        present = grouping.present[order]
        others_left = np.cumsum(present[::-1], axis=0)[::-1] > 1
        choice = (present & others_left)[:-1]
        caught = grouping.rough_catch[order] + 0.5 * present
        logits = np.zeros(choice.shape, int)
        for turn, where in enumerate(choice):
            if where.any():
                unknowns = self._logits(builder, trapping, where, jumps)
                builder.guess(unknowns, np.log(caught[turn, where] / caught[turn + 1 :, where].sum(axis=0)))
                logits[turn, where] = unknowns.unknowns
        return Shares(order, grouping.present, choice, logits)

    def _logits(self, builder: Builder, trapping: Trapping, where: Mask, jumps: Mask) -> Linear:
        with builder.tier(OF_SITE):
            usual = builder.draw(builder.use(self, "share_level"), len(trapping.sites))[trapping.site_of]
        if has_years(trapping):
            usual += yearly_pattern(builder, trapping, builder.sd(self, "share_pattern"), PATTERN_CORRELATION)
        correlations = trapping.correlations(self.weekly_correlation) * (np.roll(where, 1) & ~jumps)
        trend = builder.autoregression(correlations[where], builder.sd(self, "share_drift"), usual[where])
        return builder.normal(trend, builder.sd(self, "share_noise"))


def _in_turn(grouping: Grouping) -> Integers:
    """Late groups first, then the largest: their comings and goings then leave the others' logits alone."""
    throughout = (grouping.present == grouping.present.any(axis=0)).all(axis=1)
    return np.lexsort((grouping.names, -grouping.rough_catch.sum(axis=1), throughout))
