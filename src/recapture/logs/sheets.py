"""The sheets of a workbook that make up one log: they have like columns, and each has its own dates."""

import re
from datetime import date

import numpy as np

from recapture.errors import InputError
from recapture.grammar import listed
from recapture.logs.columns import is_known, shape_in
from recapture.logs.inquiry import Inquiry, key_for
from recapture.notices import Place, remedy
from recapture.tables.content import is_surroundings, words_of
from recapture.tables.sheet import Sheet
from recapture.tables.values import date_readings, key_of

# What a sheet's name may say without making it of other fish, or of another place.
_OF_TIME = (
    r"jan\w*|feb\w*|mar(ch|s|z)?|apr\w*|ma[yij]|ju[nl]\w?|aug\w*|sep\w*|o[ck]t\w*|nov\w*|de[csz]\w*"
    r"|early|late|season|part|cont\w*|week|wk|[bw]y|sheet|data|daily|catch"
)


def continued(first: Sheet, tables: list[Sheet]) -> list[Sheet]:
    """This sheet and those that plainly go on with it, in the workbook's order."""
    whole = [first]
    for table in tables:
        is_like = _are_alike(first, table) and _subject(table) in ("", _subject(first))
        if is_like and _has_other_dates(table, whole):
            whole.append(table)
    names = [sheet.grid.sheet for sheet in whole]
    return [table for table in tables if table.grid.sheet in names] or whole


def ask_about_others(log: str, read: list[Sheet], tables: list[Sheet], inquiry: Inquiry) -> None:
    """A sheet whose dates the log lacks may be more of it, though its name or its columns differ."""
    for table in tables:
        may_be_catch = log == "catch" and sum(not is_surroundings(name) for name in table.columns) > 1
        if (may_be_catch or _are_alike(read[0], table)) and _has_other_dates(table, read):
            every = "|".join(str(sheet.grid.sheet) for sheet in [*read, table])
            inquiry.ask(
                "choose_sheet",
                key_for(log, "sheet", table.grid.sheet),
                f"The sheet '{table.grid.sheet}' has dates that the {log} log lacks.",
                Place(table.source),
                {"aside": "Leave it out"},
                others=[remedy("Read it too", sheet=f"{log}={every}")],
            )


def which_sheet(log: str, tables: list[Sheet], error: InputError) -> InputError:
    """The error of a workbook with several tables, and an answer for each way to read them."""
    answers = [remedy(f"Read '{table.grid.sheet}'", sheet=f"{log}={table.grid.sheet}") for table in tables]
    if len(alike := [str(table.grid.sheet) for table in tables if _are_alike(tables[0], table)]) > 1:
        answers.append(
            remedy(f"Read {listed(map(repr, alike), None)} as one log", sheet=f"{log}={'|'.join(alike)}")
        )
    return InputError(error.notice.problem, error.source, remedies=answers, kind=error.notice.kind)


def one_log_among(tables: list[Sheet], log: str) -> list[Sheet]:
    """All the sheets that look like this log, if they make one. Sheets of species or of copies do not."""
    known = [sum(is_known(log, name) for name in table.columns) for table in tables]
    rivals = [table for table, count in zip(tables, known, strict=True) if count >= min(max(known), 2)]
    whole = continued(rivals[0], tables) if rivals else []
    return whole if len(whole) > 1 and set(rivals) <= set(whole) else []


def _are_alike(one: Sheet, other: Sheet) -> bool:
    ours, theirs = (set(map(key_of, sheet.columns)) for sheet in (one, other))
    shared = len(ours & theirs)
    return shared > 1 and (shared == min(len(ours), len(theirs)) or 3 * shared >= 2 * len(ours | theirs))


def _subject(sheet: Sheet) -> str:
    words = words_of(re.sub(r"\d", " ", sheet.grid.sheet or "")).split()
    return " ".join(word for word in words if not re.fullmatch(_OF_TIME, word))


def _has_other_dates(table: Sheet, others: list[Sheet]) -> bool:
    if table.grid.sheet in [other.grid.sheet for other in others] or not (span := _span(table)):
        return False
    return all(each and (span[1] < each[0] or each[1] < span[0]) for each in map(_span, others))


def _span(sheet: Sheet) -> tuple[date, date] | None:
    """The middle of a sheet's dates, which a slip in one or two does not move."""
    name = next((name for name in sheet.columns if shape_in(sheet, name) == "dates"), None)
    if name is None:
        return None
    days = np.unique(sheet.take(sheet.column(name).where(date_readings)).days(name)).tolist()
    return days[len(days) // 10], days[-1 - len(days) // 10]
