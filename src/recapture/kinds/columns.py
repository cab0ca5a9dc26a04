"""What the columns of individual records are called, and how to know them by their cells."""

import re

from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of

_NUMBERED = ("", "id", "no", "num", "number", "code")


def _numbered(*words: str) -> tuple[str, ...]:
    return tuple(word + ending for word in words for ending in _NUMBERED)


# Each role's names, the likeliest first.
ALIASES = {
    "history": ("ch", "caphist", "capturehistory", "encounterhistory", "eh", "hist", "caphistory"),
    "count": (
        *("freq", "frequency", "number", "n", "quantity", "qty", "tally", "fishcount", "counts"),
        *(word + what for word in ("numberof", "noof", "number", "num", "n") for what in ("fish", "animals")),
    ),
    "tag": (
        *_numbered("tag", "pittag", "pit", "floytag", "floy"),
        *_numbered("disctag", "disktag", "carcass", "eartag", "band", "ring"),
        *("tag1", "fishid", "animalid", "individualid", "individual", "id", "animal", "fish"),
    ),
    "second_tag": ("tag2", "tagid2", "secondarytag", "tagb"),
    "visit": (
        *_numbered("visit", "occasion", "event", "sample", "session", "trip", "survey", "period", "pass"),
        *_numbered("surveyweek", "surveyperiod", "sampleweek", "samplingperiod", "statweek"),
        *("occ", "run", "night", "day", "week", "time", "t"),
    ),
    "date": (
        *("capturedate", "sampledate", "surveydate", "visitdate", "eventdate", "datecaught", "datetime"),
        *("catchdate", "detectiondate", "obsdate", "eventdatetime", "eventdatetimevalue"),
        *("mindet", "firstdetection", "timestamp"),
    ),
    "pass": (*_numbered("pass", "removal", "run", "sweep", "haul"), "efpass"),
    "recaptured": (
        *("recap", "recapture", "recaps", "recaptures", "numberrecaptured", "isrecap"),
        *("markedrecaptures", "hasmark", "markpresent"),
    ),
    "lost": (
"died", "dead", "mort", "mortality", "removed", "killed", "harvested", "lossoncapture",
 "barged", "transported", "transport", "trucked", "chopped", "chop", "censored",
),
    "fate": ("disposition", "finaldisposition", "disp", "status"),
    "caught": ("catch", "captured", "captures", "totalcatch", "totalcaught", "numbercaught", "ct"),
    "returned": ("marksreturned", "markedreturned", "retmarks", "numberreturned"),
    "newly_marked": ("newmarks", "newlytagged", "newtags"),
    "marked_before": ("marksatlarge", "markedatlarge", "atlarge", "previouslymarked"),
    "effort": ("seconds", "minutes", "hours", "shocktime", "shockseconds", "netnights", "trapnights", "eff"),
    "site": (
        *("eventsitecodevalue", "eventsitecode", "eventsite", "sitecode", "node", "antenna", "receiver"),
        *("station", "detectionsite", "dam", "releasesite", "location", "sitename", "obssite"),
    ),
    "length": (
        *("forklength", "totallength", "len", "fl", "tl", "sl", "standardlength", "size"),
        *(name + unit for name in ("length", "forklength", "totallength", "len", "fl", "tl")
          for unit in ("mm", "cm", "in")),
    ),
    "sex": ("gender",),
}  # fmt: skip
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
SEEN_WORDS = {"1": 1, "x": 1, "y": 1, "yes": 1, "true": 1, "2": 2, "0": 0, "n": 0, "no": 0, "false": 0}

_NAMES = {*map(key_of, ALIASES), *(alias for aliases in ALIASES.values() for alias in aliases), *ORDINALS}
_HISTORY = re.compile(r"[012.X]{2,}")
_IN_SERIES = re.compile(r"(\D*)\d+")
_PASS = re.compile(r"(pass|run|removal|sweep|haul|catch|p|c|r|n|)(\d{1,2})(?:st|nd|rd|th)?(pass|run|catch|)")
_NOT_VISITS = re.compile(
    r"age|sex|male|female|adult|mature|clip|lag|effort|tag|group|hatchery|wild|(section|reach|site|stream|lake|year|species)$"
)


def is_known(name: str) -> bool:
    return key_of(name) in _NAMES or pass_number(name) is not None


def find(sheet: Sheet, role: str) -> str | None:
    """The column that is mapped to a role, or else the one with the likeliest name."""
    if any(key_of(ours) == key_of(role) for ours, _ in sheet.options.column):
        return sheet.find(role)
    taken = {key_of(yours) for _, yours in sheet.options.column}
    for name in (role, *ALIASES[role]):
        if key_of(name) not in taken and sheet.matches(name):
            found = sheet.find(role, name)
            if not (role == "visit" and found and _is_finer_than_visits(sheet, found)):
                return found
    return None


