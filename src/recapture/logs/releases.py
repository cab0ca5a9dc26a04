"""Releases and recaptures, as their logs give them."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.logs import vocabulary as words
from recapture.logs.amounts import numbers_in
from recapture.logs.columns import uses_of
from recapture.logs.counts import ask_if_among, fish_of, with_further_recaptures
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.places import ELSEWHERE, site_of
from recapture.logs.rows import Mask, combined, first_rows
from recapture.notices import Setting
from recapture.season.table.vocabulary import DEAD, speaks_of
from recapture.tables.content import is_percent, is_surroundings

_MOST_RELEASED = 0.7  # of the fish marked
_FEW_FISH = 20
_KEPT = r"retention|retained|survival"
_LOST = rf"{DEAD}|lost|loss|shed"
_NOT_MARKS = r"recap\w*|downstream|below|unmarked|cum\w*|site|km|distance|hours?|days"
_FURTHER_MARKS = {
    "ignore": "Leave the column out",
    "add": "Add them, as further marks",
    "instead": "Take them as all that were released, in its place",
}
_ROUNDED = re.compile(r"\d[.,]\d+e\+?\d\d")


@dataclass(frozen=True)
class Recapture:
    row: int
    day: date | None
    count: float
    site: str = ""
    code: str = ""
    tag: str = ""
    released: date | None = None


@dataclass(eq=False)
class Trial:
    """One release: a batch, or a single tagged fish. `aside` is why it is not used, if it is not."""

    day: date
    marked: float
    rows: list[int]
    site: str = ""
    code: str = ""
    aside: str = ""
    recaptures: list[Recapture] = field(default_factory=list)

    @property
    def recaptured(self) -> float:
        return sum(found.count for found in self.recaptures)


def codes_of(log: Log, role: str | None) -> list[str]:
    """Each row's tag, batch or mark. Zeros before a number make no difference, as spreadsheets drop them."""
    if role not in log.roles:
        return [""] * len(log)
    name = log.roles[role]
    log.heeded.add(name)
    codes = log.codes(name)
    for rounded in filter(_ROUNDED.fullmatch, codes.categories):
        place = log.place(log.holds(name, rounded), name)
        raise InputError(
            f"A spreadsheet has rounded these codes to numbers such as {rounded.upper()}, so they cannot be "
            "told apart. Export the log again, with this column as text.",
            place.source,
            place.row,
            name,
            kind="rounded_codes",
        )
    plain = [code.lstrip("0") or "0" if code.isdecimal() else code for code in codes.categories]
    return [plain[code] for code in codes.codes.tolist()]


def recaptures_in(log: Log, rows: Mask, role: str | None) -> list[Recapture]:
    assert log.fish is not None
    days, released = log.days().tolist(), log.days("release_date").tolist()
    sites, codes, tags = list(site_of(log)), codes_of(log, role), codes_of(log, "tag")
    return [
        Recapture(row, days[row], float(log.fish[row]), sites[row], codes[row], tags[row], released[row])
        for row in np.flatnonzero(rows).tolist()
    ]


def marked_in(log: Log) -> None:
    """Find the fish released in each row. Those that died after marking were not released."""
    log.fish = fish_of(log, "marked")
    name = log.roles.get("marked")
    for other in (other for other in log.others if name and speaks_of(f"{_KEPT}|{_LOST}", other)):
        _ask_about_share(log, other)
    for other in (other for other in log.others if name and _may_be_further_marks(log, name, other)):
        ask_if_among(log, other, str(name), _FURTHER_MARKS)
    if name and speaks_of("released?", name):
        for other in (other for other in log.others if words.is_one_of(r"(\w+ )?(marked|tagged)", other)):
            log.inquiry.decide(
                "column", f"Trials count these fish, not those in '{other}'.", log.place(column=name)
            )
        return
    for other in log.others if name and "marked" not in log.named else ():
        if _may_be_released(log, other):
            log.inquiry.ask(
                "ambiguous_column",
                key_for(log.name, "column", "marked"),
                f"These numbers are a little below those in '{name}', and may be the fish released.",
                log.place(column=other),
                {},
                others=uses_of("releases", "marked", (other, str(name))),
            )
    for other in log.others if name else ():
        is_loss = speaks_of(f"{_LOST}|held|retained", other) and not speaks_of("recap\\w*", other)
        if (
            is_loss
            and other not in log.heeded
            and log.shape(other) in ("whole", "hours", "yes_no")
            and log.tally(other).keys() - {"", "0"}
        ):
            if not all(code.isdecimal() for code in log.tally(other) if code):
                continue
            lost = np.nan_to_num(log.counts(other))
            choices = {"ignore": "They are already left out", "subtract": "Take them off"}
            problem = f"These fish may or may not be among those in '{name}'."
            key, place = key_for(log.name, other), log.place(column=other)
            if log.inquiry.ask("further_fish", key, problem, place, choices, fish=lost.sum()) == "subtract":
                log.fish = np.maximum(log.fish - lost, 0)


