"""What the other columns of a log of releases say about which trials count."""

from collections.abc import Callable, Iterable

import numpy as np

from recapture.arrays import Floats
from recapture.grammar import listed, number_of
from recapture.logs import vocabulary as words
from recapture.logs.conditions import Condition
from recapture.logs.inquiry import key_for
from recapture.logs.kinds import kind_of
from recapture.logs.log import Log
from recapture.logs.remarks import is_remarks, saying
from recapture.logs.rows import Mask
from recapture.logs.vocabulary import RELEASE_PLACE, is_one_of
from recapture.notices import remedy
from recapture.season.table.evidence import missing_recaptures
from recapture.season.table.vocabulary import DEAD, EXCLUDED, INCLUDED, NOT_FISHING, VOID, speaks_of
from recapture.tables.content import NO, YES, folded, is_surroundings

_CHOICES = {"aside": "Set those trials aside", "use": "Use those trials"}
_UNSETTLED = "left out until a question is answered"
_FEW_VALUES = 12
_SAME_RATE = 2  # Places whose rates of recapture differ by less are taken to serve one trap.
_SAME_FISH = 1.5  # the same, for fish of two origins
_MANY_RECAPTURES = 100  # of each origin, which measure its rate to a tenth
_SAME_FISH_IF_MANY = 1.2
_ALL_ORIGINS = (
    "Use them all, each with its origin. If the origins name both wild and hatchery marks, the default fit "
    "gives hatchery marks their own rate"
)
_OF_THE_FISH = rf"{words.TRAITS}|{words.ORIGIN}|{words.MARKS}|{DEAD}|colou?r|source|night|days|efficiency"


def drop_void_trials(log: Log, settled: set[str]) -> None:
    """Heed the programme's own flags, and ask about other columns of yes and no."""
    for name in log.others:
        shape = log.shape(name)
        if name in settled or name in log.heeded or shape not in ("yes_no", "codes", "text"):
            continue
        tally = log.tally(name)
        if is_surroundings(name):
            if is_remarks(name):
                spoiled = f"{VOID}|{NOT_FISHING}|{words.STOPPED}|{words.SPOILED}"
                _judge(log, name, saying(log, name, spoiled), is_plain=False)
        elif shape == "yes_no":
            _read_flag(log, name, list(tally))
        elif void := [code for code in tally if is_one_of(VOID, code)]:
            _judge(log, name, void, is_plain=True)
            _judge(
                log, name, [c for c in tally if c and c not in void and not is_one_of(words.SOUND, c)], False
            )
        elif shape == "codes" and speaks_of(rf"status|quality|flag|{INCLUDED}|{EXCLUDED}", name):
            sound = [code for code in tally if is_one_of(words.SOUND, code) or not code] or list(tally)[:1]
            _judge(log, name, [code for code in tally if code not in sound], is_plain=False)
        elif kind_of(log, name) == "species":
            _ask_which_species(log, name, [code for code in tally if code])


def _read_flag(log: Log, name: str, codes: list[str]) -> None:
    is_negated = speaks_of("not|no|non|dont", name)
    if speaks_of(EXCLUDED, name) and not is_negated:
        _judge(log, name, [code for code in codes if code in YES], is_plain=True)
    elif speaks_of(INCLUDED, name) and not is_negated and NO & set(codes):
        _judge(log, name, [code for code in codes if code in NO], is_plain=True)
    elif not speaks_of(f"{_OF_THE_FISH}|{words.BOOKKEEPING}", name):
        written = codes if words.blank_is_no(name, codes) else [code for code in codes if code]
        _judge(log, name, written if len(written) > 1 else [], is_plain=False, together=True)


def _judge(log: Log, name: str, codes: list[str], is_plain: bool, together: bool = False) -> None:
    if together and codes:
        _ask_which(
            log, name, codes, f"Trials differ here, by {listed(repr(code or 'NA') for code in codes)}."
        )
        return
    for code in codes:
        if not (rows := log.used & log.holds(name, code)).any():
            continue
        problem = f"'{code}' is on {log.how_many(rows, 'release')}."
        asked = ("void_trial", key_for(log.name, name, code)[:60], problem, log.place(rows, name), _CHOICES)
        if is_plain:
            choice = log.inquiry.assume(*asked, matters=log.imported(rows).any())
        else:
            choice = log.inquiry.ask(*asked, fish=log.fish_in(rows))
        log.heeded.add(name)
        if choice == "aside":
            log.set_aside(rows, f"{name} is '{code}'")


