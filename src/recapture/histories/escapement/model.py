"""The Jolly-Seber model of a carcass survey, with the carcasses that nobody found summed out.

Arrivals are Poisson, so the number first found at each visit is Poisson too. What happens after that is
Cormack-Jolly-Seber. A carcass whose class is not known has the sum of its chances in each class that fits.
"""

from dataclasses import dataclass, field

import numpy as np

from recapture.arrays import Floats, Integers
from recapture.errors import InputError
from recapture.histories.escapement import ages, arrivals
from recapture.histories.escapement.classes import carcass_classes
from recapture.histories.open import rates
from recapture.histories.open.recaptures import factors, factors_used, never_again, sums_by
from recapture.histories.open.schedule import numbers_in
from recapture.histories.open.study import Study
from recapture.histories.open.traits import Trait, categories, class_labels, trait_of
from recapture.histories.predictors import TermPriors
from recapture.histories.records import UNSEEN
from recapture.histories.terms import Terms
from recapture.inference.quantities import Draws
from recapture.models.builder import Builder, Linear
from recapture.models.expressions import Expression, concatenate, stack
from recapture.models.priors import Exponential, Normal
from recapture.notices import Setting
from recapture.options.open import EscapementOptions

USUAL_TERMS = "drift(time) + ageing"
LENGTH_CLASSES = 8
TIMING = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Priors:
    terms: TermPriors = field(default=TermPriors(effect=Normal(0, 1), pooled=Exponential(1.5)))
    drift: rates.DriftPriors = field(default=rates.DriftPriors())
    arrival: arrivals.ArrivalPriors = field(default=arrivals.ArrivalPriors())
    age: ages.AgePriors = field(default=ages.AgePriors())


USUAL = Priors()


