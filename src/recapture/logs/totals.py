"""Totals among the rows of a log."""

import numpy as np

from recapture.arrays import Floats
from recapture.logs import vocabulary as words
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.places import place_of
from recapture.logs.rows import Days, Numbers, combined
from recapture.logs.vocabulary import is_one_of

_MOST_CODES = 80
_MOST_TRAPS = 10
_MOST_TYPED = 50_000  # rows; a longer log comes from a database, which adds no bare totals
_NEARLY_HALF = 0.4  # of the fish, as totals of all the rest are; sums by chance are far less
_FEWEST_FISH = 30
_FEWEST_ROWS = 4  # above a lone total


def drop_totals(log: Log) -> None:
    """Set aside rows that sum others: of their visit, their week or the whole log."""
    _drop_coded_totals(log)
    if not any(decision.kind == "totals" for decision in log.inquiry.decisions):
        drop_bare_totals(log)


def drop_bare_totals(log: Log, fewest_parts: int = 2) -> None:
    """Nothing marks these rows but that each is the sum of those since the last."""
    assert log.fish is not None
    rows = np.flatnonzero(log.used)
    if len(rows) > _MOST_TYPED:
        return
    fish = np.nan_to_num(log.fish[rows])
    days = log.days()[rows]
    # Totals that were typed below the log go, by their dates, after the rows that they sum.
    by_date = np.argsort(days, kind="stable")
    totals = max(
        rows[_sums_of_runs(fish, fewest_parts)],
        rows[_sums_of_runs(fish, fewest_parts, days)],
        rows[by_date][_sums_of_runs(fish[by_date], fewest_parts)],
        key=log.fish_in,
    )
    is_chance = len(totals) == 1 and totals[0] < _FEWEST_ROWS
    if is_chance or log.fish_in(totals) < max(_NEARLY_HALF * fish.sum(), _FEWEST_FISH):
        return
    problem = f"Rows that equal the sum of those before them, and may be totals: {len(totals):,}."
    choices = {"total": "Set them aside as totals", "fish": "Count them as further fish"}
    key, place = key_for(log.name, "totals"), log.place(totals)
    if log.inquiry.ask("totals", key, problem, place, choices, fish=log.fish_in(totals)) == "total":
        log.set_aside(totals, "a total of other rows")


def _sums_of_runs(fish: Floats, fewest_parts: int, days: Days | None = None) -> list[int]:
    """The rows that sum those since the last such row or, given `days`, since their day began."""
    found = []
    total, parts = 0.0, 0
    for row, count in enumerate(fish.tolist()):
        if days is not None and row and days[row] != days[row - 1]:
            total, parts = 0.0, 0
        if parts >= fewest_parts and count == total:
            found.append(row)
            total, parts = 0.0, 0
        else:
            total += count
            parts += count > 0
    return found


def _drop_coded_totals(log: Log) -> None:
    assert log.fish is not None
    coded = [
        name for name in [*log.others, log.roles.get("trap")] if name and log.variety(name) <= _MOST_CODES
    ]
    every = [name for name in coded if log.shape(name) == "codes"]
    coded = [name for name in every if _may_hold_totals(log, name)]
    if not coded:
        return
    site_day = combined(log.days(), place_of(log, "site").codes)
    visit = combined(site_day, place_of(log, "trap").codes) if "trap" in log.roles else site_day
    for name in coded:
        for code, rows in log.tally(name).items():
            is_named = is_one_of(words.TOTAL, code)
            if not is_named and rows > visit.max() + 1:
                continue
            scopes = [site_day if name == log.roles.get("trap") else visit]
            if is_named:
                scopes += [combined(visit, log.codes(other).codes) for other in every if other != name]
            _judge_total(log, name, code, scopes, is_named)


def _may_hold_totals(log: Log, name: str) -> bool:
    """A code for totals says so, or comes at most a few times a day."""
    codes = log.codes(name)
    rows = np.bincount(codes.codes)
    is_rare = rows[rows > 0].min() <= _MOST_TRAPS * log.variety(log.roles["date"]) * len(log.sheets)
    return bool(is_rare) or any(is_one_of(words.TOTAL, code) for code in codes.categories)


def _judge_total(log: Log, name: str, code: str, scopes: list[Numbers], is_named: bool) -> None:
    assert log.fish is not None
    these = log.used & log.holds(name, code)
    rest = np.where(log.used & ~these, np.nan_to_num(log.fish), 0)
    own = log.fish[these]
    fits = []
    for scope in scopes:
        sums = np.bincount(scope, rest)[scope[these]]
        parts = np.bincount(scope, rest > 0)[scope[these]]
        tested = parts >= (1 if is_named else 2)
        fits.append(((sums == own)[tested].sum(), tested.sum(), parts > 0))
    agree, tested_rows, has_parts = max(fits, key=lambda fit: fit[0])
    is_sum = agree >= 0.8 * tested_rows
    if not tested_rows or not (is_named or (is_sum and agree >= 3)):
        return
    totals = np.flatnonzero(these)[has_parts]
    problem = (
        f"Rows with '{code or 'NA'}' equal the sum of the others on {agree:,} of {tested_rows:,} visits."
    )
    choices = {"total": "Set them aside as totals", "fish": "Count them as further fish"}
    asked = ("totals", key_for(log.name, name, code), problem, log.place(totals, name), choices)
    if is_named and is_sum:
        choice = log.inquiry.assume(*asked)
    else:
        choice = log.inquiry.ask(*asked, fish=log.fish_in(totals))
    log.heeded.add(name)
    if choice == "total":
        log.set_aside(totals, "a total of other rows")
        log.take_as_blank(name, code)
