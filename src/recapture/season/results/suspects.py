"""Trials that have probably failed, and what the total would be if they had not."""

from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats
from recapture.season.model.reach import reach
from recapture.season.results.estimate import RunEstimate
from recapture.summary import Summary

LIKELY = 0.5
# Where hardly a draw has a trial sound, all draws count alike.
LEAST_WEIGHT = 0.005


@dataclass(frozen=True)
class Suspect:
    """A trial that more likely failed than not.

    Attributes
    ----------
    label
        As `drop_marks` takes it.
    season
        Its season's title, as `Fit.total` takes it, where there are several.
    failure
        The chance that it failed.
    total_if_believed
        Its season's unmarked fish, if its stratum's trials give the capture probability there just as they
        stand; the other strata follow. None with lag columns, where a trial speaks for no one stratum.
    """

    label: str
    season: str | None
    marked: int
    recaptured: int
    failure: float
    total_if_believed: Summary | None


def failure_chances(fit: RunEstimate) -> Floats:
    """For each reported trial; 0 in a model that trusts them all."""
    if "trial_failure" not in fit.draws:
        return np.zeros(len(fit.trapping.releases))
    return np.asarray(fit.draws["trial_failure"].mean(axis=(0, 1), dtype=float))


def suspects(fit: RunEstimate) -> tuple[Suspect, ...]:
    trapping, chances = fit.trapping, failure_chances(fit)
    releases, found = trapping.releases, []
    doubted = np.flatnonzero(chances > LIKELY)
    if not len(doubted):
        return ()
    reaches = reach(fit.outline, lambda name: fit.draws[name].mean(axis=(0, 1))).sum(axis=1)
    for name, values in fit.outline.trial_covariates.items():
        if f"slope[{name}]" in fit.draws:
            reaches = reaches * np.exp(fit.draws[f"slope[{name}]"].mean() * values)
    for trial in doubted.tolist():
        position = releases.position[trial]
        season = trapping.titles[trapping.season_of[position]] if len(trapping.seasons) > 1 else None
        believed = None
        if not trapping.lagged:
            exposed_marks = (releases.marked * reaches)[releases.position == position].sum()
            totals = _total_if_believed(fit, trial, exposed_marks, season)
            believed = fit.summarise(totals, moments=trapping.recaptured[position, 0])
        counts = int(releases.marked[trial]), int(np.nansum(releases.recaptured[trial]))
        found.append(
            Suspect(trapping.release_labels[trial], season, *counts, float(chances[trial]), believed)
        )
    return tuple(found)


def _total_if_believed(fit: RunEstimate, trial: int, marks: float, season: str | None) -> Floats:
    """The catch fixes fish times p, so another p scales the stratum's fish.

    With few trials the other strata move too, so draws count by the chance that they give to its being sound.
    """
    position = fit.trapping.releases.position[trial]
    fish, p = fit.draws["unmarked"][..., position], fit.draws["capture_probability"][..., position]
    recaptured = fit.trapping.recaptured[position, 0]
    generator = np.random.default_rng([fit.options.seed or 0, 2, position])
    believed = generator.beta(recaptured + 1, max(marks - recaptured, 0) + 1, p.shape)
    totals = fit.total(season=season) + np.nan_to_num(fish) * (p / believed - 1)
    weights = np.maximum(1 - fit.draws["trial_failure"][..., trial].ravel().astype(float), LEAST_WEIGHT)
    return np.asarray(generator.choice(totals.ravel(), totals.shape, p=weights / weights.sum()))
