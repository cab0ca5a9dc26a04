"""Which rows of a catch log are the fish that are wanted: species, origin, and marked or not."""

from dataclasses import dataclass

import numpy as np

from recapture.grammar import listed
from recapture.logs import vocabulary as words
from recapture.logs.blanks import blanks_key, seasons_of_rows
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.remarks import ask_about_other_fish
from recapture.logs.rows import Mask, Numbers, combined
from recapture.logs.vocabulary import fish_event, is_one_of
from recapture.notices import Remedy, Setting, remedy
from recapture.season.table.vocabulary import DEAD, SPECIES, speaks_of
from recapture.tables.content import is_surroundings
from recapture.tables.values import key_of

_MOST_OFFERED = 6
_MOST_SPECIES = 500
_FEW_NUMBERS = 8  # so few that they may be codes
_TELLING_SHARE = 0.02  # of the fish
_STAGES = r"fry|parr|smolts?|yearling|subyearling|yoy|alevin|juvenile|fall|spring|winter|summer|male|female"
_ADULTS = r"adults?|kelts?|jacks?|spawners?|precocial|precocious"
_OF_THE_BLANKS = {"count": "all of", "share": "their share of", "aside": "none of"}
_CAMP_NO_RELEASE = ("", "0", "255")


@dataclass(frozen=True)
class Events:
    """The rows of a catch log that are fish marked for a trial, and fish recaptured from one."""

    marked: Mask
    recaptured: Mask


def fish_events(log: Log, releases: Log | None, settled: set[str]) -> Events:
    """Find marks and recaptures by Idaho's codes, or by the batch or tag of a release."""
    marked, recaptured = np.zeros((2, len(log)), dtype=bool)
    for name in log.others:
        if log.variety(name) > 20 or log.shape(name) != "codes" or is_surroundings(name):
            continue
        events = {code: fish_event(code) for code in log.tally(name) if code}
        is_named = speaks_of(f"{words.MARKS}|disposition|event|capture", name)
        found = set(events.values())
        if not ("recaptured" in found or speaks_of("cmr", name)) or not found & {"caught", "marked"}:
            continue
        if events.keys() & words.NOT_MARKED:  # Beside U, M may be a fish that was marked before.
            if releases or not found >= {"marked", "recaptured"} or name in settled:
                continue
            events |= {
                code: "caught" if code in words.NOT_MARKED else None
                for code in events
                if events[code] != "recaptured"
            }
        elif not is_named and not any(code in ("rc", "re rc") or "recap" in code for code in events):
            continue
        for code, event in events.items():
            rows = log.used & log.holds(name, code)
            if event is None and name in settled:
                continue
            event = _event_of(log, name, code, event, rows)
            marked |= rows & (event == "marked")
            recaptured |= rows & (event == "recaptured")
            if event == "aside":
                log.set_aside(rows, f"{name} is '{code}'")
        log.heeded.add(name)
        settled.add(name)
    if releases:
        recaptured |= _released_before(log, releases)
    return Events(marked, recaptured)


def _event_of(log: Log, name: str, code: str, event: str | None, rows: Mask) -> str:
    choices = {
        "caught": "Count them as unmarked catch",
        "marked": "Count them as catch that was then marked and released upstream",
        "recaptured": "Take them as recaptures, not as catch",
        "aside": "Set them aside",
    }
    own = log.imported(rows)
    problem = f"'{code}' is on {log.fish_in(own):,.0f} fish."
    asked = ("fish_code", key_for(log.name, name, code), problem, log.place(own if own.any() else rows, name))
    if event:
        return log.inquiry.assume(*asked, {event: choices[event]} | choices, matters=own.any())
    return log.inquiry.ask(*asked, choices, fish=log.fish_in(own), hint=" What does it mean?")


def _released_before(log: Log, releases: Log) -> Mask:
    """Rows with the batch or the tag of an earlier release."""
    found = np.zeros(len(log), dtype=bool)
    for role in {"batch", "tag"} & log.roles.keys() & releases.roles.keys():
        name = log.roles[role]
        earliest_last = np.argsort(releases.days())[::-1]
        theirs = releases.codes(releases.roles[role])[earliest_last]
        released = dict(zip(theirs, releases.days()[earliest_last], strict=True))
        codes = log.codes(name)
        never = np.datetime64("NaT", "D")
        days = np.array([released.get(code, never) if code else never for code in codes.categories])
        # On its day of release, a row with the code may be the fish as it was marked.
        rows = log.used & (log.days() > days[codes.codes])
        log.heeded.add(name)
        if (own := log.imported(rows)).any():
            statement = (
                f"{log.fish_in(own):,.0f} fish have the {role} of an earlier release: they are not catch."
            )
            log.inquiry.decide("fish_code", statement, log.place(own, name))
        found |= rows
    return found


