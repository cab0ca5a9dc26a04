"""What a column of numbers in a log of visits could be an amount of."""

import re
from collections.abc import Iterable

import numpy as np

from recapture.arrays import Floats
from recapture.grammar import listed
from recapture.logs import vocabulary as words
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.operation import FEW_VALUES, Operation
from recapture.logs.vocabulary import visit_meaning
from recapture.season.table.vocabulary import FISHING, GEAR, speaks_of
from recapture.tables.content import (
    NO,
    YES,
    are_parts_of_time,
    is_percent,
    is_surroundings,
    shares_in,
    words_of,
)
from recapture.tables.values import HOURS_AND_MINUTES, number_readings

_AMOUNTS = {
    "hours": "Take it as the hours fished",
    "minutes": "Take it as the minutes fished",
    "nights": "Take it as the nights fished",
    "hours-lost": "Take it as the hours that were not fished",
    "minutes-lost": "Take it as the minutes that were not fished",
    "nights-lost": "Take it as the nights that were not fished",
    "time": "Take it as the share of the time that was fished",
    "gear": "Take it as the amount of gear in the water",
    "ignore": "Ignore the column",
}
_HOURS_IN = {"hours": 1.0, "minutes": 1 / 60, "nights": 24.0}

_TELLING_SHARE = 0.05  # of the hours
_CODED = r"status|state|condition|cond|code|operat\w+|function\w*|cone|gear|type|include|processed"

_LOST = r"not|non|down|downtime|out|outage|off|lost|missed|stopped|idle|unfished|inoperable"
_NOT_HOURS = r"id|week|wk|day|month|year|yr|mm|cm|ft|in|size"
_WHICH_TRAP = (
    r"\d+ ?(ft|foot|m)?|[abclr]|left|right|north|south|east|west|upper|lower|inner|outer|near|far|small|large"
)


def numbers_in(log: Log, name: str) -> Floats:
    """A column that may prove to be of no use is read without complaint."""
    codes = log.codes(name)
    values = [next(iter(number_readings(code).values()), np.nan) for code in codes.categories]
    return np.array(values, dtype=float).take(np.asarray(codes.codes))


def unit_in(name: str) -> str | None:
    if is_percent(name):
        return None
    if speaks_of("minutes|mins|min$", name):
        unit = "minutes"
    elif speaks_of("hours?|hrs?|h", name):
        unit = "hours"
    elif speaks_of("nights|days|(duration|time|fished|effort) d$", name):
        unit = "nights"
    elif speaks_of("duration|soak|downtime", name) or (
        speaks_of("time", name) and speaks_of("fished|fishing|total|run|lost|down", name)
    ):
        unit = "hours"
    else:
        return None
    return f"{unit}-lost" if speaks_of(_LOST, name) else unit


def _is_share(shape: str, values: Floats) -> bool:
    return shape == "shares" or bool(values.max() == 100 and np.mean(values == 100) >= 0.25)


def _plain_amount(name: str, shape: str, values: Floats) -> str | None:
    """The amount that the name and the values leave in no doubt."""
    unit = unit_in(name)
    is_of_fishing = speaks_of(FISHING, name)
    if unit and (is_of_fishing or speaks_of("soak|trap|trapping|sampling|set|run|duration|downtime", name)):
        return unit
    if _is_share(shape, values) and speaks_of(GEAR, name):
        return "gear"
    if _is_share(shape, values) and is_of_fishing:
        return "time"
    if speaks_of("traps|cones|rsts|nets|wheels", name) and values.max() <= FEW_VALUES and shape == "whole":
        return "gear"
    return None


def _likely_amounts(name: str, shape: str, values: Floats) -> list[str]:
    if unit := unit_in(name):
        return [unit]
    if _is_share(shape, values) and len(set(values)) > 1:
        return ["time", "gear"]
    if (shape == "hours" or _could_be_shifts(name, values)) and not speaks_of(_NOT_HOURS, name):
        return ["hours"]
    return ["hours", "minutes", "nights", "gear"] if speaks_of("effort", name) else []


