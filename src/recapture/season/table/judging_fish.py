"""Columns of counts that may belong with the catch, the marks or the recaptures."""

import numpy as np

from recapture.grammar import listed
from recapture.notices import caution, remedy
from recapture.season.table.asking import ignore, read_as
from recapture.season.table.columns import Columns
from recapture.season.table.names import CATCHES, FISH, clip_key
from recapture.season.table.vocabulary import DEAD, speaks_of
from recapture.tables.content import is_percent
from recapture.tables.values import key_of

_UNASSIGNED = r"unassigned|unclassified|unclassed|not (assigned|classified|classed)|ungrouped|unstaged"
_PERHAPS_UNASSIGNED = (
    r"unknown|unk|unid|indeterminate|plus ?counts?|count(ed)? only|"
    r"(no|other) (runs?|race|stage|class|length)|"
    r"(un|not |non ?)(determined|identified|measured|sorted|recorded|specified|aged|staged|keyed|known)"
)
_LOST = r"loss|losses|lost|shed|escaped?|escapes"
_MORE_CATCH = r"unmarked|(day|night|am|pm|morning|evening) catch|^(trap|rst) ?\d( catch)?$"
_DERIVED = (
    r"total|cum\w*|est\w*|expan\w*|passage|abundance|mean|avg|length|fl|mm|weight|days|hours|id|site"
    r"|per|cpue|(?<!not )measured|weighed|sampled"
)
_RETURNS = (
    r"recaps?|recaptures?|recaptured|recovered|recoveries|returns|returned|(next|following) (week|day|period)"
)


def judge_unassigned(columns: Columns, names: list[str]) -> None:
    """Fish in no group must be in the total, and be shared among all the groups that they could be in."""
    counts = _with_fish(
        columns, [name for name in names if speaks_of(f"{_UNASSIGNED}|{_PERHAPS_UNASSIGNED}", name)]
    )
    is_split = bool(columns.catch) and not {"unmarked", "caught"} & set(columns.catch)
    if "unassigned" not in columns.roles and "unassigned" not in columns.refused and columns.catch:
        if is_split and len(counts) == 1 and speaks_of(_UNASSIGNED, counts[0]):
            columns.roles["unassigned"] = counts[0]
            note = f"'{counts[0]}' is read as fish of the run that were put in no group."
            columns.notes.append(
                caution("unassigned_by_name", note, ignore(counts[0], "If they are not, leave it out"))
            )
        else:
            for name in counts:
                _ask_if_counted(columns, name)
    if not (name := columns.roles.get("unassigned", "")) or not _with_fish(columns, [name]):
        return
    if is_split:
        _ask_about_other_groups(columns, name, [other for other in names if other not in counts])
    elif columns.catch and not columns.is_stated("unassigned"):
        (catch,) = columns.catch.values()
        if (columns.sheet.counts(name) > np.nan_to_num(columns.sheet.counts(catch))).any():
            note = f"There are no groups, so the fish in '{name}' are added to those in '{catch}'."
            columns.notes.append(
                caution("unassigned_added", note, ignore(name, "If they are other fish, leave it out"))
            )
        else:
            _ask_if_counted(columns, name)


def _with_fish(columns: Columns, names: list[str]) -> list[str]:
    return [name for name in names if columns.holds_counts(name) and np.nansum(columns.sheet.counts(name))]


def _ask_if_counted(columns: Columns, name: str) -> None:
    fish = np.nansum(columns.sheet.counts(name))
    problem = f"'{name}' holds {fish:,.0f} fish that may be missing from the catch."
    add = read_as("They belong to the run, and are not in the catch yet", "unassigned", name)
    columns.ask(
        "perhaps_catch", problem, name, add, ignore(name, "They are in it already, or are other fish")
    )


def _ask_about_other_groups(columns: Columns, unassigned: str, names: list[str]) -> None:
    chosen = list(columns.catch.values())
    others = [name for name in names if name in columns.imported_groups or not columns.imported_groups]
    totals = (*CATCHES, "total", "unmarked")
    others = [
        name
        for name in others
        if key_of(name) not in totals and not speaks_of("total|id|length|days|hours", name)
    ]
    if others := _with_fish(columns, others):
        problem = (
            f"The fish in '{unassigned}' would all be shared among {listed(map(repr, chosen))}, though "
            f"{listed(map(repr, others))} may hold fish of other groups."
        )
        every = remedy("Fit every group", groups=",".join(chosen + others))
        not_groups = remedy("They are not groups", column=",".join(f"ignore={name}" for name in others))
        columns.ask("other_groups", problem, others[0], every, not_groups)
        columns.ignored |= set(others)