def kind_of(log: Log, name: str) -> str | None:
    """'species', 'origin' or 'marks', if the column's name or values say so."""
    if is_surroundings(name) or log.variety(name) > _MOST_SPECIES:
        return None
    shape = log.shape(name)
    if speaks_of(SPECIES, name):
        return "species"
    if shape not in ("codes", "text", "yes_no") and (shape != "whole" or not speaks_of("code|id|type", name)):
        return None
    if speaks_of(words.ORIGIN, name):
        return "origin"
    if speaks_of(words.MARKS, name):
        return "marks"
    values = [code for code in log.codes(name).categories if code]
    if 3 * sum(speaks_of(words.FISH_NAMES, code) for code in values) >= len(values) > 0:
        return "species"
    is_origin = {"h", "w"} <= set(values) or any(
        is_one_of(words.HATCHERY, code) and len(code) > 1 for code in values
    )
    return "origin" if is_origin else None


def ask_which_fish(log: Log, rows: Mask, visit: Numbers, settled: set[str]) -> None:
    """Fish of several kinds are added up only where a condition, a grouping or an answer says so."""
    seen = [name for name in settled if log.variety(name) <= _MOST_SPECIES]
    kinds = {name: kind_of(log, name) for name in log.others if name not in settled}
    if key_of(log.roles.get("count", "")) == "unmarked":  # Marks beside it are counted apart.
        kinds = {name: kind for name, kind in kinds.items() if kind != "marks"}
    batch = log.roles.get("batch")
    if batch and batch not in settled and log.tally(batch, rows).keys() - set(_CAMP_NO_RELEASE):
        kinds[batch] = "marks"
    if (mark := log.roles.get("mark")) and mark not in settled:  # Other marks may be among the rest.
        kinds[mark] = "marks"
    for name in kinds:
        if speaks_of("tagged", name) and log.shape(name) == "yes_no" and "tag" not in log.roles:
            kinds[name] = "marks"
    likely, among = rows, ""  # the fish that will be counted, as far as is known
    for name, kind in sorted(kinds.items(), key=lambda item: item[1] != "species"):
        if not kind and not _may_be_a_kind(log, name, rows, visit):
            _ask_about_adults(log, name, rows)
            if name not in log.heeded:
                ask_about_other_fish(log, name, rows)
            continue
        tally = {code: fish for code, fish in log.tally(name, rows, log.fish).items() if fish}
        has_blank = "" in tally
        if not (words.blank_is_no(name, tally) or (kind is None and len(tally) == 2)):
            tally.pop("", None)
        if len(tally) < 2 or any(_are_twins(log, name, other, rows) for other in seen):
            continue
        seen.append(name)
        if kind == "species":  # In a poor year, the fish that the trap is there for is not the commonest.
            tally = dict(sorted(tally.items(), key=lambda item: not speaks_of(words.SALMONIDS, item[0])))
        blanks = _blanks_in(log, name, likely, among) if has_blank and "" not in tally else None
        _ask(log, name, tally, kind, blanks)
        if kind == "species" and key_for(log.name, name) in log.inquiry.questions:
            first = next(iter(tally))
            likely, among = rows & log.holds(name, first), f" among '{first}'"


def _blanks_in(log: Log, name: str, rows: Mask, among: str) -> str:
    """A sentence on the seasons in which this column is often blank, if there are any."""
    seasons = seasons_of_rows(log, log.holds(name, ""), rows)
    return f" It is blank or not known{among} for {seasons}." if seasons else ""


def _ask(log: Log, name: str, tally: dict[str, float], kind: str | None, blanks: str | None) -> None:
    """`blanks` is None if every fish has a code. Otherwise an answer settles those with none too."""
    codes = [code or "NA" for code in tally]
    others: list[Remedy] = []
    for code, fish in list(zip(codes, tally.values(), strict=True))[:_MOST_OFFERED]:
        action, test = f"Count '{code}': {fish:,.0f} fish", Setting("where", f"{name}={code}")
        if blanks is None or others:
            others.append(Remedy(action, (test,)))
            continue
        # A fish of unknown origin is most often one that had no clip.
        is_unclipped = kind == "origin" and not is_one_of(words.HATCHERY, code)
        for word in ("count", "share", "aside") if is_unclipped else ("share", "aside"):
            answer = Setting("answer", f"{blanks_key(name)}={word}")
            others.append(Remedy(f"{action}, and {_OF_THE_BLANKS[word]} those not recorded", (test, answer)))
    if kind == "origin":
        others.append(remedy("Count each as a group", group_by=name))
    log.inquiry.ask(
        "which_fish",
        key_for(log.name, name),
        f"This log mixes {listed(map(repr, codes), 12)}.{blanks or ''}",
        log.place(column=name),
        {"all": "Count them all together"},
        fish=sum(list(tally.values())[1:]),
        others=others,
        hint=" Which are to be counted?",
    )


