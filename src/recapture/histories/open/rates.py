"""Survival and capture in each class and interval, from their terms."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Integers
from recapture.errors import InputError, unknown
from recapture.histories.covariates import find_covariate
from recapture.histories.open.study import Study
from recapture.histories.predictors import Predictor, TermPriors
from recapture.histories.terms import Factor, Terms, parse_terms
from recapture.inference.quantities import Draws
from recapture.models.builder import Builder, Linear
from recapture.models.expressions import Expression
from recapture.models.part import Part, prior
from recapture.models.priors import Exponential, Normal, SdPrior

TIME = "time"
DRIFT = (Factor(TIME, "drift"),)
AGEING = "ageing"
# Of a drifting rate's departures from its trend, one usual interval apart.
CORRELATION = 0.6
FEWEST_MEASURED = 20


@dataclass(frozen=True, kw_only=True)
class DriftPriors(Part):
    survival_trend: Normal = prior(Normal(0, 1), "the change in logit persistence over the survey")
    survival_drift: SdPrior = prior(Exponential(1), "the sd of logit persistence about that trend")
    capture_trend: Normal = prior(Normal(0, 1), "the change in logit capture over the survey")
    capture_drift: SdPrior = prior(Exponential(1.5), "the sd of logit capture about that trend")


def column_called(study: Study, name: str) -> str | None:
    """The file's name for a covariate of the animals."""
    return find_covariate(pd.DataFrame(columns=list(study.covariates)), name)


def required_column(study: Study, name: str) -> str:
    if found := column_called(study, name):
        return found
    raise unknown("column", name, study.covariates)


def usual_covariates(study: Study) -> list[str]:
    """Those of sex, length and a MARK file's groups that vary, and are known for enough animals."""
    usable = []
    for name in filter(None, (column_called(study, name) for name in ("group", "sex", "length"))):
        known = pd.notna(study.covariates[name])
        if study.count[known].sum() >= FEWEST_MEASURED and len(set(study.covariates[name][known])) > 1:
            usable.append(name)
    return usable


def terms_for(
    study: Study,
    text: str | None,
    in_time: str,
    by: str | None,
    unfit: Collection[str] = (),
    may_age: bool = False,
) -> Terms:
    """The user's terms, or else `in_time` and the usual covariates, with the file's names and `by`."""
    terms = parse_terms(text or in_time)
    if terms.has(AGEING) and not may_age:
        raise InputError(f"The term '{AGEING}' is only for the carcasses of an escapement.", kind="bad_terms")
    terms.require_alone(AGEING)
    terms = Terms(tuple(tuple(_resolved(study, factor) for factor in term) for term in terms.terms))
    if text is None:
        for name in usual_covariates(study):
            if name in unfit:
                continue
            if name == column_called(study, "group") and DRIFT not in terms.terms:
                terms += _pooled(name, terms)
            elif name != by:
                terms += Terms(((Factor(name),),))
    if by and not terms.has(by):
        terms += _pooled(by, terms)
    return terms


def _pooled(name: str, terms: Terms) -> Terms:
    group = Factor(name, "pooled")
    return Terms(((group,), (group, Factor(TIME, "pooled"))) if terms.has(TIME) else ((group,),))


def _resolved(study: Study, factor: Factor) -> Factor:
    if factor.name in (TIME, AGEING):
        return factor
    for name in study.reach_covariates:
        if name.casefold() == factor.name.casefold():
            return replace(factor, name=name)
    if column := column_called(study, factor.name):
        if pd.isna(study.covariates[column]).all():
            raise InputError(f"'{column}' is not known for any animal. Leave it out.", kind="bad_terms")
        return replace(factor, name=column)
    raise unknown("term", factor.name, ["constant", TIME, *study.covariates, *study.reach_covariates])


def animal_names(study: Study, *each: Terms) -> list[str]:
    """The covariates of the animals that these terms use."""
    names = set().union(*(terms.names for terms in each))
    return sorted(names - {TIME, AGEING, *study.reach_covariates})