def judge_origin(columns: Columns, names: list[str]) -> None:
    """Hatchery fish beside the unmarked may be among them or not, unless other columns make up the sum."""
    if list(columns.catch) != ["unmarked"] or columns.is_stated("unmarked"):
        return
    catch = columns.catch["unmarked"]
    parts = _with_fish(columns, [name for name in names if FISH.search(key_of(name)) and not clip_key(name)])
    counts = {name: np.nan_to_num(columns.sheet.counts(name)) for name in parts}
    if np.array_equal(sum(counts.values()), columns.caught):
        return
    for name in parts:
        could_be_among = counts[name].max() > 1 and (counts[name] <= columns.caught).all()
        if (
            could_be_among
            and speaks_of("hatchery", name)
            and not speaks_of("released?|releases|percent|pct", name)
        ):
            problem = (
                f"The {counts[name].sum():,.0f} fish in '{name}' may or may not be among those in '{catch}'."
            )
            both = remedy(
                "They are apart, and wanted as a group", column=f"wild={catch}", groups=f"wild,{name}"
            )
            split = remedy("If they are among them and not wanted, take them off in the table")
            columns.ask(
                "perhaps_hatchery",
                problem,
                name,
                both,
                split,
                ignore(name, f"Estimate '{catch}' as it stands"),
            )


def judge_fish(columns: Columns, names: list[str]) -> None:
    """Counts that come only with a trial may be marks that were lost, or more of its recaptures."""
    marked, recaptured = columns.trial_counts
    for name in _with_fish(
        columns, [name for name in names if speaks_of(f"{DEAD}|{_LOST}|{_RETURNS}", name)]
    ):
        counts = np.nan_to_num(columns.sheet.counts(name))
        with_trials = not counts[~(marked > 0)].any() and not (counts > marked).any()
        if speaks_of(_RETURNS, name):
            is_a_sum = np.array_equal(counts, np.nan_to_num(recaptured)) or speaks_of(
                "cumulative|cum|rate|days|time", name
            )
            if with_trials and not is_a_sum and not is_percent(name) and not columns.is_stated("recaptured"):
                _ask_about_returns(columns, name)
        elif (
            with_trials
            and not _are_taken_off(columns)
            and not speaks_of("alive|days|hours|nights|trap|catch", name)
        ):
            problem = (
                f"'{name}' may count marked fish that were not at large, and would then bias the trials."
            )
            take = read_as("Take them off the marks", "marks_lost", name)
            keep = ignore(name, "They are taken off already, or are other fish")
            columns.ask("perhaps_marks_lost", problem, name, take, keep, rows=counts > 0)


def judge_further_fish(columns: Columns, names: list[str]) -> None:
    """A second column of unmarked fish, or of marks, may be of another trap, check or kind of mark."""
    names = [name for name in names if not is_percent(name) and not speaks_of(_DERIVED, name)]
    if list(columns.catch) == ["unmarked"] and not columns.is_stated("unmarked"):
        more = _with_fish(columns, [name for name in names if speaks_of(_MORE_CATCH, name)])
        if not np.array_equal(
            sum(np.nan_to_num(columns.sheet.counts(name)) for name in more), columns.caught
        ):
            for name in more if "unassigned" not in columns.roles else ():
                _ask_if_counted(columns, name)
    if "marked" not in columns.roles or columns.is_stated("marked"):
        return
    marked = np.nan_to_num(columns.trial_counts[0])
    for name in _with_fish(columns, [name for name in names if speaks_of("released|tagged|marked", name)]):
        counts = np.nan_to_num(columns.sheet.counts(name))
        # More marked than released are those that died; thousands at once are a hatchery's release.
        is_apart = (counts[marked > 0] < marked[marked > 0]).any() and not (counts > 3 * marked).any()
        if is_apart and not speaks_of(f"{DEAD}|{_LOST}|{_RETURNS}|downstream|below", name):
            problem = f"'{name}' may hold marks that are not among those in '{columns.roles['marked']}'."
            add = remedy("If their recaptures are counted, add them to the marks in the table")
            keep = ignore(name, "They are among them, or in no trial")
            columns.ask("perhaps_marks", problem, name, add, keep)


def _are_taken_off(columns: Columns) -> bool:
    """A count of the fish that were released is net of those that died before."""
    return "marks_lost" in columns.roles or speaks_of(r"releas\w*", columns.roles.get("marked", ""))


def _ask_about_returns(columns: Columns, name: str) -> None:
    problem = f"'{name}' may hold recaptures that are not among those being used."
    answers = [ignore(name, "They are among them, or were caught elsewhere")]
    if columns.lags:
        answers.insert(0, read_as("They came a stratum after the last lag", f"lag{len(columns.lags)}", name))
    else:
        later = f"lag0={columns.roles['recaptured']},lag1={name}"
        answers.insert(0, remedy("They came back a stratum later", column=later))
        if not (columns.sheet.counts(name) < columns.trial_counts[1]).any():
            answers.insert(1, read_as("It holds all the recaptures", "recaptured", name))
    columns.ask("perhaps_recaptures", problem, name, *answers)
