"""The usual names of each log's columns. Other columns are judged by what they hold."""

_DATE = r"(sample|sampling|visit|trap|check|catch|capture|event|survey|collection)?date(time)?|visittime"
_END_DATE = r"(trap|sample)?(end|stop|pull|lift)date(time)?|date(checked|pulled|sampled)"
_RELEASE_DATE = r"(release|released|rel)(date|time)\w*|date(of)?released?"
_RECAPTURE_DATE = r"(recap|recapture|recaptured|recovery)(date|time)\w*|date(of)?recaptured?"
_SOME = r"(total|number|num|no|n|fish|marks|marked)?"
_RECAPTURED = rf"{_SOME}(recaptured|recaptures|recaps?|recovered|recoveries)|m2"
_COUNT = (
    r"count|n|number|catch|caught|quantity|qty|fish|total|tally|(number|num|no|n)(of)?fish"
    r"|(number|num|no|total|fish|daily)(caught|captured|count|catch)|(number|num|no|n)(of)?fish(caught|captured)"
)
_TAG = r"(pit)?tag(code|id|number|no)?|pit(code|id)?"
_BATCH = r"(batch|trial)(id|code|number|no)?|release(id|code|group|number|no)"
_MARK = r"mark(id|code|number|no)?|(mark|dye)?colou?r"
_LENGTH = r"(fork|total)?length(mm)?|fl(mm)?"
_NAMED = r"(name|id|code|no|number)?"
_PLACES = {
    "site": (rf"(trap)?(site|station){_NAMED}|(stream|river|creek|location|tributary){_NAMED}",),
    "trap": (rf"subsite{_NAMED}", rf"(trap|rst){_NAMED}|cone(name|id)", r"(trap)?(position|location)"),
}
_VISIT = (r"(trap)?visit(id|key|no|number)",)

# For each role, the patterns that a column's name may fit, the best first.
ROLES: dict[str, dict[str, tuple[str, ...]]] = {
    "catch": {
        "date": (_DATE, _END_DATE),
        "count": ("unmarked", _COUNT),
        "length": (r"forklength(mm)?|fl(mm)?", _LENGTH),
        "plus_count": (r"(is)?plus(count)?|unmeasured",),
        "visit": _VISIT,
        "batch": (_BATCH,),
        "tag": (_TAG,),
        **_PLACES,
    },
    "visits": {
        "date": (_DATE, _END_DATE),
        "hours": (r"hours(fished)?|(fished|fishing|effort)hours|hrs(fished)?",),
        "set_date": (r"(trap|sample)?(set|start|deploy|deployment)date(time)?|date(time)?(set|deployed)",),
        "time": (
            r"(trap|sample)?(end|stop|check|pull|lift)time|time(checked|pulled|out|end)",
            r"(sample|visit)?time",
        ),
        "set_time": (r"(trap|sample)?(set|start|deploy)time|time(set|in|start|deployed)",),
        "reset": (r"visittime2|(trap)?visittimerestart",),
        "visit": _VISIT,
        **_PLACES,
    },
    "releases": {
        "date": (rf"{_RELEASE_DATE.replace('|time', '')}", r"date(time)?", _RELEASE_DATE),
        "marked": (rf"{_SOME}released?", rf"{_SOME}(marked|tagged)|n1", r"count|n|number"),
        "batch": (_BATCH,),
        "mark": (_MARK,),
        "tag": (_TAG,),
        "recaptured": (_RECAPTURED,),
        "recapture_date": (_RECAPTURE_DATE,),
        "site": _PLACES["site"],
        "trap": _PLACES["trap"][:2],
    },
    "recaptures": {
        "date": (_RECAPTURE_DATE.replace("|time", ""), _DATE, _RECAPTURE_DATE),
        "count": (_RECAPTURED, _COUNT),
        "batch": (_BATCH,),
        "mark": (_MARK,),
        "tag": (_TAG,),
        "release_date": (_RELEASE_DATE,),
        "visit": _VISIT,
        "site": (rf"(recap|recapture|recovery|capture)(site|location|trap){_NAMED}", *_PLACES["site"]),
        "trap": _PLACES["trap"][:2],
    },
    "gauge": {
        "date": (_DATE,),
        "flow": (r"(mean|daily)?(flow|discharge)(cfs|cms|m3s)?|q|cfs|\d*00060\d{0,5}",),
        "site": _PLACES["site"],
    },
    "length_at_date": {
        "group": (r"group", r"run|race|age|lifestage"),
        "date": (r"date|from|start(date)?",),
        "month": ("month",),
        "day": ("day",),
        "min_length": (rf"min(imum)?({_LENGTH})?|({_LENGTH})min",),
        "max_length": (rf"max(imum)?({_LENGTH})?|({_LENGTH})max",),
    },
}

COUNTS = ("count", "marked", "recaptured")
# Where several columns fit one of these roles, the first will do.
ANY_WILL_DO = frozenset({"length", "site", "trap", "visit", "time", "mark"})