def _may_be_a_kind(log: Log, name: str, rows: Mask, visit: Numbers) -> bool:
    """Whether a column of unknown codes tells one fish from another of the same visit."""
    if name in log.heeded or log.variety(name) > _MOST_SPECIES:
        return False
    # So few different values cannot be each fish's own id.
    is_code = speaks_of("(fish|catch|group) (id|key)", name) and log.variety(name) <= min(
        _FEW_NUMBERS, len(log) / 10
    )
    if (is_harmless(name) and not is_code) or is_one_of(words.WHICH_CHECK, name):
        return False
    shape = log.shape(name)
    is_coded = shape in ("whole", "hours") and log.variety(name) <= _FEW_NUMBERS and not _is_tally(log, name)
    if not (is_coded or shape in ("codes", "yes_no")):
        return False
    values = [code for code in log.codes(name).categories if code]
    if 2 * sum(speaks_of(f"{_STAGES}|{words.TIMES_OF_DAY}", code) for code in values) > len(values):
        return False
    return not is_of_visit(log, name, rows, visit) or _comes_in_spells(log, name, rows, visit)


def _comes_in_spells(log: Log, name: str, rows: Mask, visit: Numbers) -> bool:
    """With one row to a visit, codes that each have their part of the season may be one run after another."""
    if log.shape(name) != "codes" or np.bincount(visit[rows]).max(initial=0) > 1:
        return False
    if not log.options.visits_from_catch and not speaks_of(rf"{words.STATUS}|checked|sign\w*", name):
        codes = log.codes(name).codes[rows][np.argsort(log.days()[rows], kind="stable")]
        return bool(np.count_nonzero(np.diff(codes)) < 2 * len(set(codes)))
    return False


def _is_tally(log: Log, name: str) -> bool:
    return key_for(log.name, name) in {*log.inquiry.questions, *log.inquiry.answers} and name in log.heeded


def is_harmless(name: str) -> bool:
    """Whether a name speaks of something that does not decide whether a fish is counted."""
    if is_surroundings(name) or speaks_of(rf"{words.TRAITS}|{DEAD}|plus|tag|tagged|pit|released", name):
        return True
    return speaks_of(words.BOOKKEEPING, name) and not speaks_of("type|status|kind|category", name)


def is_of_visit(log: Log, name: str, rows: Mask, visit: Numbers) -> bool:
    """Whether all the rows of a visit agree in this column."""
    codes, visits = log.codes(name).codes[rows], visit[rows]
    one = np.zeros(visit.max(initial=0) + 1, dtype=codes.dtype)
    one[visits] = codes
    return bool((codes == one[visits]).all())


def _are_twins(log: Log, name: str, other: str, rows: Mask) -> bool:
    """Whether two columns say the same, as a species' code and its name do."""
    own, theirs = log.codes(name).codes[rows], log.codes(other).codes[rows]
    return bool(combined(own, theirs).max() == combined(own).max() == combined(theirs).max())


def _ask_about_adults(log: Log, name: str, rows: Mask) -> None:
    if is_surroundings(name) or log.variety(name) > _MOST_SPECIES or log.shape(name) != "codes":
        return
    if not (adults := [code for code in log.codes(name).categories if speaks_of(_ADULTS, code)]):
        return
    grown = rows & log.holds(name, *adults)
    if 0 < (fish := log.fish_in(grown)) < log.fish_in(rows):
        choices = {"count": "Count them", "aside": "Set them aside"}
        problem = f"{fish:,.0f} of the fish are {listed(map(repr, adults))}."
        asked = ("which_fish", key_for(log.name, name, "adults"), problem, log.place(grown, name), choices)
        is_telling = fish >= _TELLING_SHARE * log.fish_in(rows)
        if (log.inquiry.ask(*asked, fish=fish) if is_telling else log.inquiry.assume(*asked)) == "aside":
            log.set_aside(grown, "not a juvenile")
        log.heeded.add(name)
