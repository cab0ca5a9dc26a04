"""The number of fish in each row."""

from itertools import compress

import numpy as np
import pandas as pd

from recapture.arrays import Floats
from recapture.grammar import listed
from recapture.logs import vocabulary as words
from recapture.logs.amounts import numbers_in, one_for_each_trap, unit_in
from recapture.logs.columns import could_be_counts, sums_of, uses_of
from recapture.logs.conditions import holds_counts
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.rows import combined
from recapture.logs.subsamples import ask_about_bulk, ask_to_scale, is_subsample
from recapture.notices import Setting, remedy
from recapture.season.table.vocabulary import DEAD, FISHING, speaks_of
from recapture.tables.content import is_percent, is_surroundings
from recapture.tables.values import key_of, number_readings

_TELLING_SHARE = 0.01  # of the fish
_IN_STEP = 0.5  # correlation
_MOST_TALLIES = 5_000  # different numbers
_NINES = (999, 9_999, 99_999, 999_999)
_TAKE_OFF = "They are among them, and are not to count: take them off"
_NOT_RECAPTURES = (
    r"id|site|location|code|rate|percent|pct|efficiency|length|fl|mm"
    r"|days|hours|hrs|time|date|week|year|period"
)
_STAGES = r"fry|parr|smolts?|yearlings?|subyearlings?|yoy|age"
_SAME_FISH = rf"live|{DEAD}|measured|unmeasured|plus|counted|{words.TIMES_OF_DAY}"
_ALWAYS_ASKED = rf"{DEAD}|plus|unmeasured|not measured"  # as further fish, whichever column is the count
_FEW_FALLS = 0.05  # of the rows
_DAYS_TO_RETURN = 3
_NOT_TALLIES = rf"{words.BOOKKEEPING}|length|fl|mm|weight|wt|code|tag|vial|sample|stage|weekly|monthly"
_TALLIES = (
    r"count|number|num|n|tally|estimated?|est|plus|extra|additional|unmeasured|fry|parr|smolts?|yearlings?"
    rf"|fish|unclipped|{words.FISH_NAMES}|{DEAD}|{words.ORIGIN}"
)


def possible_counts(log: Log) -> list[str]:
    return [
        name
        for name in log.others
        if could_be_counts(log.shape(name))
        and not is_surroundings(name)
        and not is_percent(name)
        and (_is_catch(name) or not speaks_of(f"{words.BOOKKEEPING}|length|fl|mm|weight|wt", name))
        and any(number_readings(code) for code in log.codes(name).categories)
    ]


def _is_catch(name: str) -> bool:
    """'Day catch' is of fish, though 'Day' and 'Catch id' are not."""
    is_label = speaks_of("id|key|code|date|time|year|week|no|length|fl|mm|weight|wt", name)
    return speaks_of("catch|caught|not measured", name) and not is_label


def fish_of(log: Log, role: str = "count") -> Floats:
    """Fish in each row, NaN where blank. A row with a tag and no count is one fish."""
    if role not in log.roles and role not in log.named and "tag" not in log.roles:
        names = possible_counts(log)
        if log.name == "catch":
            names = [name for name in names if not speaks_of(words.MARKS, name) and not unit_in(name)]
            if len(main := [name for name in names if not speaks_of(_ALWAYS_ASKED, name)]) == 1:
                names = main
        others = uses_of(log.name, role, names)
        others += sums_of(log.name, role, [n for n in names if role == "count" or not speaks_of(DEAD, n)])
        if not any(speaks_of("count|catch|caught", name) for name in names):
            others.append(remedy("Count each row as one fish", column=f"{log.name}.{role}=none"))
        problem = f"No column is known to give the number of fish{' released' if role == 'marked' else ''}."
        log.inquiry.ask("missing_column", key_for(log.name, role), problem, log.place(), {}, others=others)
        if names:
            # Go on as if the first were named and the rest ruled out, to find the other questions.
            log.roles[role] = log.named[role] = names[0]
            log.roles |= {f"offered {name}": name for name in names[1:]}
    return log.counts(log.require(role)) if role in log.roles else np.ones(len(log))


