"""What trials that were never run would recapture."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from recapture.arrays import Floats, Integers
from recapture.errors import InputError
from recapture.models.priors import Fixed
from recapture.season.model.faults import with_faults
from recapture.season.model.reach import reach_from
from recapture.season.model.routes import every_stratum, routes
from recapture.season.results.estimate import RunEstimate


def predict_recaptures(fit: RunEstimate, marked: ArrayLike, season: object = None) -> Integers:
    trapping, outline = fit.trapping, fit.outline
    span = trapping.span(fit.season_number(season))
    sizes = _sizes(marked, span.stop - span.start)
    releases = every_stratum(trapping).take(np.arange(span.start, span.stop))
    recovery, exposure, at_risk = routes(
        trapping, releases, fit.model.marks.exposed, trapping.recaptured.shape[1]
    )
    if outline.has_travel and not trapping.trials.any():
        raise InputError("No reported season has a trial, so the marks' travel time is not known.")
    reach = reach_from(outline, releases.position, exposure, at_risk, fit.draws.__getitem__)
    p = fit.draws["capture_probability"][..., recovery]
    generator = np.random.default_rng([fit.options.seed or 0, 3, span.start])
    if outline.failure is None:
        return np.asarray(generator.binomial(sizes, np.minimum((p * reach).sum(axis=-1), 1)))

    shape = p.shape[:-1]
    own_error = sd_draws(fit, "trial_error")[..., None] * generator.standard_normal(shape)
    faulty = expit(logit(p) + own_error[..., None])
    chances = with_faults(np.minimum((faulty * reach).sum(axis=-1), 1), outline.failure, generator)
    fallible = outline.meets_no_known_p(recovery)
    chances = np.where(fallible, chances, np.minimum((p * reach).sum(axis=-1), 1))
    return np.asarray(generator.binomial(sizes, chances))


def sd_draws(fit: RunEstimate, name: str) -> Floats:
    """As (chain, draw), even where the sd is fixed, or is 0 because the model lacks its term."""
    if name in fit.draws:
        return fit.draws[name]
    prior = fit.priors[name][0] if name in fit.priors else None
    return np.full(fit.draws["unmarked"].shape[:2], prior.sd if isinstance(prior, Fixed) else 0.0)


def _sizes(marked: ArrayLike, strata: int) -> Integers:
    problem = f"Give the marked fish as one whole number, or as one for each of the season's {strata} strata."
    try:
        sizes = np.broadcast_to(np.asarray(marked, float), strata)
    except (TypeError, ValueError):
        raise InputError(problem) from None
    sizes = np.where(np.isnan(sizes), 0, sizes)
    if ((sizes < 0) | (sizes > 1e15) | (sizes != np.round(sizes))).any():
        raise InputError(problem)
    return sizes.astype(np.int64)