def is_unsettled(log: Log) -> bool:
    """Whether the user has yet to say which column gives the fish released."""
    return bool(
        {key_for(log.name, "marked"), key_for(log.name, "column", "marked")} & {*log.inquiry.questions}
    )


def _may_be_further_marks(log: Log, marked: str, name: str) -> bool:
    """A second number released may be of another mark, bank or origin."""
    if (
        "marked" in log.named
        or is_unsettled(log)
        or speaks_of("total", marked)
        or not speaks_of("released|release size", name)
    ):
        return False
    is_of_other = speaks_of(rf"{words.TRAITS}|{words.BOOKKEEPING}|{_LOST}|{_NOT_MARKS}", name)
    is_of_other &= not speaks_of("release size", name) or speaks_of("released?|marked|tagged", marked)
    if (
        is_of_other
        or is_surroundings(name)
        or name in log.heeded
        or log.shape(name) not in ("whole", "hours")
    ):
        return False
    numbers = numbers_in(log, name)
    is_same = (np.nan_to_num(numbers) == np.nan_to_num(log.counts(marked))).all()
    return not is_same and (speaks_of("released?", marked) or not _may_be_released(log, name))


def _may_be_released(log: Log, name: str) -> bool:
    assert log.fish is not None
    is_known = is_surroundings(name) or speaks_of(f"{words.TRAITS}|{words.BOOKKEEPING}|recap\\w*", name)
    if is_known or name in log.heeded or log.shape(name) not in ("whole", "hours"):
        return False
    numbers = numbers_in(log, name)
    both = (log.fish > 0) & ~np.isnan(numbers)
    shares = numbers[both] / log.fish[both]
    return bool(both.any() and shares.max() <= 1 and shares.min() < 1 and np.median(shares) >= _MOST_RELEASED)


def _ask_about_share(log: Log, name: str) -> None:
    """A share of the fish that lived and kept their marks, or that did not."""
    assert log.fish is not None
    shares = numbers_in(log, name)
    is_kept = speaks_of(_KEPT, name)
    is_of_100 = speaks_of("retention|survival", name) and 50 < float(np.nanmax(shares, initial=0)) <= 100
    shares = shares / 100 if is_percent(name) or is_of_100 else shares
    kept: Floats = np.nan_to_num(shares if is_kept else 1 - shares, nan=1)
    if kept.max() > 1 or kept.min() == 1 or kept.min() <= 0:
        return
    choices = {"ignore": "The numbers released already allow for it", "multiply": "Allow for it"}
    problem = f"This may be the share of the marks that were {'kept' if is_kept else 'lost'}."
    key, place = key_for(log.name, name), log.place(column=name)
    log.heeded.add(name)
    if (
        log.inquiry.ask("further_fish", key, problem, place, choices, fish=np.nansum(log.fish * (1 - kept)))
        == "multiply"
    ):
        log.fish = (log.fish * kept).round()


