"""Columns of marks, recaptures or catch whose numbers may not be each stratum's own count."""

import re

import numpy as np

from recapture.arrays import Floats
from recapture.notices import Remedy, remedy
from recapture.season.table.asking import ignore, read_as
from recapture.season.table.cells import codes
from recapture.season.table.columns import Columns
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.content import is_percent

_NO_COUNT = r"est|estimated?|expanded|adjusted|cum|cumulative|thousands|x ?1 ?000|1 ?000s|000s|rate"
_SUBSAMPLE = r"sub ?sampl\w*|expansion|raising|multiplier"
_WHOLE_CATCH = re.compile(r"(1|100)(\.0+)?|1[:/]1|all|none|no|n|")
_TELLING_RISES = 8
_LEVELLED = 0.2  # of the steepest rise
_TELLING_COPIES = 3
_BEYOND_CHANCE = 5  # recaptures


def judge_counts(columns: Columns, seasons: list[list[int]]) -> None:
    """`seasons` holds each season's rows, in order of time. Naming a column says that it is as it seems."""
    roles = {
        role: columns.roles[role]
        for role in ("marked", "recaptured", "unmarked")
        if role in columns.roles and not columns.is_stated(role)
    }
    for role, name in roles.items():
        if is_percent(name) or speaks_of(_NO_COUNT, name):
            problem = f"By its name, '{name}' is not a plain count of fish."
            _ask(columns, role, problem, remedy("Give the fish as they were counted"))
    marked, recaptured = columns.trial_counts
    undo = remedy("If these are totals so far, give each stratum its own count")
    if "unmarked" in roles and any(
        _levels_off(columns.caught[rows][columns.counted[rows]]) for rows in seasons
    ):
        _ask(columns, "unmarked", "The catch never falls, and levels off as a running total would.", undo)
    if "marked" not in roles:
        return
    has_trial = (marked > 0) & ~np.isnan(recaptured)
    trials = [(marked[rows][has_trial[rows]], recaptured[rows][has_trial[rows]]) for rows in seasons]
    if any(_only_rises(marks) and _only_rises(back) for marks, back in trials):
        _ask(columns, "marked", "Marks and recaptures never fall, like running totals.", undo)
    elif any(_are_copied(marks, back) for marks, back in trials):
        problem = "The same marks and recaptures come on several rows, and would count as so many trials."
        _ask(columns, "marked", problem, remedy("If a trial was copied down, keep it only where it was made"))


def _ask(columns: Columns, role: str, problem: str, mend: Remedy) -> None:
    name = columns.roles[role]
    columns.ask("odd_count", problem, name, mend, read_as("Each is its stratum's own count", role, name))


def _only_rises(counts: Floats) -> bool:
    steps = np.diff(counts)
    return bool((steps >= 0).all() and (steps > 0).sum() >= _TELLING_RISES)


def _levels_off(counts: Floats) -> bool:
    """A run that is still building also only rises."""
    steps = np.diff(counts)
    return _only_rises(counts) and bool(steps[-2:].max() < _LEVELLED * steps.max())


def _are_copied(marked: Floats, recaptured: Floats) -> bool:
    """Crews do release round numbers again and again."""
    is_same = (np.diff(marked) == 0) & (np.diff(recaptured) == 0)
    is_telling = (marked[1:] % 5 != 0) & (recaptured[1:] >= _BEYOND_CHANCE)
    return bool((is_same & is_telling).sum() >= _TELLING_COPIES and np.ptp(marked))


def judge_subsamples(columns: Columns, names: list[str]) -> None:
    """A factor that is 1 in many strata, but not in all, may say that only part of a catch was counted."""
    for name in (name for name in names if speaks_of(_SUBSAMPLE, name)):
        is_whole = np.array([bool(_WHOLE_CATCH.fullmatch(code)) for code in codes(columns.sheet, name)])
        in_part = ~is_whole & (columns.caught > 0)
        if in_part.any() and is_whole[columns.counted].mean() >= 0.25:
            problem = f"'{name}' may say that only part of some catches was counted."
            mend = remedy("If so, give the whole catch")
            keep = ignore(name, "The counts are already whole catches")
            columns.ask("perhaps_subsample", problem, name, mend, keep, rows=in_part)
