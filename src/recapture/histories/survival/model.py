"""The Cormack-Jolly-Seber model of a study, and the survival that it implies for the tagged animals."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Integers, Mask
from recapture.errors import InputError
from recapture.histories.open import rates
from recapture.histories.open.recaptures import factors, factors_used, sums_by
from recapture.histories.open.study import Study
from recapture.histories.open.traits import UNKNOWN, Trait, categories, distinct_rows, levels_of, trait_of
from recapture.histories.predictors import TermPriors
from recapture.histories.records import LOST, NOT_LOOKED, SEEN, UNSEEN
from recapture.histories.survival.late import recorded_late
from recapture.histories.terms import Factor, Terms
from recapture.inference.quantities import Draws
from recapture.models.builder import Builder
from recapture.models.expressions import Expression, concatenate, stack
from recapture.models.priors import Exponential
from recapture.options.open import SurvivalOptions

# One dam may detect a hundredth of the fish and the next three quarters, so the pooling is gentle.
PRIORS = TermPriors(pooled=Exponential(3), interaction=Exponential(1.5))
MOST_CELLS = 60_000
# A site that saw none of a group, where this many were to be expected, was not working for that group.
SURELY_SOME = 7


@dataclass(frozen=True)
class Route:
    """`stops` are the visits to which survival can be known. Beyond the last, only a product may be."""

    stops: Integers
    has_product: bool


class SurvivalModel:
    """
    Attributes
    ----------
    groups
        What the results are given by, if anything.
    late
        The covariates that seem to have been recorded after release, with the visit.
    idle
        As (group, visit): where a group was not looked for.
    codes, classes, count
        The distinct histories in each class. `history_of` gives each record's place among them.
    """

    def __init__(self, study: Study, options: SurvivalOptions, priors: TermPriors = PRIORS) -> None:
        self.study, self.builder = study, Builder()
        by = options.by and rates.required_column(study, options.by)
        self.late = recorded_late(study)
        self.survival_terms = rates.terms_for(study, options.survival, "pooled(time)", by, self.late)
        self.capture_terms = rates.terms_for(study, options.capture, "pooled(time)", by, self.late)
        traits = self._traits(by)
        named = [t for t in traits if t.values is None and (t.name == by or self.survival_terms.has(t.name))]
        self.groups = min(named, key=lambda trait: trait.name != by, default=None)
        self.idle = self._idle()

        levels, class_of = distinct_rows(np.c_[levels_of(traits, len(study.count)), self._not_looked()])
        if len(levels) * len(study.visits) > MOST_CELLS:
            raise InputError(
                f"The terms sort the animals into {len(levels):,} classes. Use fewer covariates."
            )
        distinct, self.history_of = distinct_rows(np.c_[class_of, study.codes])
        self.classes, self.codes = distinct[:, 0], distinct[:, 1:]
        self.count = np.bincount(self.history_of, study.count).astype(float)
        self.released = sums_by(self.classes, self.count[:, None] * (self.codes[:, :-1] == SEEN), len(levels))
        self.route = self._route()

        table, sizes = self._table(traits, levels), sums_by(self.classes, self.count, len(levels))
        self.rates = rates.Rates(self.builder, study, table, sizes, priors, rates.DriftPriors())
        survival, capture = self._rates()
        detected = capture * (1 - levels[:, len(traits) + 1 :])
        self.factors = factors(survival[:, None], detected[:, None])
        used = sums_by(self.classes, self.count[:, None] * factors_used(self.codes), len(levels))
        self.builder.observe(used, self.factors)

        self.axes: dict[str, dict[str, tuple[object, ...]]] = {}
        group_of = levels[:, [t.name for t in traits].index(self.groups.name)] if self.groups else None
        self._evaluate = self.builder.evaluator(
            self._reported(survival, capture, group_of) | self.rates.parameters
        )

    def derive(self, unknowns: Floats, sds: Floats, generator: np.random.Generator) -> Draws:
        return self._evaluate(unknowns) | self.rates.standard_deviations(sds)

    def _traits(self, by: str | None) -> list[Trait]:
        """Animals for which a covariate is unknown are a level of their own, with an effect of their own."""
        study, both = self.study, (self.survival_terms, self.capture_terms)
        names, pooled = rates.animal_names(study, *both), {by, *rates.pooled_names(*both)}
        numeric = [name for name in names if study.covariates[name].dtype != object and name not in pooled]
        most, traits = {0: 12, 1: 12, 2: 7}.get(len(numeric), 5), []
        for name in names:
            trait = (
                categories(name, study.covariates[name]) if name in pooled else trait_of(study, name, most)
            )
            if (missing := trait.index == UNKNOWN).any():
                index = np.where(missing, len(trait.labels), trait.index)
                trait = replace(trait, labels=(*trait.labels, "not known"), index=index)
            traits.append(trait)
        return traits

    def _table(self, traits: list[Trait], levels: Integers) -> pd.DataFrame:
        table = pd.DataFrame(index=range(len(levels)))
        for trait, own in zip(traits, levels.T, strict=False):
            if trait.values is None or len(trait.labels) == len(trait.values):
                table[trait.name] = trait.column(own)
                continue
            # The unmeasured sit where the slope adds nothing, and their own effect says how they fare.
            centre = np.average(trait.values, weights=np.bincount(trait.index, self.study.count)[:-1])
            table[trait.name] = np.append(trait.values, centre)[own]
            table[flag := f"{trait.name}_known"] = np.where(own == len(trait.values), "unknown", "known")
            extra = Terms(((Factor(flag),),))
            self.survival_terms += extra if self.survival_terms.has(trait.name) else Terms()
            self.capture_terms += extra if self.capture_terms.has(trait.name) else Terms()
        return table

    def _idle(self) -> Mask:
        study, groups = self.study, self.groups
        if groups is None or not self.capture_terms.has(rates.TIME):
            return np.zeros((1, len(study.visits)), bool)
        earlier = study.first[:, None] < np.arange(len(study.visits))
        tagged = sums_by(groups.index, study.count[:, None] * earlier, len(groups.labels))
        seen = sums_by(
            groups.index, study.count[:, None] * (earlier & (study.codes > UNSEEN)), len(groups.labels)
        )
        last = np.zeros(len(groups.labels), int)
        np.maximum.at(last, groups.index, (np.arange(len(study.visits)) * (study.codes > UNSEEN)).max(axis=1))
        # Unless some were seen further on, a group that nobody saw may simply have died.
        passed = np.arange(len(study.visits)) < last[:, None]
        expected = tagged * seen.sum(axis=0) / np.maximum(tagged.sum(axis=0), 1)
        is_last = np.arange(len(study.visits)) == len(study.visits) - 1
        return np.asarray((seen == 0) & (expected > SURELY_SOME) & (passed | is_last))

    def _not_looked(self) -> Mask:
        """As (record, visit), while the animal might have been seen."""
        codes = self.study.codes
        at_large = ((codes > UNSEEN).cumsum(axis=1) > 0) & ((codes == LOST).cumsum(axis=1) == 0)
        idle = self.idle[self.groups.index] if self.groups and self.idle.any() else False
        return np.asarray(at_large & (codes <= UNSEEN) & ((codes == NOT_LOOKED) | idle))

    def _route(self) -> Route:
        both = self.survival_terms, self.capture_terms
        are_free = all(rates.is_free_at_the_end(self.study, terms) for terms in both)
        # Detection at a site is learnt from the animals that it lets go.
        known = np.append(self.released.sum(axis=0) > 0, False) | (not are_free)
        known[: (self.released.sum(axis=0) > 0).argmax()] = False
        return Route(np.flatnonzero(known), not known[-1])

    def _rates(self) -> tuple[Expression, Expression]:
        """As (class, interval). A final product stands as a survival, with certain capture."""
        ends = np.arange(1, len(self.study.visits) - self.route.has_product)
        survival, capture = [], []
        if len(ends):
            # What marks out the last reach alone goes into its product.
            alike = [
                name for name, own in self.study.reach_covariates.items() if len(set(own[: len(ends)])) == 1
            ]
            spent = alike if self.route.has_product else []
            logits = self.rates.logits("survival", self.survival_terms.without(*spent), ends)
            survival.append(rates.over_intervals(logits, self.study.steps[: len(ends)]))
            capture.append(self.rates.logits("capture", self.capture_terms.without(*spent), ends).expit())
        if self.route.has_product:
            terms = (self.survival_terms + self.capture_terms).without(
                rates.TIME, *self.study.reach_covariates
            )
            reported = dict(self.rates.parameters)
            logits = self.rates.logits("product", terms, np.array([len(self.study.visits) - 1]))
            self.rates.parameters = reported
            # The product of two uniform chances has the density -log(x).
            self.builder.observe(1, -(logits.sum(0) / len(logits)).log_expit())
            survival.append(logits.expit())
            capture.append(self.builder.expression(np.ones(logits.shape)))
        return concatenate(survival, axis=1), concatenate(capture, axis=1)

    def _reported(
        self, survival: Expression, capture: Expression, group_of: Integers | None
    ) -> dict[str, Expression]:
        stops = tuple(self.study.visits[stop] for stop in self.route.stops[1:])
        reported = self._along_route(survival, capture, np.zeros(len(survival), int), 1)
        reported = {name: values[0] for name, values in reported.items()}
        self.axes |= {name: {"to": stops} for name in reported if name != "product"}
        if self.groups and group_of is not None:
            by_group = self._along_route(survival, capture, group_of, len(self.groups.labels))
            for name, values in by_group.items():
                reported[f"group_{name}"] = values
                self.axes[f"group_{name}"] = {"group": self.groups.labels, **self.axes.get(name, {})}
        return reported

    def _along_route(
        self, survival: Expression, capture: Expression, group_of: Integers, groups: int
    ) -> dict[str, Expression]:
        """As (group, stop). Each class counts by the number of its tagged animals that would be alive.

        Before a group's first release, and at a site that was idle for it, the values are NaN.
        """
        first = (self.codes > UNSEEN).argmax(axis=1)[:, None] == np.arange(survival.shape[1])
        new = sums_by(self.classes, self.count[:, None] * first * (self.codes[:, :-1] == SEEN), len(survival))
        begun = sums_by(group_of, new, groups).cumsum(axis=1) > 0
        alive, shares, detection = self.builder.expression(np.zeros(len(survival))), [], []
        for interval in range(survival.shape[1]):
            waiting = 1.0 * ~begun[:, interval]
            before = (alive + new[:, interval]).sum_by(group_of, groups) + waiting
            alive = (alive + new[:, interval]) * survival[:, interval]
            after = alive.sum_by(group_of, groups) + waiting
            shares.append(after / before)
            detection.append((alive * capture[:, interval]).sum_by(group_of, groups) / after)
        steps, stops = stack(shares, axis=1), self.route.stops
        found = {}
        if len(stops) > 1:
            reaches = stack([steps[:, start:end].prod() for start, end in pairwise(stops)], 1)
            found["survival"], found["cumulative"] = reaches, reaches.cumprod()
            found["detection"] = stack(detection, axis=1)[:, stops[1:] - 1]
        if self.route.has_product:
            found["product"] = steps[:, stops[-1] :].prod()
        self.begun = begun
        return found

    def blanked(self, draws: Draws) -> Draws:
        """With NaN for what a group never met: reaches above its release, and sites that were idle."""
        if "group_survival" not in draws:
            return draws
        stops = self.route.stops
        met = self.begun[:, stops[:-1]]
        masks = {"survival": met, "cumulative": met, "detection": met & ~self.idle[:, stops[1:]]}
        if self.route.has_product:
            masks["product"] = ~self.idle[:, -1]
        return draws | {
            f"group_{n}": np.where(mask, draws[f"group_{n}"], np.nan) for n, mask in masks.items()
        }
