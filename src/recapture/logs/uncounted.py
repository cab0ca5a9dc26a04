"""Recaptures that are blank, or that are counted together for the releases of several days."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from recapture.grammar import listed, number_of
from recapture.logs.log import Log
from recapture.logs.releases import Trial
from recapture.season.table.evidence import TELLING_RECAPTURES

_SAME_TRIAL = 3  # days between releases whose recaptures may be counted together
_ASIDE = {"aside": "Set those trials aside, as not counted", "zero": "Take it that none came back"}


def ask_about_blank_rows(log: Log) -> None:
    """In a log with several rows to a trial, one blank would cost the whole trial."""
    assert log.fish is not None
    if not (blank := log.used & np.isnan(log.fish) & ~log.unreadable).any():
        return
    choice = log.inquiry.ask(
        "no_count",
        "recaptures.no-count",
        f"There is no count in {number_of(blank.sum(), 'row')}.",
        log.place(blank, log.roles.get("count")),
        _ASIDE | {"one": "Take each as one fish"},
    )
    if choice != "aside":
        log.fish = np.where(blank, float(choice == "one"), log.fish)


def ask_about_blank_trials(log: Log, trials: list[Trial]) -> None:
    """Of releases with their recaptures beside them. To drop one whose fish were counted biases the rest."""
    in_use = [trial for trial in trials if trial.marked > 0 and not trial.aside]
    counted = [trial for trial in in_use if not math.isnan(trial.recaptured)]
    blank = [
        trial for trial in in_use if math.isnan(trial.recaptured) and not log.unreadable[trial.rows].any()
    ]
    if not counted or not blank:
        return
    before = {trial: near for trial in blank if (near := _nearest(trial, counted, -1))}
    after = {trial: near for trial in blank if (near := _nearest(trial, counted, 1))}
    rate = sum(trial.recaptured for trial in counted) / sum(trial.marked for trial in counted)
    writes_zeros = any(trial.recaptured == 0 for trial in counted)
    doubtful = [
        trial
        for trial in blank
        if trial in before
        or trial in after
        or (not writes_zeros and trial.marked * rate < TELLING_RECAPTURES)
    ]
    first, last = log.inquiry.span
    if not any(first <= trial.day <= last for trial in doubtful):
        return
    together = {
        word: f"Add their marks to the release just {word}, whose recaptures include theirs"
        for word, near in (("before", before), ("after", after))
        if near
    }
    choice = log.inquiry.ask(
        "no_count",
        "releases.no-recaptures",
        f"The recaptures are blank for the releases of {listed((trial.day for trial in doubtful), 4)}.",
        log.place(doubtful[0].rows, log.roles["recaptured"]),
        _ASIDE | together,
        fish=sum(trial.marked for trial in doubtful),
    )
    for trial in doubtful:
        if choice == "zero":
            trial.recaptures = [
                replace(found, count=np.nan_to_num(found.count)) for found in trial.recaptures
            ]
        elif near := {"before": before, "after": after}.get(choice, {}).get(trial):
            _merge(trial, near, trials)


def ask_about_repeated_totals(log: Log, trials: list[Trial]) -> None:
    """A trial that was released over several days may have its recaptures beside each of them."""
    in_use = [trial for trial in trials if trial.marked > 0 and not trial.aside]
    pairs = [(one, other) for one, other in pairwise(in_use) if _nearest(one, [other], 1)]
    same = [
        (one, other)
        for one, other in pairs
        if one.recaptured == other.recaptured >= TELLING_RECAPTURES and one.marked != other.marked
    ]
    if len(same) < max(len(pairs) / 2, 2):
        return
    choice = log.inquiry.ask(
        "repeats",
        "releases.same-recaptures",
        f"Releases a few days apart have the same recaptures ({listed((t.day for _, t in same), 4)}).",
        log.place(same[0][1].rows, log.roles["recaptured"]),
        {"once": "Take them as one trial, with those recaptures once", "all": "Each has its own"},
        fish=sum(other.recaptured for _, other in same),
    )
    for one, other in reversed(same) if choice == "once" else ():
        _merge(other, one, trials)


def _merge(trial: Trial, into: Trial, trials: list[Trial]) -> None:
    into.marked += trial.marked
    into.rows += trial.rows
    trials.remove(trial)


def _nearest(trial: Trial, counted: list[Trial], direction: int) -> Trial | None:
    def apart(other: Trial) -> int:
        return direction * (other.day - trial.day).days

    near = [other for other in counted if other.site == trial.site and 0 <= apart(other) <= _SAME_TRIAL]
    return min(near, key=apart, default=None)
