"""Recaptures that have no log of their own, or that stand in a column for each mark."""

from dataclasses import replace

import numpy as np

from recapture.grammar import listed
from recapture.logs import vocabulary as words
from recapture.logs.columns import could_be_counts
from recapture.logs.conditions import holds_counts
from recapture.logs.counts import possible_counts
from recapture.logs.kinds import kind_of
from recapture.logs.log import Log
from recapture.logs.remarks import is_remarks, saying
from recapture.logs.rows import Mask
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.column import Column
from recapture.tables.content import YES, is_percent, words_of
from recapture.tables.sheet import Sheet
from recapture.tables.values import is_missing

_RECAPTURES = r"recaps?|recaptures?|recaptured"
_PLAINLY = rf"(total |no |n |number )?({_RECAPTURES})"
_RELEASED = r"(no |n |number )?(mark(s|ed) released|marked)"
_MOST_MARKS = 60


def has_trial_columns(catch: Log) -> bool:
    """Whether a catch log is a daily sheet, with the fish released and recaptured beside the catch."""
    counts = [name for name in possible_counts(catch) if holds_counts(catch, name)]
    return all(any(words.is_one_of(title, name) for name in counts) for title in (_RELEASED, _PLAINLY))


def lacks_recaptures(logs: dict[str, Log]) -> bool:
    """Whether there are releases, and nothing but the catch log to say what came back."""
    releases = logs.get("releases")
    if not releases or "recaptures" in logs or "tag" in releases.roles:
        return False
    is_beside = "recaptured" in releases.roles or any(
        speaks_of(_RECAPTURES, name) and could_be_counts(releases.shape(name)) for name in releases.others
    )
    return not is_beside


def gather_recapture_columns(logs: dict[str, Log]) -> None:
    """Make a log of recaptures from columns named for marks, or from the catch log's column of them."""
    log = logs.get("catch") if lacks_recaptures(logs) else logs.get("recaptures")
    if not log or "releases" not in logs or (log.name == "recaptures" and "count" in log.named):
        return
    counts = [name for name in log.others if could_be_counts(log.shape(name)) and not is_percent(name)]
    marks = _named_for_marks(counts, logs["releases"])
    if marks and log.name == "recaptures":  # A column that is named for no mark is then asked about.
        marks = {name: name for name in possible_counts(log) if not speaks_of("total", name)} | marks
    named = [name for name in counts if speaks_of(_RECAPTURES, name) and log.shape(name) != "yes_no"]
    files = [log.spellings(number) for number in range(len(log.sheets))]
    is_one_a_file = all(len(file.keys() & named) <= 1 for file in files)
    if not marks and log.name == "catch" and is_one_a_file:
        marks = {name: "" for name in named if words.is_one_of(_PLAINLY, name)}
    if not marks:
        return
    roles = ("date", "site", "trap", "visit")
    kept = [log.roles[role] for role in roles if role in log.roles]
    kept += [
        name for name in log.others if name not in counts and _tells_fish_apart(log, name, logs["releases"])
    ]
    sheets = [_lengthwise(sheet, file, kept, marks) for sheet, file in zip(log.sheets, files, strict=True)]
    options = replace(log.options, correct=())  # The cells are corrected already.
    logs["recaptures"] = Log("recaptures", sheets, options, log.inquiry)
    logs["recaptures"].corrections = log.corrections
    if "date" in log.roles:
        logs["recaptures"].roles["date"] = log.roles["date"]
    log.heeded.update(marks)
    log.inquiry.decide("column", f"The recaptures are those in {listed(map(repr, marks), 12)}.", log.place())


def _tells_fish_apart(log: Log, name: str, releases: Log) -> bool:
    """A condition that chooses among the releases must find its column among the recaptures too."""
    return kind_of(log, name) == "species" or (log.shape(name) == "codes" and bool(releases.column(name)))


def _marks_of(releases: Log) -> list[str]:
    """The columns that may give each release's mark."""
    names = [*(releases.roles.get(role) for role in ("mark", "batch")), *releases.others]
    return [
        name
        for name in names
        if name and releases.variety(name) <= _MOST_MARKS and releases.shape(name) == "codes"
        if name not in releases.others or speaks_of(f"{words.MARKS}|clip|colou?r", name)
    ]


def _named_for_marks(names: list[str], releases: Log) -> dict[str, str]:
    """The mark of each column such as 'Red' or 'UC recaps'."""
    bare = {
        name: [word for word in words_of(name).split() if not words.is_one_of(_RECAPTURES, word)]
        for name in names
    }
    for column in _marks_of(releases):
        codes = {words_of(code): code for code in releases.tally(column) if code}
        marks = {name: codes[" ".join(own)] for name, own in bare.items() if " ".join(own) in codes}
        if len(marks) > 1:
            releases.roles = {role: name for role, name in releases.roles.items() if name != column}
            releases.roles["mark"] = column
            return marks
    return {}


def _lengthwise(sheet: Sheet, spellings: dict[str, str], kept: list[str], marks: dict[str, str]) -> Sheet:
    """A row for each filled cell of these columns."""
    present = [name for name in marks if name in spellings]
    rows = np.tile(np.arange(len(sheet)), len(present))
    columns = {name: sheet.column(spellings[name]).take(rows) for name in kept if name in spellings}
    columns["recaptured"] = Column.of(cell for name in present for cell in sheet.column(spellings[name]))
    if any(marks.values()):
        columns["mark"] = Column.of(marks[name] for name in present for _ in range(len(sheet)))
    is_filled = ~columns["recaptured"].where(is_missing)
    in_order = np.argsort(rows, kind="stable")
    return replace(sheet.take(rows), columns=columns).take(in_order[is_filled[in_order]])


def noted_as_recaptures(catch: Log, releases: Log) -> Mask:
    """The catch log's rows that bear the mark of an earlier release, or that say they are recaptures."""
    names = [name for name in catch.others if catch.variety(name) <= _MOST_MARKS and not is_remarks(name)]
    for name in names:
        for column in _marks_of(releases):
            if (rows := _with_mark(catch, name, releases, column)).any():
                catch.roles["mark"] = name
                releases.roles["mark"] = column
                return _decided(catch, name, rows)
    for name in names:
        is_flag = catch.shape(name) == "yes_no" and words.is_one_of(f"(is )?({_RECAPTURES})( y n)?", name)
        codes = YES if is_flag else saying(catch, name, _RECAPTURES)
        if (rows := catch.used & catch.holds(name, *codes)).any():
            return _decided(catch, name, rows)
    return np.zeros(len(catch), dtype=bool)


def _with_mark(catch: Log, name: str, releases: Log, column: str) -> Mask:
    rows = np.zeros(len(catch), dtype=bool)
    if not speaks_of(f"{words.MARKS}|clip|colou?r", name):
        return rows
    for code in set(releases.tally(column)) - {""} - words.NOT_MARKED:
        days = releases.days()[releases.holds(column, code) & ~np.isnat(releases.days())]
        # Hatchery fish have their clips whether they were in a trial or not.
        if len(days) and not words.is_one_of(words.HATCHERY, code):
            own = catch.holds(name, code)
            if (own & (catch.days() <= days.min())).any():  # The log may hold the fish as they were marked.
                return rows & False
            rows |= own
    return rows & catch.used


def _decided(catch: Log, name: str, rows: Mask) -> Mask:
    catch.heeded.add(name)
    if (own := catch.imported(rows)).any():
        statement = f"By this column, {catch.fish_in(own):,.0f} fish are recaptures, and not catch."
        catch.inquiry.decide("fish_code", statement, catch.place(own, name))
    return rows
