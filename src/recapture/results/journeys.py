"""How long the marked fish took to reach the trap."""

from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats
from recapture.results.fit import Fit
from recapture.results.statistics import interval_of


@dataclass(frozen=True)
class Journey:
    """The travel of one release or, where `stratum` is None, of all a season's marks.

    `median`, `lower` and `upper` are of the mean lag, in strata, of fish that arrive within the table's lags.
    `shares` is the posterior mean of the share that arrives at each lag.
    """

    season: object
    stratum: object
    median: float
    lower: float
    upper: float
    shares: tuple[float, ...]


def journeys(fit: Fit) -> list[Journey]:
    """For each season with lags and trials: all its marks together, and then each release."""
    survey, found = fit.survey, []
    for number, season in enumerate(survey.seasons):
        if "travel" not in fit.draws or not season.trials.any():
            continue
        shares = fit.draws["travel"][:, :, survey.season_of[survey.trials] == number]
        marked = season.marked[season.trials]
        together = (marked / marked.sum()).astype(shares.dtype) @ shares
        found += _journeys(fit, season.name, [None], together[:, :, None])
        found += _journeys(
            fit, season.name, [season.strata[i] for i in np.flatnonzero(season.trials)], shares
        )
    return found


def _journeys(fit: Fit, season: object, strata: list[object], shares: Floats) -> list[Journey]:
    """`shares` is (chain, draw, release, lag)."""
    lags = np.arange(shares.shape[-1], dtype=shares.dtype)
    mean_lag = np.einsum("cdrl,l->cdr", shares, lags) / np.maximum(shares.sum(axis=-1), 1e-30)
    ends, means = interval_of(mean_lag, fit.options.level).T, shares.mean(axis=(0, 1), dtype=float)
    return [
        Journey(season, stratum, median, lower, upper, tuple(own))
        for stratum, (lower, median, upper), own in zip(strata, ends.tolist(), means.tolist(), strict=True)
    ]
