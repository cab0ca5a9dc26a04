"""Which column of a log's file has which role."""

import re
from collections import defaultdict
from collections.abc import Iterable

from recapture.errors import unknown
from recapture.grammar import listed
from recapture.logs.inquiry import Inquiry, key_for
from recapture.logs.roles import ANY_WILL_DO, COUNTS, ROLES
from recapture.notices import Place, Remedy, Setting, remedy
from recapture.options.importing import ImportOptions
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.content import Shape, is_percent, shape_of, words_of
from recapture.tables.sheet import Sheet
from recapture.tables.values import Broken, as_text, is_missing, key_of

_SAMPLE = 200
_MOST_SUMS = 6


def is_known(log: str, title: str) -> bool:
    key = key_of(title)
    fits = (re.fullmatch(pattern, key) for patterns in ROLES[log].values() for pattern in patterns)
    return key in map(key_of, ROLES[log]) or any(fits)


def shape_in(sheet: Sheet, name: str) -> Shape:
    column = sheet.column(name)
    sample = zip(column.values[:_SAMPLE], column.sizes[:_SAMPLE], strict=True)
    filled = ((cell, rows) for cell, rows in sample if not is_missing(cell) and not isinstance(cell, Broken))
    return shape_of({as_text(cell): int(rows) for cell, rows in filled})


def _as_given(log: str, options: ImportOptions) -> dict[str, list[str]]:
    """The columns for each role. Counts may be the sum of several, joined by |."""
    given = {ours.partition(".")[2]: yours for ours, yours in options.column if ours.startswith(f"{log}.")}
    return {role: yours.split("|") if role in COUNTS else [yours] for role, yours in given.items()}


def added_by_user(log: str, options: ImportOptions) -> dict[str, list[str]]:
    """The columns that are added to the one named for a role."""
    return {role: names[1:] for role, names in _as_given(log, options).items()}


def uses_of(log: str, role: str, names: Iterable[str]) -> list[Remedy]:
    """Answers that each give the role to one of these columns."""
    return [remedy(f"Use '{name}'", column=f"{log}.{role}={name}") for name in names]


def sums_of(log: str, role: str, names: list[str]) -> list[Remedy]:
    """Answers that add up columns: those that share a word, as 'AM catch' and 'PM catch' do, or all."""
    by_word: dict[str, list[str]] = defaultdict(list)
    for name in names:
        for word in dict.fromkeys(filter(str.isalpha, words_of(name).split())):
            by_word[word].append(name)
    groups = dict.fromkeys(tuple(group) for group in [*by_word.values(), names] if len(group) > 1)
    return [
        remedy(f"Add up {listed(map(repr, group), 12)}", column=f"{log}.{role}={'|'.join(group)}")
        for group in list(groups)[:_MOST_SUMS]
    ]


def named_by_user(log: str, options: ImportOptions) -> dict[str, str]:
    named = {role: names[0] for role, names in _as_given(log, options).items()}
    for role in named.keys() - ROLES[log].keys():
        raise unknown("column role", f"{log}.{role}", [f"{log}.{known}" for known in ROLES[log]])
    return named


def roles_in(log: str, sheet: Sheet, named: dict[str, str], inquiry: Inquiry) -> dict[str, str]:
    """The column for each role: as the user named it, or else by its name, or else by what it holds."""
    found = {role: sheet.named(yours) for role, yours in named.items() if sheet.matches(yours)}
    for role, patterns in ROLES[log].items():
        if role in found or named.get(role, "?").casefold() in ("", "none"):
            continue
        free = [name for name in sheet.columns if name not in found.values()]
        fitting = ([name for name in free if re.fullmatch(pattern, key_of(name))] for pattern in patterns)
        names = next(filter(None, (_suited(sheet, each, role, found) for each in fitting)), [])
        exact = _suited(sheet, [name for name in names or free if key_of(name) == key_of(role)], role, found)
        if names := exact or names:
            found[role] = names[0] if role in ANY_WILL_DO else _choose(log, sheet, role, names, inquiry)
    if log != "length_at_date":
        _find_dates(log, sheet, found, named, inquiry)
    return found


def _suited(sheet: Sheet, names: list[str], role: str, found: dict[str, str]) -> list[str]:
    """Of the columns whose names fit a role, those that could hold it."""
    if role in (*COUNTS, "hours"):
        names = [name for name in names if not is_percent(name)]
    if role in COUNTS:  # 'Fish' may hold species, and 'Marked' ticks.
        return [name for name in names if key_of(name) == role or _holds_numbers(sheet, name)]
    if role in ("time", "set_time"):  # 'End time' may hold the date too, and 'Sample time' a duration.
        unsuited = ("hours",) if "date" in found else ("hours", "dates")
        return [name for name in names if shape_in(sheet, name) not in unsuited]
    return names


def _holds_numbers(sheet: Sheet, name: str) -> bool:
    cells = [as_text(cell) for cell in sheet.column(name).values[:_SAMPLE] if not is_missing(cell)]
    return 2 * sum(cell[:1].isdecimal() for cell in cells) >= len(cells)


def _choose(log: str, sheet: Sheet, role: str, names: list[str], inquiry: Inquiry) -> str:
    if len(names) > 1:
        inquiry.ask(
            "ambiguous_column",
            key_for(log, "column", role),
            f"{listed(map(repr, names))} could each be the {role.replace('_', ' ')}.",
            Place(sheet.source),
            {},
            others=uses_of(log, role, names) + (sums_of(log, role, names) if role in COUNTS else []),
        )
    return names[0]


def _find_dates(
    log: str, sheet: Sheet, found: dict[str, str], named: dict[str, str], inquiry: Inquiry
) -> None:
    if "date" in found or ("date" in named and log != "visits"):
        return
    dated = [
        name for name in sheet.columns if name not in found.values() and shape_in(sheet, name) == "dates"
    ]
    starts = [name for name in dated if speaks_of(r"start|begin|from|set|deploy\w*|install\w*", name)]
    ends = [
        name
        for name in dated
        if speaks_of(r"end|stop|check\w*|pull\w*|retriev\w*", name) and name not in starts
    ]
    if log in ("catch", "visits") and len(starts) == 1 and (len(dated) == 2 or len(ends) == 1):
        if log == "visits" and "set_date" not in {*found, *named}:
            found["set_date"] = starts[0]
        dated = ends or [name for name in dated if name not in starts]
    if "date" in named:
        return
    if dated:
        found["date"] = _choose(log, sheet, "date", dated, inquiry)
        inquiry.decide("column", "It is taken for the date.", Place(sheet.source, column=found["date"]))
    elif log == "visits" and "set_date" in found:
        raise sheet.error(
            "This log says when the trap was set, but not when it was checked. If that column is the day of "
            "the visit, say so with " + Setting("column", f"visits.date={found['set_date']}") + "."
        )


def could_be_counts(shape: Shape) -> bool:
    return shape in ("whole", "hours", "yes_no")