def is_mapped(sheet: Sheet, name: str) -> bool:
    return any(key_of(yours) == key_of(name) for _, yours in sheet.options.column)


def _is_finer_than_visits(sheet: Sheet, name: str) -> bool:
    """Beside a date, a time of day or a number for each sample names no visit."""
    if not (dated := find(sheet, "date")):
        return False
    texts, days = distinct(sheet, name), len(distinct(sheet, dated))
    return days > 1 and (any(":" in text for text in texts) or len(texts) > max(20, 4 * days))


def distinct(sheet: Sheet, name: str) -> set[str]:
    """What a column holds, without its blanks."""
    return {text for text in set(sheet.text(name)) if text is not None}


def repeats(sheet: Sheet, tag: str) -> bool:
    tags = [text for text in sheet.text(tag) if text is not None]
    return len(set(tags)) < len(tags)


def history_column(sheet: Sheet) -> str | None:
    """The column of strings such as 0110, by its name or else by its cells."""
    if named := find(sheet, "history"):
        return named
    for name in sheet.columns:
        if key_of(name) not in _NAMES and len(texts := distinct(sheet, name)) > 1:
            one_length = len(set(map(len, texts))) == 1
            if one_length and all(re.fullmatch("[01]{2,}", text) for text in texts):
                return name
    return None


def is_history(text: str) -> bool:
    return bool(_HISTORY.fullmatch(text))


def visit_columns(sheet: Sheet) -> list[str]:
    """The columns that say, of each animal, whether it was seen on one visit or at one site.

    A numbered series (y1, y2, ...) is known by its names, so that a mistyped cell is reported and a
    covariate of 0s and 1s is left out.
    """
    catches = {text for name in pass_columns(sheet) for text in distinct(sheet, name)}
    if sum(sighting(text) is None for text in catches) > 1 or sheet.matches("pass"):
        return []
    names = [name for name in sheet.columns if not _NOT_VISITS.match(key_of(name))]
    names = [name for name in names if key_of(name) not in _NAMES or key_of(name) in ORDINALS]
    coded = [name for name in names if _holds_sightings(sheet, name)]
    series: dict[str, list[str]] = {}
    for name in names:
        if found := _IN_SERIES.fullmatch(key_of(name)):
            series.setdefault(found[1], []).append(name)
    longest = max(series.values(), key=len, default=[])
    numbered = [name for name in longest if name in coded]
    if len(longest) > 1 and len(numbered) >= max(len(longest) - 1, 0.75 * len(coded) - 1, 2):
        return longest
    coded = [name for name in coded if distinct(sheet, name)]
    return coded if len(coded) > 1 else []


def _holds_sightings(sheet: Sheet, name: str) -> bool:
    return all(sighting(text) is not None for text in distinct(sheet, name))


def sighting(text: str) -> int | None:
    """0 for not seen, 1 for seen, 2 for seen and not released, and None for anything else."""
    return SEEN_WORDS.get(re.sub(r"[.,]0+$", "", text.casefold()))


def pass_number(name: str) -> int | None:
    """2 for 'second', 'Pass 2', 'p2' or '2nd pass'."""
    key = key_of(name)
    if (word := key.removesuffix("pass").removesuffix("run")) in ORDINALS:
        return 1 + ORDINALS.index(word)
    found = _PASS.fullmatch(key)
    return int(found[2]) if found else None


def pass_columns(sheet: Sheet) -> list[str]:
    """The catches of a table that has a column for each pass, in order."""
    series: dict[str, dict[int, str]] = {}
    for name in sheet.columns:
        if number := pass_number(name):
            stem = re.sub(rf"\d+(st|nd|rd|th)?|{'|'.join(ORDINALS)}", "", key_of(name))
            series.setdefault(stem, {})[number] = name
    whole = [found for found in series.values() if sorted(found) == list(range(1, len(found) + 1))]
    longest = max(whole, key=len, default={})
    return [longest[number] for number in sorted(longest)] if len(longest) > 1 else []


def sample_columns(sheet: Sheet) -> dict[str, str]:
    """The columns of a table of counts by visit, by role. FSA's n, m, R and M differ only in case."""
    if {"n", "m"} <= set(sheet.columns) and (marks := {"R", "M"} & set(sheet.columns)):
        return {
            "caught": "n",
            "recaptured": "m",
            **({"returned": "R"} if "R" in marks else {"marked_before": "M"}),
        }
    roles = ("caught", "recaptured", "marked_before", "returned", "newly_marked")
    return {role: name for role in roles if (name := find(sheet, role))}
