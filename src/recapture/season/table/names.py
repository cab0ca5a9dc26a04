"""The names that the columns of a season table go by, as `key_of` spells them."""

import re

from recapture.tables.content import is_percent, words_of
from recapture.tables.values import key_of

WEEKS = (
    "week",
    "jweek",
    "julianweek",
    "statweek",
    "statisticalweek",
    "wk",
    "weeknumber",
    "weekno",
    "weeks",
    "isoweek",
)
DAYS = ("day", "jday", "julianday", "juliandate", "jdate", "doy", "dayofyear", "yday")
FIRST_DAYS = (
    *("startdate", "weekstart", "weekstarting", "weekbeginning", "weekof", "start", "from", "begin"),
    *("begindate", "firstday", "firstdate", "datestart", "datefrom", "periodstart", "stratumstart"),
)
DATES = (
    "date",
    "dates",
    *FIRST_DAYS[:5],
    "sampledate",
    "trapdate",
)
LAST_DAYS = ("weekending", "weekend", "weekendingdate", "weekenddate", "enddate", "periodending")
# These end a stratum only where another column starts it.
ENDS = (
    *LAST_DAYS,
    "end",
    "to",
    "until",
    "stop",
    "stopdate",
    "lastday",
    "lastdate",
    "dateend",
    "dateto",
    "periodend",
    "stratumend",
)
STRATA = ("stratum", "strata", *WEEKS, *DATES, *DAYS, "time", "period", "month", *LAST_DAYS)
RELEASED = ("released", "numberreleased", "marksreleased", "markedreleased", "fishreleased", "totalreleased")
_FISHED = ("fished", "fishing", "sampled", "trapped", "operated", "operating")
# The units of effort as a length of time, each with how many of them make a day.
_UNITS = {"hours": 24, "hrs": 24, "minutes": 1440, "days": 1, "nights": 1}
_ABBREVIATIONS = {"h": 24, "hr": 24, "min": 1440, "mins": 1440}
_TIME_FISHED = {
    name
    for unit in _UNITS
    for name in (*(unit + verb for verb in _FISHED), *(word + unit for word in (*_FISHED, "trap", "effort")))
}
ALIASES = {
    "season": ("broodyear", "wateryear", "runyear", "migrationyear"),
    "marked": (
        *("n", "n1", "marks", "releases", "tagged", "numbermarked", "totalrelease"),
        *RELEASED,
    ),
    "recaptured": (
        *("m", "m2", "recaps", "recap", "recaptures", "recapture", "recovered", "recoveries"),
        *("numberrecaptured", "marksrecaptured", "totalrecaptured", "totalrecap", "totalrecaps"),
    ),
    "unmarked": ("u", "u2", "untagged", "unmarkedcatch", "unmarkedcaught", "unmarkedfish", "numberunmarked"),
    "effort": (
        *("sampfrac", "samplingfraction", *sorted(_TIME_FISHED)),
        *(share + verb for share in ("", "share", "fraction", "proportion", "percent") for verb in _FISHED),
    ),
    "gear": (),
    "days": (
        "ndays",
        "numberofdays",
        "numdays",
        "stratumdays",
        "daysinstratum",
        "daysinperiod",
        "stratumlength",
        "periodlength",
    ),
    "site": (),
    "unassigned": (),
}
# A catch by one of these names may or may not include the recaptures.
CATCHES = ("catch", "caught", "captured", "captures", "totalcatch", "totalcaught", "count", "n2", "c")
EFFORT_FORMS = ("days_fished", "hours_fished", "days_missed", "hours_missed", "percent_fished")
ROLES = (
    "stratum",
    *ALIASES,
    "end",
    *EFFORT_FORMS,
    "marks_lost",
    "ignore",
    "caught",
    "clipped",
    "unclipped",
    "lag0",
)
NAMES = {*STRATA, *CATCHES, *ALIASES, *(alias for aliases in ALIASES.values() for alias in aliases)}
LAG = re.compile(r"(lag|x|m2|)(\d{1,4})")
ODD_LAG = re.compile(r"lag\D{0,3}\d")
LATE_LAG = re.compile(
    r"(?=.*(\d|later|longer|more))"
    r"(\d|[xm]|plus|or|and|to|than|over|after|later|longer|more|weeks?|days?|strata|lags?|recap(ture)?s?)+"
)
FISH = re.compile(r"wild|hatchery|natural|unmarked|fry|parr|smolt|yearling|age\d")
_CLIP = re.compile(r"(?:(unclipped|u2[._]n)|(?:ad[-_. ]?)?clipped|u2[._]a)(?:[\W_]+(.*))?")


def is_known(name: str) -> bool:
    return key_of(name) in NAMES or key_of(name).startswith("lag") or bool(clip_key(name))


def units_in_a_day(name: str) -> int | None:
    """24 for 'Hours fished', 1 for 'Effort (days)', and None where effort is a share."""
    if is_percent(name) or re.search(r"share|frac|\bprop", name.casefold()):
        return None
    words = words_of(name).split()
    if len(words) > 1 and words[-1] in _ABBREVIATIONS:
        return _ABBREVIATIONS[words[-1]]
    return next((count for unit, count in _UNITS.items() if unit in words or unit in key_of(name)), None)


def clip_key(name: str) -> str | None:
    """'Clipped age0' is `clipped_age0`, and BTSPAS's 'u2.N' is `unclipped`."""
    if not (found := _CLIP.fullmatch(name.casefold())):
        return None
    if re.search("releas|recap", found[2] or ""):  # These fish were clipped for a trial.
        return None
    suffix = re.sub(r"[\W_]+", "", found[2] or "")
    return ("unclipped" if found[1] else "clipped") + (f"_{suffix}" if suffix else "")