class EscapementModel:
    """
    Attributes
    ----------
    factors
        Those of the Cormack-Jolly-Seber likelihood, as (class, factor).
    stages
        Those that a tagged carcass passes through as it ages.
    first_found
        The number expected, as (class, visit).
    breakdowns
        For each name that totals are given by, its labels and the level of each class.
    """

    def __init__(
        self, study: Study, processed: Floats, options: EscapementOptions, priors: Priors = USUAL
    ) -> None:
        self.study, self.options, self.builder = study, options, Builder()
        self.by = options.by and rates.required_column(study, options.by)
        self.survival_terms = rates.terms_for(study, options.survival, USUAL_TERMS, self.by, may_age=True)
        self.capture_terms = rates.terms_for(study, options.capture, USUAL_TERMS, self.by, may_age=True)
        self.classes = classes = carcass_classes(study, self._traits())
        self.first = (classes.codes > UNSEEN).argmax(axis=1)
        self.rough = classes.count[:, None] * classes.rough_shares()
        self.sizes = self.rough.sum(axis=0)

        self.rates = rates.Rates(self.builder, study, classes.table(), self.sizes, priors.terms, priors.drift)
        self.stages = ages.STAGES if (self.survival_terms + self.capture_terms).has(rates.AGEING) else 1
        by_age, capture = self._rates(priors.age)
        untagged = capture * processed
        tagged = capture if options.all_tags_read else untagged
        gross, net = self._arrivals(priors.arrival, by_age[:, 0], processed)
        persistence = by_age[:, 1:]
        self.first_found = (ages.lying_untagged(net, persistence, 1 - untagged) * untagged).sum(axis=1)
        self.factors = factors(persistence, tagged[:, 1:, 1:])
        unsorted = self._observe()

        later = never_again(persistence, untagged[:, 1:, 1:])[:, 0]
        later = concatenate([later, np.ones((len(classes), 1))], axis=1)
        expected = {
            "overlooked": (net * (1 - untagged[:, 0]) * later).sum(),
            "fleeting": (gross - net).sum(),
            "arrivals": gross.sum(0),
            "unsorted": unsorted,
            "persistence": self.sizes / self.sizes.sum() @ persistence[:, 0],
            "capture": self.sizes / self.sizes.sum() @ capture[:, 0],
        }
        self._evaluate = self.builder.evaluator(expected | self.rates.parameters)
        self.breakdowns = self._breakdowns()
        self.axes: dict[str, dict[str, tuple[object, ...]]] = {
            "arrivals": {"visit": study.visits},
            "persistence": {"to": study.visits[1:]},
            "capture": {"visit": study.visits},
            "timing": {"share": tuple(f"{share:.0%}" for share in TIMING)},
            **{f"by_{name}": {f"{name}_class": labels} for name, (labels, _) in self.breakdowns.items()},
        }

    def _traits(self) -> list[Trait]:
        study, both = self.study, (self.survival_terms, self.capture_terms)
        names = {*rates.usual_covariates(study), *rates.animal_names(study, *both)}
        grouping, length = {self.by, *rates.pooled_names(*both)}, rates.column_called(study, "length")
        self.cuts = np.unique(numbers_in("length_classes", self.options.length_classes))
        if len(self.cuts):
            lengths = study.covariates[length] if length in names and length else np.array([np.nan])
            if not (np.fmin.reduce(lengths) < self.cuts[0] and self.cuts[-1] <= np.fmax.reduce(lengths)):
                raise InputError(
                    Setting("length_classes") + " must lie among the lengths that were measured."
                )
        return [
            categories(name, study.covariates[name])
            if name in grouping
            else trait_of(study, name, LENGTH_CLASSES, self.cuts.tolist() if name == length else ())
            for name in sorted(names)
        ]

    def _rates(self, priors: ages.AgePriors) -> tuple[Expression, Expression]:
        """Persistence through each interval, and capture at each visit, both by class and age."""
        visits = np.arange(len(self.study.visits))
        persistence = self.rates.logits("survival", self.survival_terms, visits[1:])
        if rates.is_free_in_time(self.capture_terms):
            # No tag tells of capture at the first visit, nor apart from persistence at the last.
            visits[0] = 1
            if rates.is_free_in_time(self.survival_terms):
                visits[-1] = visits[-2]
        capture = self.rates.logits("capture", self.capture_terms, visits)
        # The terms give persistence in a carcass's first whole interval, and the capture of a fresh one.
        older = ages.ages_in_intervals(self.study, self.stages) - 1
        persistence = persistence[:, None] - self._ageing(priors, "survival", self.survival_terms) * older
        older = ages.ages_at_visits(self.study, self.stages)
        capture = capture[:, None] - self._ageing(priors, "capture", self.capture_terms) * older
        return rates.over_intervals(persistence, self.study.steps), capture.expit()

    def _ageing(self, priors: ages.AgePriors, rate: str, terms: Terms) -> Expression:
        """The fall in a rate's logit with each interval of age."""
        builder, name = self.builder, f"{rate}_{rates.AGEING}"
        if not terms.has(rates.AGEING):
            return builder.expression(0.0)
        self.rates.parameters[name] = builder.expression(builder.draw(builder.use(priors, name)))[0]
        return self.rates.parameters[name]

    def _arrivals(
        self, priors: arrivals.ArrivalPriors, persistence: Expression, processed: Floats
    ) -> tuple[Expression, Expression]:
        """As (class, visit): all that arrived since the visit before, and those still there."""
        builder, study, classes = self.builder, self.study, self.classes
        own_curves = [t for t in classes.traits if t.name == (self.by or rates.column_called(study, "group"))]
        curve_of = classes.level(own_curves[0]) if own_curves else np.zeros(len(classes), int)
        found = sums_by(self.first, self.rough, len(study.visits))
        curves = []
        for commonest in (is_on := np.unique(curve_of)[:, None] == curve_of) * self.sizes:
            share = commonest.max() / commonest.sum()
            guess = np.log((found @ (commonest > 0) + 0.5) * share * 2 / processed)
            if self.options.arrivals == "smooth":
                curves.append(arrivals.along_curve(builder, priors, study, guess))
                # The first finds fix arrivals times capture far better than either.
                visits = commonest.argmax() * len(guess) + np.arange(len(guess))
                builder.straighten(curves[-1], self.rates.linear["capture"][visits])
            else:
                curves.append(arrivals.each_its_own(builder, priors, guess))
        logs = builder.expression(Linear.join(curves)).reshape(len(curves), -1)[is_on.argmax(axis=0)]

        by_visit = found.sum(axis=1)
        middle = np.average(study.times, weights=by_visit)
        spread = float(np.sqrt(np.cov(study.times, aweights=by_visit, ddof=0)))
        time = (study.times - middle) / max(spread, 1)
        shares = builder.expression(arrivals.class_shares(builder, priors, classes, self.sizes, curve_of))
        slopes = builder.expression(arrivals.class_timing(builder, priors, classes, self.sizes, curve_of))
        entering = stack([logs, shares[:, None], slopes[:, None] * time], axis=-1).sum().exp()

        # The share that lasts until the next visit, of carcasses that arrive evenly through an interval.
        decay = persistence.log() - 1e-12
        lasting = concatenate([np.ones((len(classes), 1)), decay.expm1() / decay], axis=1)
        if self.options.arrivals == "smooth":
            return entering, entering * lasting
        return entering / lasting, entering

    def _observe(self) -> Expression:
        """Add the likelihood. Returns how many carcasses of unknown class are expected to be of each."""
        builder, classes, first = self.builder, self.classes, self.first
        fits = classes.fits[classes.patterns]
        is_sorted, used = fits.sum(axis=1) == 1, factors_used(classes.codes, self.stages)
        counts = classes.count * is_sorted
        own_class, at_first = fits.argmax(axis=1), first[:, None] == np.arange(len(self.study.visits))
        builder.observe(sums_by(own_class, counts[:, None] * at_first, len(classes)), self.first_found)
        builder.observe(sums_by(own_class, counts[:, None] * used, len(classes)), self.factors)
        builder.add_log_density(-self.first_found)
        self.sorted = np.bincount(own_class, counts, len(classes))
        if is_sorted.all():
            return builder.expression(np.zeros(len(classes)))

        unsorted = np.flatnonzero(~is_sorted)
        history, possible = np.nonzero(fits[unsorted])
        pair, factor = np.nonzero(used[unsorted][history])
        afterwards = self.factors.log()[possible[pair], factor].sum_by(pair, len(history))

        chances = self.first_found[possible, first[unsorted][history]] * afterwards.exp()
        totals = chances.sum_by(history, len(unsorted))
        builder.observe(classes.count[unsorted], totals)
        return (chances * (classes.count[unsorted] / totals)[history]).sum_by(possible, len(classes))

    def _breakdowns(self) -> dict[str, tuple[tuple[str, ...], Integers]]:
        found = {}
        for trait in self.classes.traits:
            usual = (
                name for name in ("sex", "length") if trait.name == rates.column_called(self.study, name)
            )
            name, level = next(usual, trait.name), self.classes.level(trait)
            found[name] = trait.labels, level
            if name == "length" and len(self.cuts) and trait.starts is not None:
                found[name] = (
                    class_labels(self.cuts),
                    np.searchsorted(self.cuts, trait.starts, "right")[level],
                )
        return found

    def derive(self, unknowns: Floats, sds: Floats, generator: np.random.Generator) -> Draws:
        """The carcasses that were never found are drawn, and added to those that were."""
        values = self._evaluate(unknowns)
        overlooked, fleeting = (_poisson(values.pop(name), generator) for name in ("overlooked", "fleeting"))
        by_class = overlooked + fleeting + self.sorted[:, None]
        seen, expected = self.classes.count.sum(), np.moveaxis(values.pop("unsorted"), 1, -1)
        if unsorted := round(seen - self.sorted.sum()):
            shares = expected / expected.sum(axis=-1, keepdims=True)
            by_class += np.moveaxis(generator.multinomial(unsorted, shares), -1, 1)
        total = by_class.sum(axis=1)
        shares = values.pop("arrivals")
        shares = shares / shares.sum(axis=1, keepdims=True)
        breakdowns = {
            f"by_{name}": 1.0 * (np.arange(len(labels))[:, None] == level) @ by_class
            for name, (labels, level) in self.breakdowns.items()
        }
        return {
            "escapement": total,
            "present": seen + overlooked.sum(axis=1),
            **breakdowns,
            "arrivals": total[:, None] * shares,
            "timing": self._timing(shares),
            **values,
            **self.rates.standard_deviations(sds),
        }

    def _timing(self, shares: Floats) -> Floats:
        """When each share of the run had arrived, as time after the first visit in the unit of the gaps."""
        before = shares.cumsum(axis=1)[:, :-1]
        passed = [np.clip((share - before) / np.maximum(shares[:, 1:], 1e-300), 0, 1) for share in TIMING]
        return np.stack([self.study.gaps @ own for own in passed], axis=1)


def _poisson(means: Floats, generator: np.random.Generator) -> Floats:
    return generator.poisson(np.clip(means, 0, 1e17)).astype(float)