def releases_in(log: Log, rows: Mask, role: str | None, is_beside: bool) -> list[Trial]:
    """A trial for each release, in order of date. With `is_beside`, a release's rows hold its recaptures."""
    assert log.fish is not None
    days, marked, sites = log.days().tolist(), log.fish.tolist(), list(site_of(log))
    codes = codes_of(log, role)
    alike: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for row in sorted(np.flatnonzero(rows).tolist(), key=days.__getitem__):
        # Beside its recaptures, a row with no number is asked about on its own.
        is_apart = is_beside and math.isnan(marked[row])
        number = None if codes[row] or math.isnan(marked[row]) else marked[row]
        alike[days[row], sites[row], codes[row], number, log.used[row], is_apart].append(row)
    trials = []
    tagged = set()
    for group in alike.values():
        first = group[0]
        aside = "" if log.used[first] else log.reason(first)
        if role == "tag" and codes[first] in tagged:
            log.set_aside(group, "tag released before")
            continue
        tagged |= {codes[first]} - {""}
        is_one = (
            len(group) == 1
            or bool(aside)
            or _is_one_release(log, group, role if codes[first] else None, is_beside)
        )
        total = marked[first] if is_one else sum(marked[row] for row in group)
        if is_one and not is_beside:
            log.set_aside(group[1:], "the same release again")
        elif is_one and len(group) > 1:
            group = _without_copies(log, group)
        site = ELSEWHERE if log.elsewhere[first] and not log.options.by_site else sites[first]
        trials.append(Trial(days[first], total, group, site, codes[first], aside))
    return trials


def _without_copies(log: Log, rows: list[int]) -> list[int]:
    """A release's rows, less those that would give its recaptures a second time."""
    alike = combined(*(log.identities(name)[rows] for name in log.columns))
    files = log.file_of_rows()[rows]
    is_copy = files != files[first_rows(alike)][alike]
    # Like rows of one recapture each may be so many fish.
    if "recaptured" in log.roles and alike.max() == 0 and log.counts(log.roles["recaptured"])[rows[0]] > 1:
        is_copy[1:] = True
    log.set_aside(np.array(rows)[is_copy], "the same release again")
    return [row for row, copied in zip(rows, is_copy, strict=True) if not copied]


def _is_one_release(log: Log, rows: list[int], role: str | None, is_beside: bool) -> bool:
    """Whether rows with one date and one code are the same release written again."""
    assert log.fish is not None
    if role == "tag":
        return True
    if role is None and "tag" in log.roles:
        return False
    of_recaptures = [log.roles[own] for own in ("recaptured", "recapture_date") if own in log.roles]
    about_marks = f"{words.MARKS}|colou?r|recap\\w*|comments?|notes?|efficiency"
    telling = [n for n in log.columns if n not in of_recaptures and not speaks_of(about_marks, n)]
    telling += [log.roles["marked"]] if "marked" in log.roles else []
    differ = bool(combined(*(log.identities(name)[rows] for name in telling)).max())
    if "marked" not in log.roles:
        return False
    is_by_day = is_beside and len(set(log.days("recapture_date")[rows].tolist())) == len(rows)
    if role is None and is_by_day and not differ:
        return True
    if role == "batch" and not differ:
        return True
    # Crews release a round number twice on a day, but hardly the same odd one.
    is_odd = len(set(log.fish[rows])) == 1 and log.fish[rows[0]] % 5 > 0 and log.fish[rows[0]] > _FEW_FISH
    if role != "batch" and ((differ and not is_odd) or not _same_marks(log, rows)):
        return False
    day = log.days()[rows[0]]
    choice = log.inquiry.ask(
        "repeats",
        key_for(log.name, "repeats", day),
        f"This is either a second release on {day}, or the one in row {log.place(rows).row} again.",
        log.place(rows[1:]),
        {"once": "Count the first row's fish once", "all": "Add them up"},
        fish=log.fish_in(rows[1:]),
    )
    return choice == "once"


def _same_marks(log: Log, rows: list[int]) -> bool:
    names = [name for name in log.others if speaks_of("marks?|colou?r|dye", name)]
    return all(len(set(log.identities(name)[rows])) == 1 for name in names)


def recaptures_beside(log: Log, trials: list[Trial]) -> None:
    """Give each trial the recaptures in its own rows."""
    days = log.days("recapture_date").tolist()
    source = log.sheets[0].source
    if "recaptured" in log.roles:
        name = log.roles["recaptured"]
        counts = with_further_recaptures(log, log.counts(name), name).tolist()
    elif all(days):
        raise InputError(
            "Every tag here was recaptured, so this cannot be all that were released. Give this log as "
            + (Setting("recaptures") + ", and the numbers released as " + Setting("releases") + "."),
            source,
        )
    else:
        counts = [float(day is not None) for day in days]
    tags = codes_of(log, "tag")
    for trial in trials:
        trial.recaptures = [
            Recapture(row, days[row], counts[row], trial.site, tag=tags[row]) for row in trial.rows
        ]
        if "tag" in log.roles:
            trial.recaptures = [found for found in trial.recaptures if found.count]
