"""What the columns of a log of visits say about how the trap fished."""

import numpy as np

from recapture.arrays import Floats
from recapture.logs import vocabulary as words
from recapture.logs.amounts import numbers_in, one_for_each_trap, read_amount, read_fractions, read_traps
from recapture.logs.log import Log
from recapture.logs.operation import FEW_VALUES, Operation, shown_code
from recapture.logs.remarks import is_remarks, saying
from recapture.logs.rows import Mask
from recapture.logs.vocabulary import visit_meaning
from recapture.season.table.evidence import STEADY_CATCH, missing_catch
from recapture.season.table.vocabulary import EXCLUDED, FILLED_IN, FISHING, INCLUDED, NOT_FISHING, speaks_of
from recapture.tables.content import NO, YES, is_surroundings

_NO_FISH = r"no (fish|catch|smolts?)|nothing|empty|zero"
# A crew may have stopped by, or a truck got stuck.
_OF_A_STOP = (
    r"traps?|cones?|drum|screw|wheel|rst|logs?|debris|branch|stick|stopper|stoppage|^stopped$|^jam(med)?$"
)
_TELLING_SHARE = 0.05  # of the visits


def read_operation(log: Log, fish: Floats, settled: set[str]) -> Operation:
    """Read each column but those `settled` by a condition, which raise no question."""
    operation = Operation(log, fish, settled)
    columns = log.others
    for names in one_for_each_trap(name for name in columns if name not in settled):
        if read_traps(operation, names):
            columns = [name for name in columns if name not in names]
    doubtful = [name for name in columns if not _read(operation, name)]
    operation.count_losses_once()
    for name in (name for name in columns if name not in settled):
        if is_remarks(name) or speaks_of("debris", name):
            _read_remarks(operation, name)
        elif speaks_of(words.TURNING, name) and not speaks_of("start|counter", name):
            _read_turning(operation, name)
    # What the plain columns explain is no evidence against the others.
    for name in doubtful:
        if name not in settled:
            _weigh(operation, name)
    _ask_about_unvisited(operation)
    operation.ask_about_summed_hours()
    operation.ask_about_fractions()
    operation.ask_about_blank_hours()
    halved = operation.says["half"]
    operation.share[halved & ~operation.allows_for_loss(halved)] = 0.5
    operation.gear[operation.says["half-cone"]] = np.minimum(operation.gear[operation.says["half-cone"]], 0.5)
    return operation


def _read(operation: Operation, name: str) -> bool:
    """Read a column by its name and its values. False if they do not say what it is."""
    shape = operation.log.shape(name)
    if shape in ("empty", "dates"):
        return True
    is_about_trap = speaks_of(f"{FISHING}|status|cone", name) and speaks_of("trap|cone|gear", name)
    if is_surroundings(name) and not (is_about_trap and shape in ("codes", "yes_no")):
        return True
    if speaks_of(words.TURNING, name):
        return False
    if shape == "yes_no":
        return not speaks_of(words.CHORES, name) and _read_flag(operation, name)
    if shape in ("codes", "text"):
        return read_fractions(operation, name) or _read_codes(operation, name)
    return read_amount(operation, name)


def _read_remarks(operation: Operation, name: str) -> None:
    """Ask about remarks that the other columns have not explained."""
    log = operation.log
    is_explained = (
        operation.says["half-cone"]
        | operation.says["half"]
        | operation.says["stopped"]
        | (operation.gear < 1)
    )
    is_empty = operation.fish == 0
    for topic, phrases, among, meanings in (
        (
            "not fishing",
            f"{NOT_FISHING}|{words.PULLED}|{words.STOPPED}",
            is_empty,
            ["off", "fished"],
        ),
        ("half cone", r"half cone|1 2 cone", ~is_explained, ["half-cone", "fished"]),
        ("stopped", words.STOPPED, ~is_empty & ~is_explained, ["half", "fished", "off"]),
        ("cut short", words.CUT_SHORT, ~is_explained, ["half", "fished", "off"]),
        ("not counted", words.NOT_COUNTED, ~is_explained, ["fished", "lost"]),
    ):
        rows = operation.fishing & among & log.holds(name, *saying(log, name, phrases))
        if topic == "not fishing" and is_remarks(name):  # An outage may be noted in any words.
            everyday = log.tally(name, operation.fish > 0)
            remarked = ~log.holds(name, "", *everyday, *saying(log, name, _NO_FISH))
            rows |= _strangely_empty(operation, remarked)
        if "half" in meanings:
            rows &= ~operation.allows_for_loss(rows)
        if not rows.any():
            continue
        said = f"a remark such as '{log.codes(name)[int(rows.argmax())]}'"
        if topic == "not fishing":
            problem = f"{log.how_many(rows, 'visit')} caught nothing, with {said}."
        else:
            problem = f"There is {said} on {log.how_many(rows, 'visit')}."
        is_of_trap = all(speaks_of(_OF_A_STOP, remark) for remark in log.tally(name, rows))
        is_minor = topic == "stopped" and is_of_trap and _is_rare(operation, rows)
        operation.ask(name, topic, rows, problem, meanings, is_minor=is_minor)


