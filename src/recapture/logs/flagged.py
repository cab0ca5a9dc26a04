"""What the catch log itself says of how the trap fished, beside a log of visits."""

from collections.abc import Iterable, Iterator

import numpy as np

from recapture.logs import vocabulary as words
from recapture.logs.conditions import holds_counts
from recapture.logs.hauls import Hauls
from recapture.logs.inquiry import key_for
from recapture.logs.kinds import is_harmless, is_of_visit, kind_of
from recapture.logs.operation import Operation, choices_of
from recapture.logs.remarks import is_remarks, saying
from recapture.logs.rows import Mask
from recapture.season.table.vocabulary import FILLED_IN, NOT_FISHING

_CHOICES = choices_of(["fished", "off", "lost", "half", "half-cone"])
_TELLING_SHARE = 0.01  # of the fish

Flag = tuple[str, Mask, str]  # its name in the question's key, its rows, and the problem


def heed_flags(hauls: Hauls, names: Iterable[str], operation: Operation) -> None:
    """Ask about the visits that, by these columns, were not fished in full or were not counted."""
    log = hauls.catch
    is_told = operation.says["half"] | (operation.share * operation.gear < 1) | (operation.hours_lost > 0)
    is_told |= operation.cut_short(is_told)
    untold = log.used & ~hauls.catch_of(hauls.of_visit[is_told])
    flags = [(name, flag) for name in names for flag in _flags(hauls, name, untold)]
    for name, (code, rows, problem) in flags:
        key, place = key_for(log.name, name, code), log.place(rows, name)
        choice = log.inquiry.ask("visit_code", key, problem, place, _CHOICES, fish=log.fish_in(rows))
        log.heeded.add(name)
        flagged = np.unique(hauls.of_catch[rows])
        if choice == "off":
            hauls.take_as_unfished(flagged)
        elif choice == "lost":
            hauls.lose(flagged, "its visit is left out")
        for visit in (visit for haul in flagged for visit in hauls.visits[int(haul)]):
            visit.days *= 0.5 if choice == "half" else 1
            visit.gear *= 0.5 if choice == "half-cone" else 1


def _flags(hauls: Hauls, name: str, untold: Mask) -> Iterator[Flag]:
    """`untold` are the rows whose visits the other log gives as whole."""
    log = hauls.catch
    if is_remarks(name):
        yield from _remarks(hauls, name, untold)
    if is_harmless(name) or log.variety(name) > 20 or kind_of(log, name):
        return
    tally = log.tally(name)
    if log.shape(name) == "yes_no" and not holds_counts(log, name):
        odd = list(tally)[1:]
    else:
        meanings = ("off", "lost", "half-cone", "stopped")
        odd = [code for code in tally if words.visit_meaning(name, code) in meanings]
        odd += [code for code in tally if words.is_one_of(FILLED_IN, code) and len(tally) > 1]
    for code in odd if odd and is_of_visit(log, name, log.used, hauls.of_catch) else ():
        if (rows := untold & log.holds(name, code)).any():
            yield code, rows, f"Whole visits have '{code or 'NA'}' here."


def _remarks(hauls: Hauls, name: str, untold: Mask) -> Iterator[Flag]:
    log = hauls.catch

    def said(phrases: str) -> Mask:
        return log.used & log.holds(name, *saying(log, name, phrases))

    def example(rows: Mask) -> str:
        return f"a remark such as '{log.codes(name)[int(rows.argmax())]}'"

    is_empty = (hauls.fish() == 0)[hauls.of_catch]
    if (idle := is_empty & said(f"{NOT_FISHING}|{words.PULLED}|{words.FLOODED}")).any():
        yield "not fishing", idle, f"Some visits caught nothing, with {example(idle)}."
    for topic, phrases in (
        ("stopped", f"{words.STOPPED}|{words.CUT_SHORT}"),
        ("not counted", words.NOT_COUNTED),
    ):
        rows = untold & said(phrases)
        at_stake = log.fish_in(hauls.catch_of(hauls.of_catch[rows]))
        if at_stake > _TELLING_SHARE * log.fish_in(log.used):
            yield topic, rows, f"Some visits have {example(rows)}."
