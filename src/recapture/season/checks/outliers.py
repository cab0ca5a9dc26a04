"""Warnings of trials that do not fit the others."""

from collections.abc import Iterator

import numpy as np

from recapture.notices import caution, remedy
from recapture.season.checks.mark_cautions import CHECK_KNOWN_P
from recapture.season.checks.trials import TrialPredictions
from recapture.season.model.places import title_of, trials_in_words
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.suspects import LIKELY, Suspect, suspects

MOST_DESCRIBED = 3
# A stratum's share of the total, above which the warning mentions it.
LARGE_SHARE = 0.1
NEARLY_CERTAIN = 0.8


def outlier_warnings(trials: TrialPredictions) -> Iterator[str]:
    """A sentence for each outlier, or one for all and one for the worst where there are many."""
    yield from _suspect_warnings(trials)
    trapping, outliers = trials.fit.trapping, np.flatnonzero(trials.outlier & (trials.failure <= LIKELY))
    if len(outliers) <= MOST_DESCRIBED:
        yield from (_described(trials, trial, "an outlier") for trial in outliers.tolist())
        return
    named = trapping.named(np.isin(np.arange(len(trapping)), trials.positions[outliers]))
    cause = f"capture probability varies more than the {trials.fit.assumptions.name} model allows"
    if all(_is_known(trials, trial) for trial in outliers.tolist()):
        cause = "the known capture probability does not hold for marked fish"
    yield caution(
        "outliers",
        f"{len(outliers)} of {len(trials.marked)} trials do not fit the others: {named}. "
        f"Either their records are wrong, or {cause}.",
    )
    yield _described(trials, outliers[trials.score[outliers].argmin()], "the worst outlier")


def _suspect_warnings(trials: TrialPredictions) -> Iterator[str]:
    """The suspects that are nearly certain, or on which the total turns."""
    fit = trials.fit
    stakes = {suspect: _stake(fit, suspect) for suspect in suspects(fit)}
    named = [each for each, stake in stakes.items() if each.failure > NEARLY_CERTAIN or stake > LARGE_SHARE]
    if not named:
        return
    labels = [suspect.label for suspect in named]
    rows = [fit.trapping.release_labels.index(label) for label in labels]
    where = trials_in_words(fit.trapping, rows)
    if len(named) == 1:
        problem = f"The trial in {where} has probably failed, and counts for little."
    elif len(named) <= MOST_DESCRIBED:
        problem = f"The trials in {where} have probably failed, and count for little."
    else:
        problem = (
            f"{len(stakes):,} of the {len(trials.marked):,} trials have probably failed, and count for "
            "little: see the table of suspect trials."
        )
    described = named if len(named) <= MOST_DESCRIBED else [max(named, key=stakes.__getitem__)]
    for suspect in described:
        problem += " " + _told(trials, suspect, is_alone=len(named) == 1)
    remedies = [
        remedy(f"If {each.label} went wrong, leave it out", drop_marks=each.label) for each in described
    ]
    yield caution("suspect_trial", problem, remedy("Check the field record"), *remedies, strata=labels)


def _told(trials: TrialPredictions, suspect: Suspect, is_alone: bool) -> str:
    row = trials.fit.trapping.release_labels.index(suspect.label)
    expected = trials.expected[trials.trials.searchsorted(row)]
    where = "it" if is_alone else trials_in_words(trials.fit.trapping, [row])
    text = (
        f"In {where}, {suspect.recaptured:,} of {suspect.marked:,} marks were recaptured, where the "
        f"rest of the data predict about {expected:,.0f}: its chance of failure is "
        f"{'over 99%' if suspect.failure > 0.99 else f'{suspect.failure:.0%}'}"
    )
    if not (suspect.total_if_believed and suspect.total_if_believed.median):
        return f"{text}."
    total = "the total" if suspect.season is None else "that season's total"
    rounded = float(f"{suspect.total_if_believed.median:.2g}")
    return f"{text}, and if it is believed {total} is about {rounded:,.0f}."


def _stake(fit: RunEstimate, suspect: Suspect) -> float:
    """By what share of itself the total would move if the trial were believed."""
    if suspect.total_if_believed is None:
        return 0
    usual = max(float(np.median(fit.total(season=suspect.season))), 1)
    return abs((suspect.total_if_believed.median or 0) / usual - 1)


def _is_known(trials: TrialPredictions, trial: int) -> bool:
    """Whether its marks could meet a capture probability that the user gave."""
    outline = trials.fit.outline
    return bool(np.isfinite(outline.known_p[outline.recovery[trials.trials[trial]]]).any())


def _described(trials: TrialPredictions, trial: int, verdict: str) -> str:
    trapping, position, expected = trials.fit.trapping, trials.positions[trial], trials.expected[trial]
    label, season = (
        trapping.release_labels[trials.trials[trial]],
        trapping.seasons[trapping.season_of[position]],
    )
    share = trials.fit.share(np.arange(len(trapping)) == position, title_of(season))
    at_stake = (
        f"That stratum makes up {share:.0%} of the total. "
        if share > LARGE_SHARE and not trapping.lagged
        else ""
    )
    decimals = 1 if expected < 3 else 0
    advice = [remedy("Check its record, and if the trial went wrong, leave it out", drop_marks=label)]
    if _is_known(trials, trial):
        at_stake += "That prediction rests on the known capture probability. "
        advice = [*CHECK_KNOWN_P, remedy("Then check the trial's record")]
    problem = (
        f"The trial in {trials_in_words(trapping, [trials.trials[trial]])} is {verdict}: "
        f"{trials.recaptured[trial]:,.0f} of {trials.marked[trial]:,.0f} marks were recaptured, "
        f"where the rest of the data predict about {expected:,.{decimals}f}. {at_stake}"
    )
    return caution("outlier", problem.strip(), *advice, strata=[label])
