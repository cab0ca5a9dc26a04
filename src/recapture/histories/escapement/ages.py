"""Carcasses by age, since old ones may vanish faster than fresh ones, and be harder to find.

A carcass is fresh up to the first visit after it arrives, and is taken to be fresh when it is tagged. Each
later visit finds it a stage older, up to a last stage. Arrays by age hold the fresh, and then the stages.
"""

from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats
from recapture.histories.open.recaptures import following
from recapture.histories.open.study import Study
from recapture.models.expressions import Expression, concatenate, stack
from recapture.models.part import Part, prior
from recapture.models.priors import Normal

STAGES = 3


@dataclass(frozen=True, kw_only=True)
class AgePriors(Part):
    survival_ageing: Normal = prior(Normal(0.25, 0.2), "the fall in logit persistence in an interval of age")
    capture_ageing: Normal = prior(Normal(0.05, 0.2), "the fall in logit capture in an interval of age")


def ages_at_visits(study: Study, stages: int) -> Floats:
    """As (age, visit): how much older than a fresh carcass, in usual intervals."""
    arrival = np.arange(len(study.visits)) - np.arange(stages + 1)[:, None]
    middles = study.times - np.concatenate([[1], study.steps]) / 2
    return np.asarray(middles - middles[np.maximum(arrival, 0)])


def ages_in_intervals(study: Study, stages: int) -> Floats:
    """As (age, interval): the mean age of the carcasses lying there, in usual intervals."""
    ages = ages_at_visits(study, stages)[:, 1:]
    # Of those that arrive evenly through an interval, the earliest spend longest in it.
    ages[0] = study.steps / 3
    return ages


def lying_untagged(arrived: Expression, persistence: Expression, missed: Expression) -> Expression:
    """At each visit, as (class, age, visit) like `missed`.

    `arrived` is (class, visit), and `persistence` is (class, stage, interval).
    """
    classes, stages, _ = persistence.shape
    next_stage = np.append(0, following(stages))
    lying = [concatenate([arrived[:, :1], np.zeros((classes, stages))], axis=1)]
    for visit in range(1, arrived.shape[1]):
        left = lying[-1] * missed[:, :, visit - 1]
        older = left.T.sum_by(next_stage, stages).T * persistence[:, :, visit - 1]
        lying.append(concatenate([arrived[:, visit, None], older], axis=1))
    return stack(lying, axis=2)
