"""Rows with no date, and dates that do not belong with the rest."""

from contextlib import suppress
from datetime import date

import numpy as np

from recapture.grammar import listed
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.places import place_of
from recapture.logs.rows import Mask, combined
from recapture.logs.visits import Span
from recapture.notices import remedy

_STRAY_DAYS = 60
_FEWEST_DAYS = 5  # below which no visit can be told from the rest as a stray
_MOST_SLIPS = 5  # past which a log is simply not kept in order


def within(days: np.ndarray, span: Span) -> Mask:
    inside: Mask = (days >= np.datetime64(span[0])) & (days <= np.datetime64(span[1]))
    return inside


def require_dates(log: Log) -> None:
    """Ask about rows with fish, released or recaptured, but no date."""
    name = log.require("date")
    undated = log.used & np.isnat(log.days())
    blank = undated & ~log.unreadable
    fish = log.fish_in(blank)
    if not fish and blank.any() and "recaptured" in log.roles:
        fish = float(np.nansum(log.counts(log.roles["recaptured"])[blank]))
    if blank.any() and (log.fish is None or fish):
        choice = log.inquiry.ask(
            "orphan_rows",
            key_for(log.name, "no date"),
            f"Rows with no date: {blank.sum():,}.",
            log.place(blank, name),
            {"aside": "Set them aside", "above": "Give each the date of the row above"},
            fish=fish,
            hint=log.how_to_correct(blank),
        )
        if choice == "above":
            moments = log.moments("date")
            dated_row = np.maximum.accumulate(np.where(blank, 0, np.arange(len(log))))
            log.give_dates(name, moments[dated_row])
            undated = log.used & np.isnat(log.days())
    log.set_aside(undated, "has no date")


def check_strays(log: Log, span: Span, deployed: Mask) -> None:
    """Ask about a visit far from every other, and point out the few that break the order of a log."""
    days = log.days()
    distinct = np.unique(days[log.used])
    gaps = np.diff(distinct).astype(float)
    alone = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf]) > _STRAY_DAYS
    alone &= ~np.isin(distinct, days[deployed])
    for day in distinct[alone & within(distinct, span)] if len(distinct) >= _FEWEST_DAYS else ():
        rows = log.used & (days == day)
        meant = _in_place(log, rows)
        problem = f"{day} is far from every other visit."
        choice = log.inquiry.ask(
            "stray_date",
            key_for("visits", day),
            problem,
            log.place(rows, log.roles["date"]),
            {"aside": "Set the visit aside, with its catch", "keep": "Keep the date"},
            fish=log.fish_in(rows),
            hint="" if meant else log.how_to_correct(rows),
            others=[remedy(f"Correct it to {meant}", correct=f"{day}={meant}")] if meant else [],
        )
        if choice == "aside":
            log.set_aside(rows, "far from every other visit")
    _note_disorder(log)


def _in_place(log: Log, rows: Mask) -> date | None:
    """The same day of the month, if it falls between the rows above and below."""
    position = np.flatnonzero(rows)
    around = [position[0] - 1, position[-1] + 1]
    if around[0] < 0 or around[1] == len(log) or np.isnat(log.days()[around]).any():
        return None
    low, high = sorted(log.days()[around].tolist())
    for near in (low, high):
        with suppress(ValueError):
            if low < (meant := near.replace(day=log.days()[position[0]].item().day)) < high:
                return date.fromordinal(meant.toordinal())
    return None


def _note_disorder(log: Log) -> None:
    rows = np.flatnonzero(log.used)
    steps = np.diff(log.days()[rows]).astype(int)
    traps = combined(
        log.file_of_rows()[rows], *(place_of(log, role).codes[rows] for role in ("site", "trap"))
    )
    steps[np.diff(traps) != 0] = 0
    against = rows[1:][steps * np.sign(np.sign(steps).sum()) < 0]
    if 0 < len(against) <= min(_MOST_SLIPS, len(rows) // 10):
        verb = "is" if len(against) == 1 else "are"
        problem = f"{listed(log.days()[against])} {verb} out of order." + log.how_to_correct(against)
        log.inquiry.warn("out_of_order", problem, place=log.place(against))
