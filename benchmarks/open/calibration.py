"""Simulation-based calibration: draw from the priors, simulate, fit, and rank the truth among the draws.

The priors are firmer than the defaults, so that every survey is of a sensible size. The control fits
surveys in which tagged carcasses were all read as if they had been subsampled, and must fail.

python -m benchmarks.open.calibration [--replicates N] [NAME ...]
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline
from scipy.special import expit, logit

from benchmarks.calibration import uniformity
from recapture.histories.escapement.arrivals import ArrivalPriors
from recapture.histories.escapement.model import EscapementModel, Priors
from recapture.histories.open.rates import DriftPriors
from recapture.histories.open.result import draw
from recapture.histories.open.study import study_of
from recapture.histories.predictors import TermPriors
from recapture.histories.records import Histories
from recapture.histories.survival.model import SurvivalModel
from recapture.models.priors import Beta, HalfNormal, Normal
from recapture.options.open import EscapementOptions, SurvivalOptions

SHORT = {"chains": 4, "draws": 150, "burn_in": 200, "threads": 1}
TERMS = TermPriors(level=Beta(6, 5), effect=Normal(0, 0.5), pooled=HalfNormal(0.6))
CARCASS_PRIORS = Priors(
    TERMS,
    DriftPriors(survival_drift=HalfNormal(0.3), capture_drift=HalfNormal(0.4)),
    ArrivalPriors(
        arrival_level=Normal(4.5, 0.1),
        arrival_curve=HalfNormal(0.08),
        arrival_noise=HalfNormal(0.4),
        first_visit=Normal(0, 0.5),
        class_share=Normal(-1, 0.25),
        class_timing=Normal(0, 1e-3),
    ),
)
INTERVALS = np.array([1, 1, 2, 1, 0.5, 1])
PROCESSED = np.array([1, 1, 1 / 2, 1 / 3, 1 / 3, 1 / 2, 1])


def study_from(codes, covariates, options):
    seen = codes.any(axis=1)
    visits, ones = tuple(str(k + 1) for k in range(codes.shape[1])), np.ones(seen.sum(), int)
    table = pd.DataFrame({name: pd.Series(own[seen], dtype=own.dtype) for name, own in covariates.items()})
    return study_of(Histories("simulated", codes[seen], ones, visits, table, ones), options)[0]


def ranks_of(truth, model, options, random):
    draws = draw(model.builder, model.derive, model.axes, (), options, None).draws
    found = {}
    for (name, *place), value in truth.items():
        own = draws[name][:, :, *place]
        below, ties = (own < value).sum(), (own == value).sum()
        found[f"{name}{place or ''}"] = (below + random.random() * (ties + 1)) / (own.size + 1)
    return found


def survival(seed):
    """Partly pooled reaches, a slope in length, barging, and a last product."""
    random, fish, sites = np.random.default_rng(seed), 400, 6
    length = np.resize([-1.0, 1.0], fish)
    sds, slope = abs(random.normal(0, 0.6, 2)), random.normal(0, 0.5)
    logits = logit(random.beta(6, 5, (2, 1))) + sds[:, None] * random.standard_normal((2, sites - 2))
    # The last chance has the prior of a level, times -log(x).
    while random.random() * 5 > -np.log(product := random.beta(6, 5)):
        pass
    last = expit(logit(product) + random.normal(0, 0.5) * length)
    phi, p = np.c_[expit(logits[0] + slope * length[:, None]), last], np.append(expit(logits[1]), 1)
    alive = np.cumprod(random.random(phi.shape) < phi, axis=1)
    codes = np.c_[np.ones(fish, int), alive * (random.random(phi.shape) < p)]
    barged = (codes[:, 1] == 1) & (random.random(fish) < 0.3)
    codes[barged, 1:] = [2] + [0] * (sites - 2)
    if not codes.any(axis=0).all():
        return None
    options = SurvivalOptions(survival="pooled(time) + length", capture="pooled(time)", seed=seed, **SHORT)
    model = SurvivalModel(study_from(codes, {"length": 100 + 10 * length}, options), options, TERMS)
    cumulative = phi.cumprod(axis=1).mean(axis=0)
    truth = {("cumulative", k): cumulative[k] for k in range(sites - 2)}
    truth |= {
        ("detection", 1): p[1],
        ("product",): cumulative[-1] / cumulative[-2],
        ("survival_length",): slope,
    }
    truth |= {("survival_sd[time]",): sds[0], ("capture_sd[time]",): sds[1]}
    return ranks_of(truth, model, options, random)


def drifting(random, times, sd):
    correlations = 0.6 ** abs(np.subtract.outer(times, times))
    line = random.normal() * (times - times.mean()) / np.ptp(times)
    return logit(random.beta(6, 5, (2, 1))) + line + sd * random.multivariate_normal(0 * times, correlations)


def escapement(seed, tags_read=False, told=False):
    """The default model by sex, with ageing, uneven intervals, subsampling, and many of unknown sex."""
    random, steps, times = (
        np.random.default_rng(seed),
        np.append(1, INTERVALS),
        np.append(0, INTERVALS.cumsum()),
    )
    sds = abs(random.normal(0, [0.3, 0.4, 0.08, 0.4]))
    persistence, capture = drifting(random, times[1:], sds[0]), drifting(random, times, sds[1])
    ageing = random.normal([0.25, 0.05], 0.2)
    coefficients = list(random.normal(4.5, 0.1, 2))
    while len(coefficients) < 9:
        coefficients.append(2 * coefficients[-1] - coefficients[-2] + sds[2] * random.normal())
    middles = times - steps / 2
    curve = BSpline(middles[0] + np.ptp(middles) / 6 * np.arange(-3, 10), np.array(coefficients), 3)(middles)
    curve[0] += random.normal(0, 0.5)
    run = steps * np.exp(curve + sds[3] * random.standard_normal(7))
    numbers = random.poisson(np.outer([1, np.exp(random.normal(-1, 0.25))], run))
    male, entry = np.divmod(np.repeat(np.arange(14), numbers.ravel()), 7)

    codes, fish = np.zeros((len(male), 7), int), len(male)
    lying, present = np.ones(fish, bool), np.zeros(fish, bool)
    for visit in range(7):
        age = middles[visit] - middles[np.maximum(entry, visit - 3)]
        if visit:
            older = np.where(entry == visit, steps[visit] / 3, age) - 1
            phi = expit(persistence[male, visit - 1] - ageing[0] * older) ** steps[visit]
            waited = np.where(entry == visit, random.random(fish), entry < visit)
            lying &= random.random(fish) < phi**waited
        present |= (here := lying & (entry <= visit))
        share = np.where(tags_read & codes.any(axis=1), 1, PROCESSED[visit])
        found = here & (random.random(fish) < expit(capture[male, visit] - ageing[1] * age) * share)
        put_back = ((entry == visit) | codes.any(axis=1)) & (random.random(fish) < 0.6)
        codes[found, visit] = np.where(put_back, 1, 2)[found]
        lying &= codes[:, visit] != 2
    if not codes.any(axis=0).all():
        return None
    sex = np.where(random.random(fish) < 0.4, None, np.where(male, "M", "F"))
    options = EscapementOptions(intervals=INTERVALS, all_tags_read=told, seed=seed, **SHORT)
    model = EscapementModel(study_from(codes, {"sex": sex}, options), PROCESSED, options, CARCASS_PRIORS)
    truth = {("escapement",): fish, ("present",): present.sum(), ("by_sex", 1): male.sum()}
    truth |= {("survival_drift",): sds[0], ("capture_drift",): sds[1], ("arrival_noise",): sds[3]}
    truth |= {("survival_ageing",): ageing[0], ("capture_ageing",): ageing[1]}
    return ranks_of(truth, model, options, random)


DESIGNS = {
    "survival": survival,
    "escapement": escapement,
    "escapement, all tags read": partial(escapement, tags_read=True, told=True),
    "control": partial(escapement, tags_read=True),
}


def ranks(name, replicates):
    """A survey with an empty visit is passed over. That depends on the data alone, so it does no harm."""
    first = 10_000 * list(DESIGNS).index(name)
    return pd.DataFrame(filter(None, map(DESIGNS[name], range(first, first + replicates))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("names", nargs="*", default=list(DESIGNS))
    arguments = parser.parse_args()
    for name in arguments.names:
        found = ranks(name, arguments.replicates)
        p_values, inside = uniformity(found), (abs(found - 0.5) < 0.475).mean(axis=None)
        print(
            f"{name}: {len(found)} surveys, {found.shape[1]} quantities; least adjusted p "
            f"{p_values.min():.3g} ({p_values.idxmin()}); {inside:.1%} inside their 95% intervals",
            flush=True,
        )


if __name__ == "__main__":
    main()
