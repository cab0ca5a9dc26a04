"""Words among a crew's remarks, or in a column about something else, that change what a row means."""

from recapture.grammar import number_of
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.rows import Mask
from recapture.season.table.vocabulary import DEAD, speaks_of
from recapture.tables.content import YES, is_surroundings, words_of

_TELLING_SHARE = 0.01  # of the fish
_MOST_REMARKS = 20_000  # different ones, past which a column holds ids
_DENIAL = r"no|not|non|none|never|without|zero|0"
_OTHER_FISH = {
    "recaptures": r"recaps?|recaptures?|recaptured|^(re|rc)$|(previously|already) (marked|tagged)",
    "hatchery fish": r"hatchery|stocked|(ad|adipose) ?(fin )?clip\w*",
}


def is_remarks(name: str) -> bool:
    return speaks_of("comments?|notes?|remarks?", name)


def saying(log: Log, name: str, phrases: str) -> list[str]:
    """A column's values that hold one of these phrases, and do not deny it."""
    if log.variety(name) > _MOST_REMARKS or log.shape(name) not in ("codes", "text"):
        return []
    denied = rf"({_DENIAL})( \w+)? ({phrases})"
    return [
        code
        for code in log.codes(name).categories
        if speaks_of(phrases, code) and not speaks_of(denied, code)
    ]


def ask_about_other_fish(log: Log, name: str, rows: Mask) -> None:
    """Recaptures and hatchery fish may be noted anywhere: as a comment, a condition or a stage."""
    if is_surroundings(name) and not is_remarks(name):
        return
    for kind, phrases in _OTHER_FISH.items():
        codes = saying(log, name, phrases)
        noted = rows & log.holds(name, *codes) if codes else None
        if noted is None or not 0 < (fish := log.fish_in(noted)) < log.fish_in(rows):
            continue
        example = log.codes(name)[int(noted.argmax())]
        problem = f"{number_of(noted.sum(), 'row')} may be of {kind}, to judge by '{example}'."
        choices = {"count": "Count them as unmarked catch", "aside": "Set those rows aside"}
        asked = ("which_fish", key_for(log.name, name, kind), problem, log.place(noted, name), choices)
        is_telling = fish >= _TELLING_SHARE * log.fish_in(rows)
        if (log.inquiry.ask(*asked, fish=fish) if is_telling else log.inquiry.assume(*asked)) == "aside":
            log.set_aside(noted, f"noted as {kind}")
        log.heeded.add(name)


def noted_dead(log: Log, rows: Mask) -> Mask:
    """Of fish that were marked for a trial, those that did not live to be released."""
    dead = rows & False
    for name in log.others:
        if log.shape(name) == "yes_no" and speaks_of(DEAD, name) and "alive" not in words_of(name):
            codes = list(YES)
        else:
            codes = [] if is_remarks(name) else saying(log, name, "morts?|mortality|dead|died")
        if codes and (noted := rows & log.holds(name, *codes)).any():
            own = log.imported(noted)
            problem = f"{log.fish_in(own):,.0f} of the fish that were marked are noted as dead."
            choices = {"catch": "Count them as catch, but not as released", "released": "They were released"}
            key, place = key_for(log.name, name, "marked"), log.place(own, name)
            if log.inquiry.assume("fish_code", key, problem, place, choices, matters=own.any()) == "catch":
                dead |= noted
            log.heeded.add(name)
    return dead