def _could_be_shifts(name: str, values: Floats) -> bool:
    """Hours of part of a day keep to a usual length, as a reading of the river does not."""
    if values.max() > 24 or np.median(values) < 6 or speaks_of(f"{words.BOOKKEEPING}|{words.STATUS}", name):
        return False
    _, times = np.unique(values, return_counts=True)
    return speaks_of("tid|timer|zeit|dauer|stunden|duree|heures|horas", name) or (
        len(times) > 1 and times.max() >= len(values) / 2 and not (values * 4 % 1).any()
    )


def one_for_each_trap(names: Iterable[str]) -> list[list[str]]:
    """Sets of columns whose names differ only by a trap's number or side, as in 'Left hours'."""
    alike: dict[str, list[str]] = {}
    for name in names:
        spaced = re.sub(r"(?<=[a-z])(?=\d)", " ", words_of(name))
        stem, replaced = re.subn(rf"\b({_WHICH_TRAP})\b", "#", spaced)
        if replaced:
            alike.setdefault(stem, []).append(name)
    return [group for group in alike.values() if len(group) > 1]


def _share_fished(log: Log, name: str) -> Floats | None:
    """1 where a column says that its trap fished and 0 where not, or the share that it gives."""
    if not speaks_of(f"{FISHING}|status|state", name) or speaks_of(words.NEGATION, name):
        return None
    if log.shape(name) == "shares":
        return numbers_in(log, name)
    codes = log.codes(name)
    by_meaning = {"fished": 1.0, "off": 0.0, "half-cone": 0.5}
    known = {code: by_meaning.get(visit_meaning(name, code) or "") for code in codes.categories}
    known |= dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0) | {"": np.nan}
    shares = [known[code] for code in codes.categories]
    return None if None in shares else np.array(shares, dtype=float).take(np.asarray(codes.codes))


def read_traps(operation: Operation, names: list[str]) -> bool:
    """Read columns that each say how one of several traps fished. False if they do not."""
    log = operation.log
    is_timed = all(unit_in(name) == "hours" for name in names)
    parts = [numbers_in(log, name) if is_timed else _share_fished(log, name) for name in names]
    if any(part is None for part in parts) or is_surroundings(names[0]):
        return False
    each = np.array(parts, dtype=float)
    is_blank = np.isnan(each).all(axis=0)
    longest = np.nan_to_num(each).max(axis=0)
    choices = {"traps": "Take each as one of the traps whose catch is added", "ignore": "Ignore them"}
    problem = f"{listed(map(repr, names))} each say how a trap fished."
    key, place = key_for(log.name, names[0], "each"), log.place(column=names[0])
    if log.inquiry.assume("effort_column", key, problem, place, choices) == "traps":
        operation.gear *= np.where(
            longest > 0, np.nan_to_num(each).mean(axis=0) / np.maximum(longest, 1e-9), 1
        )
        if is_timed:
            operation.hours = np.where(is_blank, operation.hours, longest)
        else:
            operation.share *= np.where(is_blank, 1, longest)
        log.heeded.update(names)
    return True


def read_fractions(operation: Operation, name: str) -> bool:
    """Read cells such as '12/24' or '5 of 7'. False if they are not of time."""
    log = operation.log
    codes = log.codes(name)
    shares = shares_in(filter(None, codes.categories))
    if not shares or name in operation.settled or speaks_of(GEAR, name):
        return False
    if not (unit_in(name) or speaks_of(FISHING, name) or are_parts_of_time(codes)):
        return False
    values = np.array([shares.get(code, np.nan) for code in codes])
    if (rows := log.used & (values < 1)).any():
        choice = log.inquiry.ask(
            "effort_column",
            key_for(log.name, name),
            f"It holds '{codes[int(rows.argmax())]}', which could say how much the trap fished.",
            log.place(rows, name),
            {
                "time": _AMOUNTS["time"],
                "lost": "Take it as the share that was not",
                "ignore": _AMOUNTS["ignore"],
            },
            fish=operation.fish[rows].sum(),
        )
        if choice != "ignore":
            operation.share *= np.nan_to_num(values if choice == "time" else 1 - values, nan=1)
            log.rely_on(name)
    return True