def caught_in(log: Log) -> Floats:
    """Each row's fish. A plus count is either a tick on such a row, or a number of further fish."""
    counts = fish_of(log)
    name = log.roles.get("plus_count")
    if not name or not holds_counts(log, name):
        return counts
    plus, known = np.nan_to_num(log.counts(name)), np.nan_to_num(counts)
    if "count" not in log.roles:  # Each row is one fish, except one that is only there for its plus count.
        has_length = ~log.holds(log.roles["length"], "") if "length" in log.roles else False
        known[(plus > 0) & np.logical_not(has_length)] = 0
    if (plus <= known).all() and "plus_count" not in log.named:
        log.inquiry.ask(
            "further_fish",
            "plus_count",
            f"These fish may or may not be among those in '{log.roles.get('count')}'.",
            log.place(column=name),
            {},
            fish=plus.sum(),
            others=[
                remedy("They are among them", column="catch.plus_count=none"),
                remedy("They are further fish", column=f"catch.plus_count={name}"),
            ],
        )
    log.plus_share = plus / np.maximum(known + plus, 1)
    return np.where(plus > 0, known + plus, counts)


def ask_about_odd_counts(log: Log) -> None:
    """A run of nines may stand for a count that is missing."""
    assert log.fish is not None
    if not (name := log.roles.get("count")):
        return
    nines = log.used & np.isin(log.fish, _NINES)
    if nines.any() and log.fish[nines].min() > 5 * np.nanmax(log.fish, initial=0, where=log.used & ~nines):
        problem = f"{log.fish[nines][0]:.0f} is far above every other count."
        choices = {"unknown": "Take it as not known", "fish": "Count it"}
        key, place = key_for(log.name, name, "nines"), log.place(nines, name)
        if log.inquiry.ask("odd_count", key, problem, place, choices, fish=log.fish_in(nines)) == "unknown":
            log.fish = np.where(nines, np.nan, log.fish)
            log.unreadable |= nines


def weigh_other_counts(log: Log, visits: Log | None, releases: Log | None) -> None:
    """Ask about numbers that could add to each row's fish, be taken from them, or scale them."""
    assert log.fish is not None
    is_unmarked = key_of(log.roles.get("count", "")) == "unmarked"
    count = log.roles.get("count", "")
    of_other_traps = [name for names in one_for_each_trap(log.columns) if count in names for name in names]
    _ask_about_parts(log)
    if "count" not in log.named:
        ask_about_bulk(log)
    for name in log.others:
        if "plus_count" in log.named and speaks_of("plus|unmeasured", name):
            continue
        shape = log.shape(name)
        if is_subsample(log, name):
            ask_to_scale(log, name)
        elif visits and unit_in(name) and speaks_of(f"{FISHING}|counted|soak", name):
            if not visits.column(name) and not is_surroundings(name) and log.tally(name).keys() - {""}:
                _ask_about_time(log, name, visits)
        elif shape in ("whole", "hours") and not is_surroundings(name):
            is_tally = name in of_other_traps or speaks_of("by (weight|volume)", name)
            if (
                (speaks_of(_NOT_TALLIES, name) and not is_tally and not _is_catch(name))
                or log.variety(name) > _MOST_TALLIES
                or not holds_counts(log, name)
            ):
                continue
            if speaks_of(words.MARKS, name) or _follows_releases(log, name, releases):
                if not is_unmarked:
                    _ask_to_add(log, name, {"ignore": "Leave the column out", "subtract": _TAKE_OFF})
            elif is_tally or _may_be_further_fish(log, name):
                choices = {"ignore": "Leave the column out", "add": "Add them, as further fish"}
                if speaks_of(words.ORIGIN, name):
                    choices["subtract"] = _TAKE_OFF
                _ask_to_add(log, name, choices)


def _follows_releases(log: Log, name: str, releases: Log | None) -> bool:
    """Whether a column has part of each row's fish, nearly all just after releases, as recaptures are."""
    assert log.fish is not None
    numbers = np.nan_to_num(numbers_in(log, name))
    if releases is None or (numbers > log.fish).any():
        return False
    is_soon = np.isin(log.days(), releases.days()[:, None] + np.arange(_DAYS_TO_RETURN + 1))
    return bool(numbers[is_soon].sum() >= 0.9 * numbers.sum() and is_soon.mean() < 0.75)