def _strangely_empty(operation: Operation, rows: Mask) -> Mask:
    """Those of these visits that caught nothing, if the visits around them caught too many for that."""
    empty = rows & operation.fishing & (operation.fish == 0)
    lacking = missing_catch(operation.days, operation.fish, empty, operation.fishing & ~empty)
    # They were picked for being empty, as many are by chance where fish are few.
    return np.asarray(empty & (lacking >= STEADY_CATCH * empty.sum()))


def _ask_about_unvisited(operation: Operation) -> None:
    """A sheet with a row for every day may have a 0, and no word of crew or water, where nobody came."""
    log = operation.log
    names = [name for name in log.others if is_surroundings(name) and not is_remarks(name)]
    if not names or not np.isnan(operation.hours).all():
        return
    unseen = np.logical_and.reduce([log.holds(name, "") for name in names])
    is_telling = (operation.fish[unseen & operation.fishing] == 0).all()
    if is_telling and (rows := _strangely_empty(operation, unseen)).any():
        problem = f"{log.how_many(rows, 'visit')} caught nothing, and have nothing on the water or the crew."
        operation.ask(names[0], "unvisited", rows, problem, ["off", "fished"])


def _is_rare(operation: Operation, rows: Mask) -> bool:
    return bool(rows.sum() < _TELLING_SHARE * operation.fishing.sum())


def _read_turning(operation: Operation, name: str) -> None:
    """In a log that has no other word on how the trap ran, a cone at rest shows that it did not."""
    still = operation.fishing & (numbers_in(operation.log, name) == 0)
    is_told = any(operation.says[meaning].any() for meaning in ("off", "stopped", "set", "continued"))
    if not still.any() or is_told or operation.is_ignored(name):
        return
    code = str(operation.log.codes(name)[int(still.argmax())])
    if not operation.fish[still].any():
        problem = f"{operation.log.how_many(still, 'visit')} caught nothing, with a cone that did not turn."
        operation.ask(name, code, still, problem, ["off", "fished", "lost", "set"])
    # A cone that is still after the visit has only been raised.
    elif (
        not speaks_of("after|post|departure", name)
        and (still := still & ~operation.allows_for_loss(still)).any()
    ):
        problem = (
            f"The cone did not turn at {operation.log.how_many(still, 'visit')}, so it may have stopped."
        )
        operation.ask(
            name, code, still, problem, ["half", "fished", "off"], is_minor=_is_rare(operation, still)
        )


def _read_flag(operation: Operation, name: str) -> bool:
    log = operation.log
    yes, no = log.holds(name, *YES), log.holds(name, *NO)
    if speaks_of(words.NEGATION, name):
        return operation.ask_about_values(name)
    if speaks_of("half", name) and speaks_of("cone", name):
        operation.assume(name, "yes", yes, "half-cone")
    elif speaks_of(EXCLUDED, name):
        operation.assume(name, "yes", yes, "off")
    elif speaks_of(INCLUDED, name) and no.any():
        operation.assume(name, "no", no, "off")
    elif speaks_of(FISHING, name) and (no.any() or yes.all()):
        operation.is_daily |= bool(log.holds(name, "0", "1").any())
        operation.assume(name, "no", no, "off", unless_caught=True)
    elif speaks_of(words.BOOKKEEPING, name):
        return True
    else:
        return operation.ask_about_values(name)
    log.heeded.add(name)
    return True


def _read_codes(operation: Operation, name: str) -> bool:
    meanings = {code: visit_meaning(name, code) for code in operation.log.tally(name) if code}
    if not any(meanings.values()) or operation.log.shape(name) == "text":
        is_status = speaks_of(words.STATUS, name) and not speaks_of("location|position|name|id", name)
        is_status |= any(speaks_of(f"{words.OF_FISHING_POWER}|{FILLED_IN}", code) for code in meanings)
        return is_status and operation.log.shape(name) == "codes" and operation.ask_about_values(name)
    operation.log.heeded.add(name)
    for code, meaning in meanings.items():
        rows = operation.log.holds(name, code)
        if meaning == "continued":
            operation.says[meaning] |= rows
        elif meaning == "stopped":
            operation.says[meaning] |= rows
            # A stop is as likely early as late, and real pairs of cones bear that out.
            operation.assume(name, code, rows, "half", why=" The log does not say when it stopped.")
        elif meaning and meaning != "fished":
            operation.assume(name, code, rows, meaning, unless_caught=meaning == "off")
    known = [code for code, meaning in meanings.items() if meaning]
    has_usual = bool({"fished", "continued"} & set(meanings.values()))
    return operation.ask_about_values(name, ["", *known], has_usual)


def _weigh(operation: Operation, name: str) -> None:
    """Ask about a value that goes with empty nights."""
    log = operation.log
    if speaks_of("year|yr|month|week|wk|season|id", name) or operation.is_ignored(name):
        return
    fishing = operation.fishing
    tally = log.tally(name, fishing)
    for code, visits in tally.items():
        is_rare = visits < 2 and len(tally) > 3
        if is_rare or (len(tally) > FEW_VALUES and log.shape(name) != "codes" and code not in ("0", "0.0")):
            continue
        rows = fishing & log.holds(name, code)
        if lacking := missing_catch(operation.days, operation.fish, rows, fishing & ~rows):
            problem = (
                f"The {log.how_many(rows, 'visit')} with {shown_code(code)} caught next to nothing, "
                f"where the visits around suggest {lacking:,.0f} fish."
            )
            operation.ask(name, code, rows, problem, ["off", "fished", "lost", "set"], lacking)
