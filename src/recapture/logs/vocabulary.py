"""Words that programmes use in their logs. A word that is not here is asked about, never passed over."""

import re
from collections.abc import Iterable

from recapture.season.table.vocabulary import FISHING, NOT_FISHING, speaks_of
from recapture.tables.content import YES, words_of


def is_one_of(words: str, text: str) -> bool:
    return bool(re.fullmatch(words, words_of(text)))


UNRECORDED = frozenset(
    {"unknown", "unk", "not recorded", "unrecorded", "unassigned", "not yet assigned", "not assigned"}
    | {"unclassified", "undetermined", "not determined", "unmeasured", "not measured", "plus count"}
    | {"not applicable (n/a)", "not applicable"}
)
NOT_MARKED = frozenset({"n", "no", "f", "false", "0", "none", "u", "um", "unmarked", "no mark"})

# In the names of columns
BOOKKEEPING = (
    r"id|key|guid|row|record|project|program|programme|year|yr|month|week|wk|day|doy|julian|season|time|date"
    r"|qa|qc|qaqc|verified|proofed|updated|created|modified|page|sheet|file"
)
ORIGIN = r"origin|rear|rearing|hatchery|wild|clip|clipped|adclip|adipose|ad|cwt"
MARKS = r"recaps?|recaptures?|recaptured|marks?|marked|marktype|cmr|dye|dyed|stain|stained"
TRAITS = (
    r"run|race|stage|lifestage|age|brood|broodyear|cohort|sex|smolt|size|class|length|fl|mm|weight|wt|mass|g"
    r"|condition|injury|injuries|scales?|genetics?|dna|tissue|vial|otolith|measured|weighed|random|anesthetic"
)
STATUS = rf"{FISHING}|status|state|condition|cond|trap|gear|cone|activity|action|event|purpose|visit|type"
RELEASE_PLACE = r"(release|rel) ?(sub ?)?(site|location|loc|point|place|station|reach)( name| id| code)?"
CAUGHT_WHERE = r"site|location|place|station|at|where|facility|gear|method|antenna|array|event"
WHICH_CHECK = r"(check|set|period|shift|diel)( no| number)?"
CHORES = r"cleaned|cleaning|greased|oiled|inspected|calibrated|locked|disinfected"
NEGATION = r"not|no|non"
TURNING = r"rpms?|revs?|revolutions?|rotations?|counter|speed"

# In their values
SALMONIDS = (
    r"chinook|coho|sockeye|chum|pink|steelhead|salmon|trout|char|kokanee|cutthroat|rainbow|mykiss"
    r"|laks|lax|ørret|oring|saumon|truite|oncorhynchus|salmo|chn|chk|sth|sthd|rbt"
)
FISH_NAMES = (
    rf"{SALMONIDS}|lamprey|sucker|sculpin|dace|eel|shad|herring|alewife|bass|pike|perch|minnow|stickleback"
    r"|whitefish|grayling|sturgeon"
)
TIMES_OF_DAY = r"day|night|am|pm|morning|evening"
HATCHERY = r"hatchery|hatch|h|hor|ad|ad clip|ad clipped|adclip|clipped|cwt|stocked"
_CLIPS = r"[ul]c|[lr][vp]|(upper|lower|top|bottom) caudal( clip)?|(left|right) (ventral|pelvic|pectoral)"
TOTAL = r"((daily|day|grand|sub) ?)?totals?( catch| fish)?|all( fish| stages| species| runs)?"
SOUND = r"valid|ok|good|included?|accepted|complete|completed|use"
PULLED = r"pulled|raised|lifted|removed|trap (out|off|down)|shut down|out of (service|the water)"
FLOODED = r"no (sampling|trapping|fishing)|not (sampled|trapped|trapping)|high (water|flows?)|flood\w*|spate"
STOPPED = (
    r"(?<!rain )(?<!snow )stopped(?! (raining|snowing))"
    r"|stoppage|stopper|jam|jammed|stuck|not (spinning|turning|rotating)|sunk|sank|frozen"
)
_TAKEN_OUT = r"(raised|lifted|pulled|removed|shut down)"
CUT_SHORT = (
    r"only fished|fished (for |only |about )*1?\d( \d+)? ?(h|hrs?|hours?)|partial (day|night|set)"
    rf"|((traps?|cones?) (was |were )?{_TAKEN_OUT}|{_TAKEN_OUT} (the )?(traps?|cones?)|^{_TAKEN_OUT}(?= at))"
    r" (at |from |about |around )*(\d\d? \d\d\w*|\d{4}\w*|\d\d? ?[ap]m|dusk|midnight|overnight|early)"
)
NOT_COUNTED = (
    r"(?<!\d )(?<!one )(fish|catch|all|most|many) escaped|(live ?)?(box|well) (was |left )*open"
    r"|interpolated|imputed|estimated from"
)
OF_FISHING_POWER = r"^(half|partial|part|reduced)$"
SPOILED = r"(below|downstream of) (the )?trap|escaped|trap (was )?(pulled|raised|out|off|down)"

# What a row of a fish log is, in Idaho's codes: caught, caught and marked for a trial, or recaptured.
_EVENTS = {
    "caught": r"c|cap|captured?|caught|new|maiden|td|nt[tdrs]|released? (downstream|below( trap)?)",
    "marked": r"m|mark|tu|((marked|tagged) (and )?)?released? (upstream|above( trap)?)",
    "recaptured": r"rc|r|re rc|recap|recaptured?",
}

# What a visit was. These phrases, CAMP's among them, are plain in any column.
_VISIT_PHRASES = {
    "set": r"start trap( and)? begin trapping|(start|begin) trapping|set trap|trap set|set only",
    "continued": r"continue trapping|unplanned restart",
    "end": r"end trapping|check (and )?pull",
    "service": r"service adjust clean trap|drive by( only)?|n a not a sampling visit|.*fish left in live box",
    "lost": r"no catch data( fish released)?",
    "stopped": r"trap stopped functioning",
    "off": rf"(trap )?({NOT_FISHING}|out of service)",
    "half-cone": r"half cone",
    "fished": r"trap functioning( but not)? normally|processed fish|no fish were caught|full cone",
}
# These are plain in a column whose name speaks of the trap's state.
_VISIT_WORDS = {
    "set": r"set|start|deploy|install",
    "end": r"end",
    "off": r"off|inactive|inoperable",
    "fished": r"fishing|fished|operating|operational|running|working|normal|ok|good|on|active|full"
    r"|check(ed)?",
}


def _meaning(meanings: dict[str, str], value: str) -> str | None:
    return next((meaning for meaning, words in meanings.items() if is_one_of(words, value)), None)


def visit_meaning(column: str, value: str) -> str | None:
    if meaning := _meaning(_VISIT_PHRASES, value):
        return meaning
    if speaks_of("cone", column) and value == "half":
        return "half-cone"
    return _meaning(_VISIT_WORDS, value) if speaks_of(STATUS, column) else None


def fish_event(value: str) -> str | None:
    return _meaning(_EVENTS, value)


def blank_is_no(column: str, values: Iterable[str]) -> bool:
    """As it is in a column of ticks, or of marks or clips with no word for a fish that has none."""
    written = set(values) - {""}
    if written <= YES or all(
        is_one_of(f"{HATCHERY}|{_CLIPS}|rc|recap|recaptured?", value) for value in written
    ):
        return True
    return speaks_of(MARKS, column) and not NOT_MARKED & written
