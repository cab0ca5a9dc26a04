"""Columns that may say how much of a stratum was fished, or with how much gear."""

import numpy as np

from recapture.arrays import Floats
from recapture.notices import Remedy, caution, remedy
from recapture.season.table.asking import ignore, read_as
from recapture.season.table.cells import amounts, codes, fractions, gear_amounts
from recapture.season.table.columns import Columns
from recapture.season.table.names import units_in_a_day
from recapture.season.table.vocabulary import FISHING, GEAR, speaks_of
from recapture.tables.content import are_parts_of_time, is_percent, is_surroundings

_EFFORT = rf"{FISHING}|trapping|trapped|sampling|uptime|up time|run ?time|soak|coverage|in service"
_SURELY_EFFORT = r"effort|fished|uptime|soak"
_MISSED = r"not|un\w+ed|down|downtime|out|outages?|off|miss\w*|lost|stop\w*|closed|idle|pulled|inactive"
_SOMETHING_ELSE = r"per|cpue|efficiency|since|travel\w*|lag|delay|held|holding|age|release|fish"
_FULL_TIMES = {7: 1, 14: 1, 24: 24, 168: 24, 336: 24}  # a day's, week's or fortnight's; units in a day
_MOST_GEARS = 4


def judge_gear(columns: Columns, names: list[str]) -> None:
    for name in names:
        if "gear" in columns.roles or not speaks_of(f"{GEAR}|wheels|half", name):
            continue
        held = np.array(codes(columns.sheet, name))
        kinds, counts = np.unique(held[columns.caught > 0], return_counts=True)
        if not 1 < len(kinds) <= _MOST_GEARS or is_surroundings(name) or _repeats_effort(columns, name):
            continue
        values = gear_amounts(columns.sheet, name)
        answer = remedy("If the gear changed, add a column 'gear', with 0.5 for half the usual")
        if values is not None and (values[columns.caught > 0] > 0).all():
            answer = read_as("It is the amount of gear that was fishing", "gear", name)
        problem = f"'{name}' changes during the season, and may say how much gear was in the water."
        odd = (held != kinds[counts.argmax()]) & (columns.caught > 0)
        columns.ask("perhaps_gear", problem, name, answer, ignore(name), rows=odd)


def _repeats_effort(columns: Columns, name: str) -> bool:
    """Whether the effort column already rises and falls with this one."""
    values = amounts(columns.sheet, name)
    effort = amounts(columns.sheet, columns.roles["effort"]) if "effort" in columns.roles else None
    if values is None or effort is None:
        return False
    rows = (effort > 0) & (values > 0)
    return bool(rows.any() and np.ptp(values[rows] / effort[rows]) < 1e-6 < np.ptp(effort[rows]))


def judge_effort(columns: Columns, names: list[str]) -> None:
    if "effort" in columns.roles or "effort" in columns.refused or not columns.counted.any():
        return
    doubtful = {}
    for name in names:
        is_named = speaks_of(_SURELY_EFFORT, name)
        if speaks_of("per|cpue|efficiency", name) or (
            not is_named and (is_surroundings(name) or speaks_of(_SOMETHING_ELSE, name))
        ):
            continue
        values = amounts(columns.sheet, name)
        if values is not None and not (values < 0).any() and (answers := _readings(columns, name, values)):
            doubtful[name] = values, answers
    plain = [name for name, (values, _) in doubtful.items() if _is_plain(name, values)]
    if len(plain) == 1:
        columns.roles["effort"] = name = plain[0]
        if not units_in_a_day(name):
            note = f"'{name}' is read as effort: the share of each stratum that was fished."
            columns.notes.append(
                caution("effort_by_content", note, ignore(name, "If it is not, leave it out"))
            )
        return
    for name, (values, answers) in doubtful.items():
        usual = 0 if speaks_of(_MISSED, name) else np.nanmax(values)
        odd = columns.counted & (np.abs(values - usual) > 0)
        problem = (
            f"'{name}' may say how much of each stratum was fished. As it stands, all count as fully fished."
        )
        columns.ask(
            "perhaps_effort",
            problem,
            name,
            *answers,
            ignore(name),
            rows=odd if odd.any() else columns.counted,
        )


def _is_plain(name: str, values: Floats) -> bool:
    if not speaks_of(_EFFORT, name) or speaks_of(_MISSED, name) or is_surroundings(name):
        return False
    return bool(units_in_a_day(name) or 0.5 <= np.nanmax(values) <= (100 if is_percent(name) else 1))


def _readings(columns: Columns, name: str, values: Floats) -> list[Remedy]:
    """The ways in which a column could be effort that is not full; none if it could not."""
    seen = values[columns.counted & ~np.isnan(values)]
    unit = units_in_a_day(name)
    if not len(seen):
        return []
    as_share = [read_as("It is the share that was fished", "effort", name)]
    if fractions(columns.sheet, name) is not None:
        is_time = unit or speaks_of(_EFFORT, name) or are_parts_of_time(columns.sheet.text(name))
        if speaks_of(_MISSED, name):
            as_share.insert(0, read_as("It is the share that was missed", "days_missed", name))
        return as_share if is_time and seen.min() < 1 else []
    if speaks_of(_MISSED, name):
        is_time = unit or speaks_of("downtime|time", name)
        if not (is_time and seen.any()):
            return []
        # 'Days out' may be days out of the water, or out in the river.
        could_be_fished = not (columns.caught[values == 0] > 0).any()
        fished = _as_time(name, "fished", unit, seen) if could_be_fished else []
        return [*_as_time(name, "missed", unit, seen), *fished]
    if (columns.caught[values == 0] > 0).any() and not speaks_of(_SURELY_EFFORT, name):
        return []
    most = float(seen.max())
    mostly_full = np.mean(seen >= 0.97 * most) >= 0.25 and seen.min() < 0.9 * most
    if unit:
        return _as_time(name, "fished", unit, seen) if speaks_of(_EFFORT, name) or np.ptp(seen) else []
    if most <= 1:
        return (
            as_share if seen.min() < 1 and (speaks_of(_EFFORT, name) or (most == 1 and mostly_full)) else []
        )
    if most <= 100 and (
        (is_percent(name) and speaks_of(_EFFORT, name) and seen.min() < 100) or (most == 100 and mostly_full)
    ):
        return [read_as("It is the percentage that was fished", "percent_fished", name)]
    units = [in_a_day for full, in_a_day in _FULL_TIMES.items() if abs(most - full) <= 0.04 * full]
    if (units and mostly_full) or (speaks_of(_SURELY_EFFORT, name) and np.ptp(seen)):
        return _as_time(name, "fished", units[0] if units else None, seen)
    return []


def _as_time(name: str, how: str, unit: int | None, values: Floats) -> list[Remedy]:
    units = {1: ["days"], 24: ["hours"], None: ["days", "hours"] if values.max() <= 31 else ["hours"]}.get(
        unit
    )
    if units is None:
        return [remedy(f"If it is the time that was {how}, give it in hours")]
    return [read_as(f"It is the {each} that were {how}", f"{each}_{how}", name) for each in units]
