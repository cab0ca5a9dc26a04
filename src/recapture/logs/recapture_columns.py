"""Which columns give the recaptures, and which join them to their releases."""

import numpy as np

from recapture.errors import InputError
from recapture.logs.amounts import numbers_in
from recapture.logs.columns import sums_of, uses_of
from recapture.logs.conditions import holds_counts
from recapture.logs.counts import possible_counts, possible_recaptures
from recapture.logs.inquiry import key_for
from recapture.logs.kinds import kind_of
from recapture.logs.log import Log
from recapture.logs.vocabulary import is_one_of
from recapture.notices import Setting
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.values import key_of


def find_recaptures(releases: Log, is_elsewhere: bool) -> None:
    """The first of columns such as 'Recaps day 1' and 'Recaps day 2'. The rest are then asked about."""
    names = possible_recaptures(releases)
    for name in [name for name in names if speaks_of(r"recap\w*", name)][:1]:
        releases.roles["recaptured"] = name
        releases.inquiry.decide("column", "It is taken for the recaptures.", releases.place(column=name))
    if is_elsewhere or has_recaptures(releases) or not (names := names or possible_counts(releases)):
        return
    is_of_marks = "marked" not in releases.roles and names == possible_counts(releases)
    releases.inquiry.ask(
        "missing_column",
        "releases.recaptured",
        "No column is known to give the recaptures.",
        releases.place(),
        {},
        others=uses_of("releases", "recaptured", names) + sums_of("releases", "recaptured", names),
        hint=" If they have a log of their own, give it as " + Setting("recaptures") + ".",
    )
    if is_of_marks and len(names) > 1:  # For now, the most fish are those released.
        names.remove(max(names, key=lambda name: np.nansum(numbers_in(releases, name))))
    releases.roles["recaptured"] = names[0]
    releases.roles |= {f"recaptured {name}": name for name in names[1:]}


def find_recapture_dates(log: Log) -> None:
    """Where a release is repeated beside each day's recaptures, a column of later dates gives those days."""
    if "recapture_date" in {*log.roles, *log.named} or log.variety(log.require("date")) >= len(log):
        return
    for name in (name for name in log.others if key_of(name) == "date"):
        view = log.view(log.name)
        view.roles["recapture_date"] = name
        if np.mean(view.days("recapture_date") > log.days()) > 0.5:
            log.roles["recapture_date"] = name


def ask_if_all_marked(log: Log, count: str) -> None:
    """A log of recaptures may give the whole catch, beside the marked fish in it."""
    if "count" in log.named or speaks_of(r"recap\w*|recover\w*", count):
        return
    for name in (name for name in possible_counts(log) if is_one_of(r"(\w+ )?(marked|marks|tagged)", name)):
        fewer = log.counts(count) - numbers_in(log, name)
        if holds_counts(log, name) and (fewer > 0).any() and not (fewer < 0).any():
            log.inquiry.ask(
                "ambiguous_column",
                key_for(log.name, "column", "count"),
                f"'{name}' and '{count}' could each be the recaptures.",
                log.place(column=name),
                {},
                others=uses_of("recaptures", "count", (name, count)),
            )
            log.fish = log.counts(name)


def has_recaptures(releases: Log | None) -> bool:
    return bool(
        releases and ("recaptured" in releases.roles or {"tag", "recapture_date"} <= releases.roles.keys())
    )


def no_recaptures(releases: Log) -> InputError:
    releases.inquiry.raise_questions()
    return InputError(
        "These releases have no recaptures. Give their log as " + Setting("recaptures") + ", or name their "
        "column with " + Setting("column", "releases.recaptured=NAME") + ".",
        releases.sheets[0].source,
        kind="missing_column",
    )


def joining_role(out: Log | None, back: Log) -> str | None:
    if out is None or out is back:
        return None
    for role in ("tag", "batch", "mark"):
        if role in out.roles and role in back.roles:
            return role
    return _join_by_content(out, back)


def _join_by_content(out: Log, back: Log) -> str | None:
    """Look for a column in each log that holds the same codes, one for each release."""
    free = [
        [name for name in log.columns if name in log.others or name in map(log.roles.get, ("batch", "mark"))]
        for log in (out, back)
    ]
    for ours in free[0] if back.name == "recaptures" else ():
        codes = set(out.tally(ours)) - {""}
        is_id = len(codes) >= 0.9 * out.used.sum() and out.shape(ours) in ("codes", "text", "whole")
        for theirs in free[1] if (is_id or kind_of(out, ours) == "marks") and len(codes) > 1 else ():
            found = set(back.tally(theirs))
            is_alike = out.column(theirs) == ours or out.shape(ours) != "whole"
            if (
                is_alike
                and len(found & codes) >= 0.8 * len(found) > 0
                and (is_id or out.column(theirs) == ours)
            ):
                role = "batch" if is_id else "mark"
                out.roles[role], back.roles[role] = ours, theirs
                statement = f"It is joined to '{ours}' of the releases."
                back.inquiry.decide("column", statement, back.place(column=theirs))
                return role
    return None
