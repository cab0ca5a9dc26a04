"""Laying a model's settings over its data. Nothing here needs the sampler."""

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Integers
from recapture.errors import InputError
from recapture.notices import Setting
from recapture.season.data.trapping import Trapping
from recapture.season.model import covariates
from recapture.season.model.capture import BetaCapture
from recapture.season.model.model import USE_SMOOTH
from recapture.season.model.outline import Covariate, Outline
from recapture.season.model.routes import every_stratum, routes_of
from recapture.season.model.setup import Setup
from recapture.season.model.trial_covariates import origin_design, trial_design


def outline_of(setup: Setup) -> tuple[Outline, list[str]]:
    """The outline of every season that is used, and the warnings so far."""
    trapping, model = setup.trapping, setup.model
    warnings = list(setup.warnings)
    grouping = model.groups.grouping(trapping, warnings)
    known_p = _known_p(setup)

    columns = trapping.recaptured.shape[1]
    if columns > 1 and model.travel is None:
        raise InputError("The table has lag columns, so the model needs a travel part.")
    if model.composition is None and grouping.unassigned.any():
        if len(grouping.names) == 1:
            raise InputError(
                f"Unassigned fish can be shared out only among two or more groups, and {grouping.names[0]} "
                "is the only one. Name every group, or add those fish to its column."
            )
        raise InputError(f"The {model.name} model cannot share out unassigned fish.", remedies=[USE_SMOOTH])
    routes = routes_of(setup)
    recovery = routes.recovery[:, :columns]
    exposure = routes.exposure[:, :columns] * ~np.isnan(trapping.releases.recaptured)
    arrivals = routes_of(setup, every_stratum(trapping)).recovery[:, :columns]
    released = setup.released * grouping.present[:, arrivals].any(axis=(0, 2))
    tested = np.isin(np.arange(len(trapping)), recovery[exposure > 0])

    knows_flow = model.capture.capture_flow is not None
    terms = covariates.design(
        model.capture.covariates, trapping, trapping.counted | tested, warnings, knows_flow
    )
    warnings += covariates.extrapolations(terms, trapping, tested, knows_flow)
    trial_covariates = {}
    if model.trials:
        trial_covariates = trial_design(model.trials.covariates, terms, trapping, warnings)
        # Origin is used unasked, unless flow too was turned off.
        if knows_flow:
            trial_covariates |= origin_design(trapping, model.trials.covariates, warnings)
    certain = model.run.fills_gaps | (grouping.total_catch == 0) | ~np.isnan(known_p)
    outline = Outline(
        trapping=trapping,
        grouping=grouping,
        known_p=known_p,
        tested=tested,
        released=released,
        stray_marks=setup.released - released,
        recovery=recovery,
        exposure=exposure,
        at_risk=routes.at_risk,
        exposure_names=_exposure_names(trapping) if routes.at_risk.any() else {},
        trial_covariates=trial_covariates,
        failure=model.trials.failure if model.trials else None,
        covariates={
            name: Covariate(values, float(values.mean()), _baseline(name, terms, trapping))
            for name, values in terms.items()
        },
        unevenness=_unevenness(trapping, model.run.daily_variation),
        side_studies=tuple(model.marks.side_studies(trapping)),
        has_travel=model.travel is not None,
        capture_units=model.capture.units(trapping),
        moments=np.where(certain, np.inf, _moments(setup, recovery)),
        fills_gaps=model.run.fills_gaps,
        most_fish=float(np.exp(model.run.log_limit)),
    )
    return outline, warnings


def reported_outline(setup: Setup) -> Outline:
    """What a fit will report on, which is known before any draw."""
    return outline_of(setup)[0].of_seasons(setup.reported)


def _exposure_names(trapping: Trapping) -> dict[str | None, str]:
    several = len(trapping.sites) > 1
    return {site: f"marks_exposed[{site}]" if several else "marks_exposed" for site in trapping.sites}


def _unevenness(trapping: Trapping, daily_variation: float) -> Floats:
    """The mean of the days that were fished stands for the mean of the others, and both vary."""
    in_part = trapping.counted & (trapping.effort > 0) & (trapping.effort < 1)
    days = np.maximum(trapping.days * np.array([trapping.effort, 1 - trapping.effort]), 1)
    return np.asarray(in_part * daily_variation**2 * (1 / days).sum(axis=0))


def _known_p(setup: Setup) -> Floats:
    trapping = setup.trapping
    known = np.full(len(trapping), np.nan)
    for stratum, p in setup.model.marks.known_p:
        where = trapping.covered(stratum)
        most = 1 / max(1, trapping.gear[where].max())
        if not 0 < p <= most:
            raise InputError(
                Setting("known_p")
                + f" gives {p:g} for stratum {stratum}. It must be above 0 and at most {most:g}"
                + (", since gear multiplies it." if most < 1 else ".")
            )
        if (abs(known[where] - p) > 0).any():
            raise InputError(Setting("known_p") + f" gives two values for stratum {stratum}. Give one.")
        known[where] = p
    return known


def _baseline(name: str, terms: dict[str, Floats], trapping: Trapping) -> str | None:
    column, is_category, _ = name.partition("=")
    if not is_category:
        return None
    has_term = np.any([values for other, values in terms.items() if other.startswith(f"{column}=")], axis=0)
    values = trapping.joined(lambda season: season.covariate(column))[~has_term]
    first = next(value for value in values if not pd.isna(value))
    return f"{first:g}" if isinstance(first, float) else str(first)


def _moments(setup: Setup, recovery: Integers) -> Floats:
    """Under the 1/U prior, moment k of a stratum's U exists only where its recaptures plus a exceed k."""
    trapping, capture = setup.trapping, setup.model.capture
    counts = np.nan_to_num(trapping.releases.recaptured)
    recaptured = np.bincount(recovery.ravel(), counts.ravel(), len(trapping))
    weight = recaptured + 1.0
    if isinstance(capture, BetaCapture):
        units = capture.units(trapping)
        weight = np.bincount(units, recaptured)[units] + capture.capture.a
    return np.asarray(np.ceil(weight) - 1)
