"""Successive trials with the same number of recaptures, as when a database join copies one count to each."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from math import comb, prod

import numpy as np
from scipy.special import betaln, expit, logit

from recapture.arrays import Floats
from recapture.grammar import listed
from recapture.notices import caution, remedy
from recapture.season.data.releases import Releases
from recapture.season.data.trapping import Trapping

# The chance of a false alarm is shared among all the trials of a fit.
FALSE_ALARM = 0.01
# Where a season has one copied count, less is needed to doubt another.
ALSO_UNLIKELY = 0.001
# Two equal counts are never rare enough.
FEWEST = 3
MOST_DESCRIBED = 3


def copied_warnings(trapping: Trapping) -> Iterator[str]:
    if not (streaks := copied_counts(trapping)):
        return
    problem = " ".join(_described(trapping, streak) for streak in streaks[:MOST_DESCRIBED])
    trials = [trial for streak in streaks for trial in streak]
    if others := [trial for streak in streaks[MOST_DESCRIBED:] for trial in streak]:
        problem += f" Counts repeat in {_where(trapping, others)} too."
    problem += (
        " That is too alike to be luck. If one count was copied to every release that shared a mark, capture "
        "probability is too high and the total too low. If a whole trial was copied, the interval is too "
        "narrow."
    )
    labels = [trapping.release_labels[trial] for trial in trials]
    yield caution(
        "copied_counts",
        problem,
        remedy("Enter releases that shared a mark as one trial, with all their marks and the count once"),
        remedy("If the records cannot be checked, leave those trials out", drop_marks=",".join(labels)),
        strata=labels,
    )


def copied_counts(trapping: Trapping) -> list[list[int]]:
    """The streaks of trials whose equal counts are not luck, each as rows of `trapping.releases`."""
    releases = trapping.releases
    counts, seasons = np.nansum(releases.recaptured, axis=1), trapping.season_of[releases.position]
    found = []
    for _, trials in groupby(range(len(releases)), key=seasons.__getitem__):
        streaks = [list(streak) for _, streak in groupby(trials, key=counts.__getitem__)]
        streaks = [streak for streak in streaks if len(streak) >= FEWEST and counts[streak[0]] > 0]
        chances = [
            _chance_alike(releases.marked[streak], counts[streak[0]]) * _ways_to_pick(releases, streak)
            for streak in streaks
        ]
        if chances and min(chances) < FALSE_ALARM / len(releases):
            bar = max(ALSO_UNLIKELY, min(chances))
            found += [streak for streak, chance in zip(streaks, chances, strict=True) if chance <= bar]
    return found


def _chance_alike(marked: Floats, count: float) -> float:
    """The chance that the other trials match the first, under the beta-binomial that best explains them.

    It owes nothing to the fit, which copied counts would have bent towards themselves.
    """
    shares = (count + np.array([-0.5, 0.5])) / np.array([marked.max(), marked.min()])
    low, high = logit(np.clip(shares, 1e-9, 1 - 1e-9))
    means = expit(np.linspace(low, high, 41))[:, None, None]
    steadiness = np.geomspace(1, 1e7, 29)[:, None]
    a, b, missed = means * steadiness, (1 - means) * steadiness, marked - count
    log_choices = -np.log1p(marked) - betaln(count + 1, missed + 1)
    log_chances = log_choices + betaln(count + a, missed + b) - betaln(a, b)
    return float(np.exp(log_chances.mean(axis=-1).max() * (len(marked) - 1)))


def _ways_to_pick(releases: Releases, streak: list[int]) -> int:
    """Trials of one stratum, date and size are kept in order of count, which brings equal ones together."""
    kinds = list(zip(releases.position.tolist(), releases.dates, releases.marked.tolist(), strict=True))
    picked = Counter(kinds[trial] for trial in streak)
    return prod(comb(kinds.count(kind), number) for kind, number in picked.items())


def _where(trapping: Trapping, trials: list[int]) -> str:
    return trapping.named(np.isin(np.arange(len(trapping)), trapping.releases.position[trials]))


def _described(trapping: Trapping, streak: list[int]) -> str:
    releases = trapping.releases.take(np.array(streak))
    first, last = releases.dates[0], releases.dates[-1]
    when = f", released from {first} to {last}" if first and last and first != last else ""
    sizes = releases.marked if np.ptp(releases.marked) else releases.marked[:1]
    marks = listed((f"{size:,.0f}" for size in sizes), most=7)
    return (
        f"In {_where(trapping, streak)}, {len(streak)} trials in a row{when}, of {marks} marks, each have "
        f"{np.nansum(releases.recaptured[0]):,.0f} recaptured."
    )
