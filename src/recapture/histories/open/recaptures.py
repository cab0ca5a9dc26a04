"""The Cormack-Jolly-Seber likelihood: what becomes of an animal once it has been tagged.

A history's chance is a product of four kinds of factor, each with a value for every interval: surviving it,
being seen at its end, being missed there, and never being seen again after its start. So a class of animals
needs only the number of times that each factor is used, however many animals it has.

Rates may also differ by stage: 0 in the interval after an animal is first seen, 1 in the next, and so on up
to a last stage, in which it stays.
"""

import numpy as np

from recapture.arrays import Floats, Integers, Mask
from recapture.histories.records import LOST, SEEN, UNSEEN
from recapture.models.expressions import Expression, stack


def following(stages: int) -> Integers:
    """The stage that comes after each."""
    return np.minimum(np.arange(stages) + 1, stages - 1)


def never_again(survival: Expression, capture: Expression) -> Expression:
    """For an animal alive at each interval's start. All three are (class, stage, interval)."""
    died, missed = 1 - survival, survival * (1 - capture)
    _, stages, intervals = survival.shape
    chances = [died[..., -1] + missed[..., -1]]
    for interval in reversed(range(intervals - 1)):
        chances.append(died[..., interval] + missed[..., interval] * chances[-1][:, following(stages)])
    return stack(chances[::-1], axis=2)


def factors(survival: Expression, capture: Expression) -> Expression:
    """As (class, factor), from (class, stage, interval) rates. `capture` is at each interval's end."""
    kinds = [survival, capture, 1 - capture, never_again(survival, capture)]
    return stack(kinds, axis=1).reshape(len(survival), -1)


def in_stage(codes: Integers, stages: int) -> Mask:
    """As (history, stage, interval). An animal is in no stage until it is first seen."""
    since = np.arange(codes.shape[1] - 1) - (codes > UNSEEN).argmax(axis=1)[:, None]
    return np.asarray(np.minimum(since, stages - 1)[:, None] == np.arange(stages)[:, None])


def factors_used(codes: Integers, stages: int = 1) -> Mask:
    """As (history, factor)."""
    seen, interval = codes > UNSEEN, np.arange(codes.shape[1] - 1)
    last = codes.shape[1] - 1 - seen[:, ::-1].argmax(axis=1)[:, None]
    alive = interval < last
    vanished = (interval == last) & ~(codes == LOST).any(axis=1)[:, None]
    kinds = np.stack([alive, alive & seen[:, 1:], alive & ~seen[:, 1:], vanished], axis=1)
    return np.asarray(kinds[:, :, None] & in_stage(codes, stages)[:, None]).reshape(len(codes), -1)


def sums_by(groups: Integers, values: Floats | Integers, count: int) -> Floats:
    sums = np.zeros((count, *values.shape[1:]))
    np.add.at(sums, groups, values)
    return sums


def log_chances(codes: Integers, classes: Integers, drawn: Floats, stages: int = 1) -> Floats:
    """Of each history in its class, as (draw, history), given (draw, class, factor) draws."""
    used, found = factors_used(codes, stages).astype(float), np.empty((len(drawn), len(codes)))
    for own in np.unique(classes):
        found[:, classes == own] = np.log(np.maximum(drawn[:, own], 1e-300)) @ used[classes == own].T
    return found


def m_array(codes: Integers, count: Floats) -> Integers:
    """Of those released at each visit, the number next seen at each later one, and last, never."""
    visits = codes.shape[1]
    table, next_seen = np.zeros((visits - 1, visits), int), np.full(len(codes), visits)
    for visit in range(visits - 1, 0, -1):
        next_seen = np.where(codes[:, visit] > UNSEEN, visit, next_seen)
        table[visit - 1] = np.bincount(next_seen - 1, count * (codes[:, visit - 1] == SEEN), visits)
    return table