def read_amount(operation: Operation, name: str) -> bool:
    log = operation.log
    shape = log.shape(name)
    unit = unit_in(name)
    if unit is None and shape == "times" and not speaks_of("effort|fished", name):
        stops = operation.fishing & ~log.holds(name, "")
        if speaks_of(words.STOPPED, name) and 0 < stops.sum() < operation.fishing.sum() / 2:
            problem = f"The trap seems to have stopped before {operation.log.how_many(stops, 'visit')}."
            operation.ask(name, "stopped", stops, problem, ["half", "fished", "off"])
        return True
    values = log.hours(name) if shape == "times" else numbers_in(log, name)
    if unit in _HOURS_IN and not np.isnan(operation.hours).all():
        if unit == "minutes" and words.is_one_of("min(ute)?s?( fished)?", name) and not (values >= 60).any():
            operation.hours = operation.hours + np.nan_to_num(values) / 60
            log.rely_on(name)
            return True
        return _ask_about_fewer_hours(operation, name, values * _HOURS_IN[unit])
    in_use = values[log.used & ~np.isnan(values)]
    if not len(in_use):
        return True
    has_unit = all(map(HOURS_AND_MINUTES.fullmatch, filter(None, log.tally(name))))
    plain = (
        "hours" if has_unit and words.is_one_of("effort|fished", name) else _plain_amount(name, shape, in_use)
    )
    likely = _likely_amounts(name, shape, in_use)
    shown = listed([f"{value:g}" for value in dict.fromkeys(in_use)], 5)
    key, place = key_for(log.name, name), log.place(column=name)
    if plain:
        choices = {word: _AMOUNTS[word] for word in dict.fromkeys([plain, *likely, "ignore"])}
        meaning = log.inquiry.assume("effort_column", key, f"It holds {shown}.", place, choices)
    elif likely and name not in operation.settled:
        choices = {word: _AMOUNTS[word] for word in [*likely, "ignore"]}
        problem = f"It holds {shown}, which could say how much the trap fished."
        fish = operation.fish[log.used].sum()
        meaning = log.inquiry.ask("effort_column", key, problem, place, choices, fish=fish)
    else:
        is_coded = shape == "whole" and speaks_of(_CODED, name)
        return is_coded and operation.ask_about_values(name)
    _take(operation, name, meaning, values, in_use.max())
    return True


def _ask_about_fewer_hours(operation: Operation, name: str, hours: Floats) -> bool:
    """A second column of time that mostly agrees with the first may be the part that was fished."""
    log = operation.log
    both = log.used & ~np.isnan(hours + operation.hours)
    short = (operation.hours - hours)[both]
    if (
        name in operation.settled
        or not both.any()
        or short.sum() < _TELLING_SHARE * operation.hours[both].sum()
    ):
        return False
    if np.mean(np.abs(short) < 1) < 0.25 and not speaks_of(f"{FISHING}|actual", name):
        return False
    choices = {"ignore": _AMOUNTS["ignore"], "hours": "Take it as the time fished, in their place"}
    problem = "It gives less time than the hours that were taken as fished."
    key, place = key_for(log.name, name), log.place(column=name)
    if log.inquiry.ask("effort_column", key, problem, place, choices) == "hours":
        operation.hours = np.where(np.isnan(hours), operation.hours, hours)
        log.rely_on(name)
    return True


def _take(operation: Operation, name: str, meaning: str, values: Floats, most: float) -> None:
    if meaning in _HOURS_IN:
        operation.hours = np.where(np.isnan(operation.hours), values * _HOURS_IN[meaning], operation.hours)
    elif meaning.endswith("-lost"):
        operation.hours_lost += np.nan_to_num(values) * _HOURS_IN[meaning.removesuffix("-lost")]
    elif meaning == "time":
        operation.share *= np.nan_to_num(values / max(most, 1), nan=1)
        operation.is_daily = True
    elif meaning == "gear":
        operation.gear *= np.nan_to_num(values / max(most, 1), nan=1)
    if meaning != "ignore":
        operation.log.rely_on(name)
    blank = operation.fishing & np.isnan(values) & (operation.fish == 0)
    if meaning in ("time", "gear") and blank.any():
        problem = f"{operation.log.how_many(blank, 'visit')} caught nothing, and left this blank."
        operation.ask(name, "", blank, problem, ["off", "fished"])