def ask_about_other_fish(log: Log, conditions: Iterable[Condition]) -> None:
    """The releases may tell apart, under a name of their own, the fish by which the catch was chosen."""
    for condition in (each for each in conditions if each.sign == "=" and not each.log):
        wanted = set(map(folded, condition.values)) - YES - NO
        for name in log.others if not condition.column_in(log) else ():
            codes = sorted(filter(None, log.tally(name)), key=lambda code: code not in wanted)
            is_open = name not in log.heeded and log.shape(name) == "codes" and not kind_of(log, name)
            if is_open and set(codes) & wanted and set(codes) - wanted:
                problem = (
                    f"The catch is of {condition.text}, but this log mixes {listed(map(repr, codes), 12)}."
                )
                _ask_which(log, name, codes, problem)


def ask_about_recaptures(log: Log, settled: set[str]) -> None:
    """Recaptures of another species or place, or flagged by the programme, are never kept unasked."""
    for name in (name for name in log.others if name not in settled and log.variety(name) <= _FEW_VALUES):
        is_flag = log.shape(name) == "yes_no" and speaks_of(f"{INCLUDED}|{EXCLUDED}", name)
        codes = [code for code in log.tally(name, weights=log.fish) if code or is_flag]
        if is_flag and len(codes) > 1:
            _ask_which(
                log,
                name,
                codes,
                f"Recaptures differ here, by {listed(repr(code or 'NA') for code in codes)}.",
            )
        elif kind_of(log, name) == "species" and key_for("releases", name) not in log.inquiry.questions:
            _ask_which_species(log, name, codes)
        elif len(codes) > 1 and _says_where_caught(log, name):
            _ask_which(log, name, codes, f"They were caught at or by {listed(map(repr, codes), 12)}.")


def _says_where_caught(log: Log, name: str) -> bool:
    is_of_other = speaks_of(f"release|rel|source|mark|tag|tagging|{words.TRAITS}", name) or is_surroundings(
        name
    )
    return log.shape(name) == "codes" and speaks_of(words.CAUGHT_WHERE, name) and not is_of_other


def _ask_which_species(log: Log, name: str, codes: list[str]) -> None:
    # One condition on a column of this name will answer for both logs.
    if len(codes) > 1 and key_for("catch", name) not in log.inquiry.questions:
        _ask_which(log, name, codes, f"This log mixes {listed(map(repr, codes), 12)}.")


def _ask_which(log: Log, name: str, codes: list[str], problem: str) -> bool:
    """True once the user has said to use them all."""
    log.heeded.add(name)
    log.inquiry.ask(
        "which_trials",
        key_for(log.name, name),
        problem,
        log.place(column=name),
        {"all": "Use them all"},
        hint=" Which are to be used?",
        fish=log.fish_in(log.used & ~log.holds(name, codes[0])),
        others=[
            remedy(f"Use those with '{code or 'NA'}'", where=f"{log.name}.{name}={code or 'NA'}")
            for code in codes[:_FEW_VALUES]
        ],
    )
    return key_for(log.name, name) not in log.inquiry.questions


def weigh_by_recaptures(
    log: Log, marked: Floats, recaptured: Floats, settled: set[str], drop: Callable[[Mask, str], None]
) -> None:
    """Ask about several places of release, and about any value that goes with no recaptures.

    `marked` and `recaptured` are by row, and 0 but in the first row of each trial in use.
    """
    in_use = marked > 0
    for name in log.others:
        if name in settled or name in log.heeded or log.variety(name) > _FEW_VALUES + 1:
            continue
        codes = list(log.tally(name, in_use, recaptured + marked * 1e-9))
        if is_one_of(RELEASE_PLACE, name):
            doubted = _weigh_places(log, name, [code for code in codes if code], marked, recaptured)
            drop(log.holds(name, *doubted), _UNSETTLED)
        elif kind_of(log, name) == "origin":
            drop(log.holds(name, *_weigh_origins(log, name, codes, marked, recaptured)), _UNSETTLED)
        elif is_remarks(name) or not is_surroundings(name):
            is_flag = log.shape(name) == "yes_no" and speaks_of("efficiency|trial", name)
            is_of_fish = speaks_of(f"{_OF_THE_FISH}|{words.BOOKKEEPING}|recap\\w*", name)
            # Numbers are codes too, where each is on many rows.
            is_coded = log.shape(name) == "codes" or len(codes) * _FEW_VALUES <= in_use.sum()
            for code in codes[1:] if is_flag or (is_coded and not is_of_fish) else ():
                rows = in_use & log.holds(name, code)
                if expected := missing_recaptures(marked, recaptured, rows):
                    problem = (
                        f"The {number_of(rows.sum(), 'release')} with '{code or 'NA'}' had "
                        f"{recaptured[rows].sum():g} recaptures, where the others suggest {expected:,.0f}."
                    )
                    key, place = key_for(log.name, name, code), log.place(rows, name)
                    log.heeded.add(name)
                    if (
                        log.inquiry.ask("void_trial", key, problem, place, _CHOICES, fish=marked[rows].sum())
                        == "aside"
                    ):
                        drop(rows, f"{name} is '{code or 'NA'}'")
            if log.shape(name) == "codes" and not is_of_fish and name not in log.heeded:
                drop(log.holds(name, *_weigh_pairs(log, name, codes, marked, recaptured)), _UNSETTLED)


