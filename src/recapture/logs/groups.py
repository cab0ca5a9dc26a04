"""Each fish's group: from columns, or from its length on the day."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from recapture.errors import InputError
from recapture.grammar import listed
from recapture.logs.conditions import measured
from recapture.logs.log import Log
from recapture.logs.rows import Numbers, combined, first_rows
from recapture.logs.vocabulary import blank_is_no
from recapture.season.table.names import is_known
from recapture.tables.values import date_readings, key_of

UNASSIGNED = "unassigned"
NO_SAMPLE, NO_GROUP = -1, -2  # The class is not recorded; the fish was measured, but fits no class.
_MOST_GROUPS = 200
_SIGNS = str.maketrans({"+": " plus", "<": " under ", ">": " over ", "≤": " to ", "≥": " from "})


@dataclass(frozen=True)
class Classes:
    """Each row's class, as a place in `names`, or NO_SAMPLE or NO_GROUP."""

    of_row: Numbers
    names: list[str]
    is_by_length: bool = False


def group_name(text: str) -> str:
    """A name that can head a column of a season table."""
    name = re.sub(r"\W+", "_", text.casefold().translate(_SIGNS)).strip("_")
    reserved = not name[:1].isalpha() or re.fullmatch(r"x\d+|flow|population|trials", key_of(name))
    return f"group_{name}" if reserved or (is_known(name) and "clipped" not in name) else name


def month_and_day(text: str) -> tuple[int, int] | None:
    """'03-31' or '31 Mar', in a leap year."""
    day = date_readings(f"2000-{text}" if re.fullmatch(r"\d+-\d+", text) else f"{text} 2000").get("ymd")
    return (day.month, day.day) if day else None


def grouping_columns(log: Log) -> list[str]:
    parts = ([text] if log.column(text) else text.split(",") for text in log.options.group_by)
    return list(dict.fromkeys(log.must_have(name.strip()) for names in parts for name in names))


def classes_in(log: Log, name: str) -> Classes:
    log.rely_on(name)
    codes, written = log.codes(name), log.written(name)
    if len(log.tally(name)) > _MOST_GROUPS:
        raise InputError(f"This would make over {_MOST_GROUPS} groups.", log.sheets[0].source, column=name)
    names = [written.get(code, code) if code else f"not {name}" for code in codes.categories]
    if blank_is_no(name, codes.categories):
        return Classes(codes.codes, names)
    return Classes(np.where(log.holds(name, ""), NO_SAMPLE, codes.codes), names)


def classes_by_length(catch: Log, table: Log) -> Classes:
    """Each date's rows hold until the next date in the table, year after year."""
    groups, written = table.codes(table.require("group")), table.written(table.roles["group"])
    lows, highs = (table.numbers(table.require(role)) for role in ("min_length", "max_length"))
    table.heeded |= set(table.roles.values())
    table.set_aside(
        table.holds(table.roles["group"], "") | np.isnan(np.fmax(lows, highs)), "has no group or lengths"
    )
    bands: dict[int, list[int]] = defaultdict(list)
    for row, start in enumerate(_starts(table)):
        if table.used[row]:
            bands[start].append(row)
    if not bands:
        raise InputError("No row gives a group and its lengths. Fill them in.", table.sheets[0].source)
    starts = sorted(bands)
    lengths, days = measured(catch, catch.require("length")), catch.days()
    rows = np.flatnonzero(catch.used & ~np.isnan(lengths))
    alike = combined(days[rows], lengths[rows])
    first = rows[first_rows(alike)]
    periods = (
        np.searchsorted(starts, [100 * day.month + day.day for day in days[first].tolist()], "right") - 1
    )
    found = np.full(len(first), NO_GROUP)
    for period, start in enumerate(starts):
        these = np.flatnonzero(periods % len(starts) == period)
        for row in bands[start]:
            high = math.inf if np.isnan(highs[row]) else highs[row]
            fits = these[
                (lengths[first[these]] >= np.nan_to_num(lows[row])) & (lengths[first[these]] <= high)
            ]
            for both in fits[(found[fits] != NO_GROUP) & (found[fits] != groups.codes[row])][:1]:
                names = listed([groups.categories[found[both]], groups[row]])
                problem = f"A fish of {lengths[first[both]]:g} on {days[first[both]]} fits both {names}."
                place = table.place(row)
                raise InputError(f"{problem} Give lengths that do not overlap.", place.source, place.row)
            found[fits] = groups.codes[row]
    of_row = np.full(len(catch), NO_SAMPLE, dtype=np.int16)
    of_row[rows] = found[alike]
    return Classes(of_row, [written.get(code, code) for code in groups.categories], is_by_length=True)


def _starts(table: Log) -> list[int]:
    """The day of the year from which each row holds, as 331 for 31 March."""
    if "month" in table.roles and "day" in table.roles:
        parts = zip(table.codes(table.roles["month"]), table.codes(table.roles["day"]), strict=True)
        texts = [f"{month}-{day}" if month.isdecimal() else f"{day} {month}" for month, day in parts]
    else:
        texts = list(table.codes(table.require("date")))
        if all(map(date_readings, texts)):
            return [100 * day.month + day.day for day in table.days().tolist()]
    starts = []
    for row, text in enumerate(texts):
        if not (found := month_and_day(text)):
            place = table.place(row)
            problem = f"'{text}' is not a day of the year. Write it as MM-DD, as in 03-31."
            raise InputError(problem, place.source, place.row)
        starts.append(100 * found[0] + found[1])
    return starts
