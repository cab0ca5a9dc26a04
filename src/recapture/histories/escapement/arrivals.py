"""How many carcasses of each class arrive before each visit."""

from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats, Integers
from recapture.histories.escapement.classes import Classes
from recapture.histories.open.study import Study
from recapture.models import splines
from recapture.models.builder import Builder, Linear
from recapture.models.part import Part, prior
from recapture.models.priors import Exponential, Normal, SdPrior

CURVE_PIECES = 8


@dataclass(frozen=True, kw_only=True)
class ArrivalPriors(Part):
    arrival_level: Normal = prior(Normal(3, 5), "log arrivals in an interval, before any is known")
    arrival_curve: SdPrior = prior(Exponential(3), "the sd of the bends in log arrivals")
    # No run is smoother than this floor, and chains stick where the sd is next to nothing.
    arrival_noise: SdPrior = prior(Exponential(1, 0.05), "the sd of log arrivals about their curve")
    first_visit: Normal = prior(Normal(0, 1.5), "the log of those waiting at the first visit, over the curve")
    class_share: Normal = prior(Normal(-0.5, 2), "the log of a class's arrivals, over the commonest's")
    class_timing: Normal = prior(
        Normal(0, 0.5), "how that changes with sex or length, in an sd of the run's time"
    )


def along_curve(builder: Builder, priors: ArrivalPriors, study: Study, guess: Floats) -> Linear:
    """The log of all that arrive in each interval: a P-spline in time, with noise."""
    steps = np.concatenate([[1], study.steps])
    middles = study.times - steps / 2
    knots = splines.even_knots(middles[0], middles[-1], min(CURVE_PIECES, len(steps) - 1))
    start, bends = builder.use(priors, "arrival_level"), builder.sd(priors, "arrival_curve")
    coefficients = builder.second_order_walk(splines.basis_size(knots), start, bends)
    builder.guess(coefficients, np.interp(knots[2:-2], middles, guess))
    waiting = builder.draw(builder.use(priors, "first_visit")) * (np.arange(len(steps)) == 0)
    curve = splines.spline(coefficients, knots, middles) + np.log(steps) + waiting
    logs = builder.normal(curve, builder.sd(priors, "arrival_noise"))
    builder.guess(logs, guess)
    return logs


def each_its_own(builder: Builder, priors: ArrivalPriors, guess: Floats) -> Linear:
    """The log of those newly present at each visit.

    Exponential entries with a vague common mean have Dirichlet(1) shares, and a total with a prior near 1/N.
    """
    mean, logs = builder.draw(builder.use(priors, "arrival_level")), builder.flat(len(guess))
    relative = builder.expression(logs - mean)
    builder.add_log_density(relative)
    builder.add_log_density(-relative.exp())
    builder.guess(logs, guess)
    builder.guess(mean, np.log(np.exp(guess).mean()))
    return logs


def class_shares(
    builder: Builder, priors: ArrivalPriors, classes: Classes, sizes: Floats, curve_of: Integers
) -> Linear:
    """The log of each class's arrivals, over those of the commonest class on its curve."""
    commonest = commonest_of(sizes, curve_of)
    is_free = commonest != np.arange(len(classes))
    if not is_free.any():
        return Linear.of(np.zeros(len(classes)))
    shares = builder.draw(builder.use(priors, "class_share"), int(is_free.sum()))
    builder.guess(shares, np.log(sizes / sizes[commonest])[is_free])
    return Linear.of(shares[np.maximum(is_free.cumsum() - 1, 0)] * is_free)


def class_timing(
    builder: Builder, priors: ArrivalPriors, classes: Classes, sizes: Floats, curve_of: Integers
) -> Linear:
    """The slope in time of each class's log share, since males and large fish may come earlier or later."""
    commonest, slopes = commonest_of(sizes, curve_of), Linear.of(np.zeros(len(classes)))
    for trait in classes.traits:
        level = classes.level(trait)
        if (level == level[commonest]).all():
            continue
        if trait.values is None:
            own = builder.draw(builder.use(priors, "class_timing"), len(trait.labels))
            slopes += own[level] - own[level[commonest]]
        else:
            values = trait.values[level]
            spread = np.sqrt(np.cov(values, aweights=sizes, ddof=0))
            slopes += builder.draw(builder.use(priors, "class_timing")) * (
                (values - values[commonest]) / spread
            )
    return slopes


def commonest_of(sizes: Floats, curve_of: Integers) -> Integers:
    """For each class, the commonest on its curve."""
    return np.asarray(np.where(curve_of[:, None] == curve_of, sizes, -1).argmax(axis=1))