def pooled_names(*each: Terms) -> set[str]:
    return {
        factor.name for terms in each for term in terms.terms for factor in term if factor.kind == "pooled"
    }


def is_free_at_the_end(study: Study, terms: Terms) -> bool:
    """Whether the last reach has a value that the others do not settle."""
    reaches = {name: own for name, own in study.reach_covariates.items() if terms.has(name)}
    design = pd.get_dummies(pd.DataFrame({"": np.ones(len(study.gaps)), **reaches})).to_numpy(float)
    is_alone = len(design) == 1 or np.linalg.matrix_rank(design) > np.linalg.matrix_rank(design[:-1])
    return terms.has(TIME) or bool(is_alone)


def is_free_in_time(terms: Terms) -> bool:
    """Whether each visit has a value of its own, as in the textbooks."""
    return any(Factor(TIME) in term for term in terms.terms)


class Rates:
    """Builds each rate of a model, and collects the parameters to report.

    `classes` has a row for each class, and `sizes` says how many animals are in it.
    """

    def __init__(
        self,
        builder: Builder,
        study: Study,
        classes: pd.DataFrame,
        sizes: Floats,
        priors: TermPriors,
        drift: DriftPriors,
    ) -> None:
        self.builder, self.study, self.classes, self.sizes = builder, study, classes, sizes
        self.priors, self.drift = priors, drift
        self.parameters: dict[str, Expression] = {}
        # Each rate's logits, class after class.
        self.linear: dict[str, Linear] = {}

    def logits(self, name: str, terms: Terms, visits: Integers) -> Expression:
        """As (class, entry of `visits`). An interval goes by the visit that ends it."""
        study, shape = self.study, (len(self.classes), len(visits))
        of_class, at = np.divmod(np.arange(np.prod(shape)), len(visits))
        cells = self.classes.iloc[of_class].reset_index(drop=True)
        cells[TIME] = pd.Categorical.from_codes(visits[at], pd.Index(study.visits))
        for covariate, values in study.reach_covariates.items():
            cells[covariate] = values[np.maximum(visits[at] - 1, 0)]
        fixed = Terms(tuple(term for term in terms.terms if term != DRIFT)).without(AGEING)
        predictor = Predictor(self.builder, fixed, cells, name, self.sizes[of_class], self.priors)
        self._report(name, predictor.coefficients, with_levels=not is_free_in_time(terms))
        logits = predictor.values
        if DRIFT in terms.terms:
            logits += self._drift(name, study.times[visits])[at]
        self.linear[name] = logits
        return self.builder.expression(logits).reshape(*shape)

    def _drift(self, name: str, times: Floats) -> Linear:
        """A trend with departures that fade. Each is linked only to its neighbours, for speed."""
        builder = self.builder
        trend = builder.draw(builder.use(self.drift, f"{name}_trend"))
        self.parameters[f"{name}_trend"] = builder.expression(trend)[0]
        line = trend * ((times - times.mean()) / (np.ptp(times) or 1))
        correlations = CORRELATION ** np.diff(times, prepend=times[0] - 1)
        return builder.autoregression(correlations, builder.sd(self.drift, f"{name}_drift"), line)

    def _report(self, name: str, coefficients: Mapping[str, Linear], with_levels: bool) -> None:
        for label, unknowns in coefficients.items():
            value = self.builder.expression(unknowns)[0]
            if not label.startswith(f"logit_{name}"):
                self.parameters[label] = value
            elif with_levels:
                self.parameters[label.replace("logit_", "typical_", 1)] = value.expit()

    def standard_deviations(self, sds: Floats) -> Draws:
        return {name: sds[:, place] for place, name in enumerate(self.builder.sds)}


def over_intervals(logits: Expression, steps: Floats) -> Expression:
    """Survival over each interval, given its logit over a usual one."""
    return logits.expit() ** steps