def _ask_about_time(log: Log, name: str, visits: Log) -> None:
    """A time in the catch log is that of a timed count, or belongs in the log of visits."""
    assert log.fish is not None
    key, place = key_for(log.name, name), log.place(column=name)
    minutes = numbers_in(log, name)
    if unit_in(name) == "minutes" and np.nanmax(minutes, initial=0) <= 60:
        choices = {
            "ignore": "The counts are already whole catches",
            "hour": "Take it as the minutes counted in each hour, by which the counts are expanded",
        }
        if (
            log.inquiry.ask("subsample", key, "Only part of the catch may have been counted.", place, choices)
            == "hour"
        ):
            log.fish = log.fish * 60 / np.where(minutes > 0, minutes, 60)
            log.heeded.add(name)
    elif not visits.roles.keys() & {"hours", "set_date", "set_time"}:
        problem = "This may say how long the trap fished, which is read only from the log of visits."
        hint = " Move it there, or use " + Setting("visits_from_catch") + " in place of that log."
        log.inquiry.ask("effort_column", key, problem, place, {"ignore": "Ignore the column"}, hint=hint)


def _may_be_further_fish(log: Log, name: str) -> bool:
    """By its name, or because it rises and falls with the catch."""
    assert log.fish is not None
    if key_for(log.name, name) in log.inquiry.answers or speaks_of(_ALWAYS_ASKED, name):
        return True
    for parts in (_STAGES, words.TIMES_OF_DAY):
        if speaks_of(parts, name) and speaks_of(parts, log.roles.get("count", "")):
            return True
    if "count" in log.named or speaks_of("released|measured|per|cpue|passage|abundance|population", name):
        return False
    if speaks_of("total", name):
        return _may_be_whole_catch(log, name)
    if speaks_of(_TALLIES, name):
        return True
    if _is_catch(name):
        return not _is_days_sum(log, name)
    both = pd.DataFrame({"fish": log.fish, "other": log.numbers(name)})
    log.heeded.discard(name)
    return bool(both.corr(min_periods=20).to_numpy()[0, 1] > _IN_STEP)


def _is_days_sum(log: Log, name: str) -> bool:
    """Whether a column repeats, on each row, the fish of its day, its visit or the season so far."""
    numbers = pd.Series(numbers_in(log, name))
    given = numbers.notna() & log.used
    fish = pd.Series(log.fish).where(log.used)
    places = [log.codes(log.roles[role]).codes for role in ("site", "trap", "visit") if role in log.roles]
    sums = (fish.groupby(combined(log.days(), *keys)).transform("sum") for keys in ([], places))
    is_running = np.mean(np.diff(numbers[given]) < 0) < _FEW_FALLS and numbers.max() >= fish.sum() / 20
    return any((numbers == each)[given].mean() > 0.5 for each in sums) or bool(
        is_running and numbers.max() > 3 * fish.max()
    )


def _may_be_whole_catch(log: Log, name: str) -> bool:
    """A total above the count, and not made up by other columns, shows that the count is of a sample."""
    assert log.fish is not None
    if key_of(log.roles.get("count", "")) == "unmarked" or _is_days_sum(log, name):
        return False
    beyond = np.nan_to_num(numbers_in(log, name) - log.fish)[log.used]
    others = [other for other in possible_counts(log) if other != name]
    is_larger = beyond.sum() >= _TELLING_SHARE * log.fish_in(log.used) and np.mean(beyond < 0) < _FEW_FALLS
    return bool(is_larger and not _parts_of(log, beyond, others))


def _parts_of(log: Log, total: Floats, names: list[str]) -> list[str]:
    """Those of these columns that add up to the total of nearly every row in use."""
    if not names or len(total) <= len(names):
        return []
    columns = np.nan_to_num(np.transpose([numbers_in(log, name)[log.used] for name in names]))
    is_part = np.linalg.lstsq(columns, total, rcond=None)[0] > 0.5
    agree = (columns[:, is_part].sum(axis=1) == total)[total > 0]
    return list(compress(names, is_part)) if len(agree) and agree.mean() >= 0.9 else []


