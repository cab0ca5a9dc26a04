"""Which animals were not put back: those that died, were chopped or were barged."""

import re
from collections.abc import Collection

import numpy as np

from recapture.arrays import Mask
from recapture.grammar import listed
from recapture.histories.covariates import LOSS, flags
from recapture.kinds import columns
from recapture.notices import remedy
from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of

_DENIED = re.compile(r"\b(not?|non|never|un)\b|releas|alive", re.IGNORECASE)
_OF_A_PART = re.compile(r"(tag|fin|scale)s? (removed|retained|kept)|(removed|retained) tag", re.IGNORECASE)
_SAID_OTHERWISE = re.compile(r"not (released|returned|put back)|cut in (half|two)", re.IGNORECASE)
_PUT_BACK = re.compile(r"rel|ret|a?live|ok|good|fair|poor|tag|mark|new|recap|.*river|bypass|spill|fresh")
_PUT_BACK_COLUMNS = ("released", "releasedalive", "alive", "returnedalive")
_TAKEN_COLUMN = re.compile(
    r"(fish|handling|net|trap)?(kept|sacrificed|euthani[sz]ed|harvest|morts?|mortality)"
)
# A smaller share of the rows could hardly move an estimate.
_NOTABLE = 0.01


def losses_in(sheet: Sheet, visits: Collection[str] = ()) -> tuple[Mask, str | None]:
    """The rows whose animal was not released, and the column that says so. `visits` are not looked in."""
    if name := columns.find(sheet, "lost"):
        return flags(sheet, name), name
    fate = columns.find(sheet, "fate")
    if fate and (lost := _tells_of_loss(sheet, fate)).any():
        return lost, fate
    others = [name for name in sheet.columns if name not in visits]
    for name in others:
        answers = {text.casefold() for text in columns.distinct(sheet, name)}
        if _TAKEN_COLUMN.fullmatch(key_of(name)) and answers and answers <= columns.SEEN_WORDS.keys() - {"2"}:
            return flags(sheet, name), name
        if key_of(name) in _PUT_BACK_COLUMNS and answers in ({"y", "n"}, {"yes", "no"}, {"true", "false"}):
            return ~flags(sheet, name) & np.array([text is not None for text in sheet.text(name)]), name
    if not any(key_of(ours) in ("fate", "lost") for ours, _ in sheet.options.column):
        _ask_about_losses(sheet, others, fate)
    return np.zeros(len(sheet), bool), None


def _tells_of_loss(sheet: Sheet, name: str) -> Mask:
    losses = set(filter(_is_loss, columns.distinct(sheet, name)))
    return np.array([text in losses for text in sheet.text(name)])


def _is_loss(text: str) -> bool:
    """'Chopped, tag removed' is one, and 'tag removed' is not."""
    rest = _OF_A_PART.sub("", text)
    return bool(_SAID_OTHERWISE.search(rest) or (LOSS.search(rest) and not _DENIED.search(rest)))


def _ask_about_losses(sheet: Sheet, names: list[str], fate: str | None) -> None:
    """Remarks may tell of deaths, and a fate may be in the crew's own codes."""
    all_back = remedy("If every animal was put back, say so", column="fate=none")
    for name in names:
        lost = _tells_of_loss(sheet, name)
        if max(_NOTABLE * len(sheet), 1) < lost.sum() < len(sheet):
            row = int(lost.argmax())
            problem = f"{lost.sum():,} rows say something like '{sheet.text(name)[row]}'."
            taken_out = remedy("If those animals were not put back, say so", column=f"fate={name}")
            raise sheet.error(problem, row, name, remedies=[taken_out, all_back], kind="losses")
    codes = sorted(columns.distinct(sheet, fate)) if fate and key_of(fate) != "status" else []
    if len(codes) > 1 and not all(_PUT_BACK.match(code.casefold()) for code in codes):
        problem = f"Which of {listed(map(repr, codes))} were not put back? Write 'removed' in place of those."
        raise sheet.error(problem, column=fate, remedies=[all_back], kind="losses")