def _rates(log: Log, name: str, codes: list[str], marked: Floats, recaptured: Floats) -> tuple[float, str]:
    """The lowest rate of recapture as a share of the highest, and each code with its rate."""
    groups = [log.holds(name, code) for code in codes]
    rates = np.array([recaptured[rows].sum() / marked[rows].sum() for rows in groups])
    each = (
        f"'{code or 'NA'}' ({100 * rate:.3g}% recaptured)" for code, rate in zip(codes, rates, strict=True)
    )
    return rates.min() / rates.max() if rates.any() else 0.0, listed(each, 12)


def _weigh_places(log: Log, name: str, codes: list[str], marked: Floats, recaptured: Floats) -> list[str]:
    """This and the next two give the codes that the first answer to their question would leave out."""
    if len(codes) < 2:
        return []
    ratio, each = _rates(log, name, codes, marked, recaptured)
    if ratio > 1 / _SAME_RATE:
        log.heeded.add(name)
        log.inquiry.decide("which_trials", f"Releases at {each} are all used.", log.place(column=name))
        return []
    return [] if _ask_which(log, name, codes, f"Fish were released at {each}.") else codes[1:]


def _weigh_pairs(log: Log, name: str, codes: list[str], marked: Floats, recaptured: Floats) -> list[str]:
    """Releases of the same days meet the same river. If their rates differ, so do the fish or the place."""
    days = [set(log.days()[(marked > 0) & log.holds(name, code)]) for code in codes]
    if len(codes) < 2 or 2 * len(set.intersection(*days)) < min(map(len, days)) + 2:
        return []
    ratio, each = _rates(log, name, codes, marked, recaptured)
    if ratio > 1 / _SAME_RATE or recaptured.sum() < _MANY_RECAPTURES / 2:
        return []
    return [] if _ask_which(log, name, codes, f"Trials of the same days used {each}.") else codes[1:]


def _weigh_origins(log: Log, name: str, codes: list[str], marked: Floats, recaptured: Floats) -> list[str]:
    """Hatchery fish may not be caught as wild ones are."""
    if not words.blank_is_no("origin", codes):  # 'Marked' in the name does not make it a column of marks.
        codes = [code for code in codes if code]
    if len(codes) < 2:
        return []
    ratio, each = _rates(log, name, codes, marked, recaptured)
    log.heeded.add(name)
    fewest = min(recaptured[log.holds(name, code)].sum() for code in codes)
    if ratio > 1 / (_SAME_FISH_IF_MANY if fewest >= _MANY_RECAPTURES else _SAME_FISH):
        log.inquiry.decide("which_trials", f"Trials with {each} are all used.", log.place(column=name))
        return []
    codes.sort(key=lambda code: not speaks_of(words.HATCHERY, code))
    log.inquiry.ask(
        "which_trials",
        key_for(log.name, name),
        f"Trials used {each}.",
        log.place(column=name),
        {"all": _ALL_ORIGINS},
        hint=" Which are unlike the fish that are counted?",
        fish=marked[log.holds(name, codes[0])].sum(),
        others=[
            remedy(f"Leave out the '{code or 'NA'}' trials", where=f"{log.name}.{name}!={code or 'NA'}")
            for code in codes
        ],
    )
    return codes[:1] if key_for(log.name, name) in log.inquiry.questions else []


def origin_column(log: Log) -> str | None:
    return next((name for name in log.others if kind_of(log, name) == "origin"), None)