def _ask_about_parts(log: Log) -> None:
    """A count that sums other columns may be of several species, or of new fish and recaptures."""
    assert log.fish is not None
    names = [name for name in possible_counts(log) if holds_counts(log, name)]
    of_fish = [name for name in names if not speaks_of(words.MARKS, name)]  # Marks have their own question.
    is_answered = any(key_for(log.name, name) in log.inquiry.answers for name in of_fish)
    if "count" not in log.roles or "count" in log.named or is_answered or len(names) < 2:
        return
    parts = _parts_of(log, np.nan_to_num(log.fish[log.used]), names)
    if len(parts) < 2:
        return
    parts = [name for name in parts if name in of_fish]
    if len(parts) > 1 and not all(speaks_of(_SAME_FISH, name) for name in parts):
        count = log.roles["count"]
        log.inquiry.ask(
            "which_fish",
            key_for(log.name, count),
            f"This is the sum of {listed(map(repr, parts), 12)}.",
            log.place(column=count),
            {"all": "Count them all together"},
            others=[remedy(f"Count '{name}'", column=f"catch.count={name}") for name in parts]
            + sums_of(log.name, "count", parts)[:-1],
            hint=" Which are to be counted?",
        )
    log.roles |= {f"part {name}": name for name in parts}


def _ask_to_add(log: Log, name: str, choices: dict[str, str]) -> None:
    assert log.fish is not None
    numbers = np.nan_to_num(log.counts(name))
    key = key_for(log.name, name)
    if numbers[log.used].sum() < _TELLING_SHARE * log.fish_in(log.used) and key not in log.inquiry.answers:
        log.heeded.discard(name)
        return
    if (numbers > np.nan_to_num(log.fish)).any():
        choices = {word: action for word, action in choices.items() if word != "subtract"}
    if len(choices) == 1:
        log.heeded.discard(name)
        return
    if "add" in choices and not ((numbers > 0) & (numbers < log.fish)).any():
        choices["instead"] = "Take them as the whole catch, in its place"
    ask_if_among(log, name, log.roles.get("count", "the rows"), choices)


def ask_if_among(log: Log, name: str, among: str, choices: dict[str, str]) -> None:
    """Whether a column's fish are added to each row's, taken from them, or stand in their place."""
    assert log.fish is not None
    numbers = np.nan_to_num(log.counts(name))
    problem = f"These fish may or may not be among those in '{among}'."
    key, place = key_for(log.name, name), log.place(column=name)
    choice = log.inquiry.ask("further_fish", key, problem, place, choices, fish=numbers[log.used].sum())
    if choice != "ignore":
        counted = np.nan_to_num(log.fish)
        fish = {"add": counted + numbers, "subtract": counted - numbers, "instead": numbers}[choice]
        log.fish = np.where(numbers > 0, fish, log.fish)


def with_further_recaptures(log: Log, counts: Floats, name: str) -> Floats:
    """Recaptures may run on in other columns: those of a second day, or of a second trap."""
    names = possible_recaptures(log)
    parts = _parts_of(log, np.nan_to_num(counts[log.used]), names)
    # Columns that add up to the recaptures, as those of each day do, are among them.
    for other in (other for other in names if len(parts) < 2 or other not in parts):
        numbers = np.nan_to_num(log.counts(other))
        choices = {"ignore": "Leave the column out", "add": "Add them, as further recaptures"}
        problem = f"These may be recaptures that are not among those in '{name}'."
        key, place = key_for(log.name, other), log.place(column=other)
        if (
            log.inquiry.ask("further_fish", key, problem, place, choices, fish=numbers[log.used].sum())
            == "add"
        ):
            counts = np.where(numbers > 0, np.nan_to_num(counts) + numbers, counts)
    return counts


def possible_recaptures(log: Log) -> list[str]:
    """Columns of counts that speak of recaptures, of a numbered day or trap, or of recaptures that died."""
    topics = r"recaps?\d*|recaptures?|recaptured|recovered|(day|night|trap|rst|d|r) ?\d+"
    if log.name == "recaptures":
        topics += f"|{DEAD}"
    return [
        name
        for name in log.others
        if speaks_of(topics, name)
        and not speaks_of(_NOT_RECAPTURES, name)
        and not is_percent(name)
        and not is_surroundings(name)
        and all(code.isdecimal() for code in log.tally(name) if code)
        and log.tally(name).keys() - {"", "0"}
    ]
