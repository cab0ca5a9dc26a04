"""From the catch and the visits to the nights fished and the fish of each night."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

import numpy as np

from recapture.errors import InputError
from recapture.grammar import number_of
from recapture.logs import vocabulary as words
from recapture.logs.clock import ask_about_starts
from recapture.logs.conditions import FAILS, UNKNOWN, Condition, Verdicts, keep, named_in
from recapture.logs.counts import ask_about_odd_counts, weigh_other_counts
from recapture.logs.dates import check_strays, within
from recapture.logs.deployments import Deployments
from recapture.logs.flagged import heed_flags
from recapture.logs.groups import classes_by_length, classes_in, grouping_columns
from recapture.logs.hauls import OUTSIDE, Hauls
from recapture.logs.implied_visits import visits_in
from recapture.logs.kinds import Events, ask_which_fish, fish_events, kind_of
from recapture.logs.log import Log
from recapture.logs.operation import Operation
from recapture.logs.recaptures_in_catch import lacks_recaptures, noted_as_recaptures
from recapture.logs.remarks import is_remarks, noted_dead
from recapture.logs.repeats import drop_repeated_fish, drop_repeated_visits
from recapture.logs.sharing import Sharing
from recapture.logs.shorthand import undo_running_totals
from recapture.logs.silences import ask_about_silences, ask_about_silent_traps
from recapture.logs.totals import drop_totals
from recapture.logs.visit_columns import read_operation
from recapture.logs.visits import Span, Timekeeper, Visit

Fish = dict[str, dict[tuple[str, date], float]]  # by group, and then by site and night

_FEW_UNKNOWN = 0.05  # of the marks, or of the recaptures


@dataclass(frozen=True)
class Catch:
    """The visits, the fish of each night, and the rows of the catch log that belong to trials.

    `visits` are those that fished, and `left_out` those that were set aside. Their rows are in `visit_log`.
    """

    visits: list[Visit]
    left_out: list[Visit]
    visit_log: Log
    fish: Fish
    events: Events


def read_catch(logs: dict[str, Log], where: dict[str, list[Condition]], span: Span) -> Catch:
    catch = logs["catch"]
    drop_repeated_fish(catch)
    drop_totals(catch)
    ask_about_odd_counts(catch)
    undo_running_totals(catch)
    weigh_other_counts(catch, logs.get("visits"), logs.get("releases"))
    hauls, deployments = _read_visits(logs, where, span)

    grouped = grouping_columns(catch)
    tests = {condition: condition.verdicts(catch) for condition in where["catch"]}
    wanted = np.logical_and.reduce([np.ones(len(catch), dtype=bool), *(v != FAILS for v in tests.values())])
    settled = named_in(catch, tests) | set(grouped)
    events = fish_events(catch, logs.get("releases"), settled)
    if lacks_recaptures(logs) and not events.recaptured.any():
        events = Events(events.marked, noted_as_recaptures(catch, logs["releases"]))
    recaptured = events.recaptured
    if np.any(events.marked | recaptured):
        events = _of_trials(logs, events, tests)

    visits, operation = _timed(hauls, where, deployments)
    deployments.split(visits)
    hauls.take(visits, operation)
    catch.set_aside(recaptured, "a recapture, not catch")
    if "visits" in logs:
        own = [name for name in catch.others if name not in settled and not logs["visits"].column(name)]
        own += [name for name in catch.others if is_remarks(name) and name not in {*own, *settled}]
        heed_flags(hauls, own, operation)
        ask_about_silent_traps(hauls)
        ask_about_silences(hauls)
    _leave_outside(hauls, span)
    _ask_about_blank_counts(hauls, wanted)
    ask_which_fish(catch, catch.used & wanted, hauls.of_catch, settled)

    classes = [classes_in(catch, name) for name in grouped]
    if "length_at_date" in logs:
        classes.insert(0, classes_by_length(catch, logs["length_at_date"]))
    had_rows = catch.used.any()
    sharing = Sharing(hauls, tests, classes)
    if had_rows and not catch.used.any() and not catch.inquiry.questions:
        raise InputError("No row meets all the conditions.", catch.sheets[0].source)
    fished = [visit for visit in hauls.all if visit.length]
    left_out = [visit for visit in hauls.all if visit.is_left_out and not visit.length]
    return Catch(fished, left_out, hauls.log, _by_night(hauls, sharing), events)


def _of_trials(logs: dict[str, Log], events: Events, tests: dict[Condition, Verdicts]) -> Events:
    """The marks and recaptures that meet the conditions which can be put to both alike."""
    catch, releases = logs["catch"], logs.get("releases")
    wanted = np.ones(len(catch), dtype=bool)
    for condition, verdicts in tests.items():
        name = catch.must_have(condition.column)
        fails = (verdicts == FAILS) & (events.marked | events.recaptured)
        if not fails.any() or _picks_event(catch, name, events):
            continue
        if releases:
            is_joined = catch.roles.keys() & releases.roles.keys() & {"batch", "tag"}
            is_even = bool(condition.column_in(releases) and not is_joined)
        else:
            is_even = all(
                catch.fish_in(rows & (verdicts == UNKNOWN)) <= _FEW_UNKNOWN * catch.fish_in(rows)
                for rows in (events.marked, events.recaptured)
            )
        if is_even or kind_of(catch, name) == "species":
            wanted &= ~fails
        else:
            statement = (
                f"{condition.text} is not applied to trials: it cannot be put to marks and recaptures alike."
            )
            catch.inquiry.decide("recaptures_kept", statement, catch.place(column=name))
    marked = events.marked & wanted
    if marked.any() and not releases:
        marked &= ~noted_dead(catch, marked)
    return Events(marked, events.recaptured & wanted)


def _picks_event(catch: Log, name: str, events: Events) -> bool:
    """Whether this is the column of C, M and RC: a condition on it chooses the catch alone."""
    return catch.variety(name) <= 20 and any(
        words.fish_event(code) == "recaptured" for code in catch.tally(name, events.recaptured)
    )


def _read_visits(
    logs: dict[str, Log], where: dict[str, list[Condition]], span: Span
) -> tuple[Hauls, Deployments]:
    catch = logs["catch"]
    if "visits" in logs:
        visits = logs["visits"]
        drop_repeated_visits(visits)
    else:
        visits = visits_in(catch, where)
    hauls = Hauls(catch, visits, visits.used.copy(), span)
    deployments = Deployments(hauls)
    visits.fish = deployments.fish()
    check_strays(visits, span, deployments.rows)
    ask_about_starts(visits)
    return hauls, deployments


def _timed(
    hauls: Hauls, where: dict[str, list[Condition]], deployments: Deployments
) -> tuple[list[Visit], Operation]:
    log = hauls.log
    assert log.fish is not None
    keep(log, where["visits"])
    operation = read_operation(log, log.fish, named_in(log, where["visits"]))
    visits = Timekeeper(log, operation, hauls.rows, hauls.span, deployments.rows).visits
    log.remark(operation.says["off"], "not fished")
    for meaning, remark in (("service", "did not empty the trap"), ("set", "only set the trap")):
        log.remark([v.row for v in visits if operation.says[meaning][v.row] and not v.length], remark)
    return visits, operation


def _leave_outside(hauls: Hauls, span: Span) -> None:
    outside = [
        haul
        for haul, visits in hauls.visits.items()
        if not any(span[0] <= night <= span[1] for visit in visits for night in [visit.day, *visit.nights])
    ]
    hauls.catch.set_aside(hauls.catch_of(outside), OUTSIDE)
    hauls.log.set_aside(np.isin(hauls.of_visit, outside) & ~within(hauls.log.days(), span), OUTSIDE)


def _ask_about_blank_counts(hauls: Hauls, wanted: np.ndarray) -> None:
    catch = hauls.catch
    assert catch.fish is not None
    fished = hauls.catch_of([haul for haul, visits in hauls.visits.items() if any(v.length for v in visits)])
    uncounted = fished & wanted & np.isnan(catch.fish)
    if (blank := uncounted & ~catch.unreadable).any():
        name = catch.roles["count"]
        choices = {"missing": "Take those visits' catch as not known", "zero": "Take each as no fish"}
        problem = f"There is no count in {number_of(blank.sum(), 'row')}."
        choice = catch.inquiry.ask(
            "no_count",
            "catch.no-count",
            problem,
            catch.place(blank, name),
            choices | {"one": "Take each as one fish"},
            hint=catch.how_to_correct(blank, name),
        )
        if choice != "missing":
            catch.fish = np.where(blank, float(choice == "one"), catch.fish)
            uncounted &= ~blank
    hauls.lose(np.unique(hauls.of_catch[uncounted]), "its visit's catch is not known")


def _by_night(hauls: Hauls, sharing: Sharing) -> Fish:
    fish: Fish = defaultdict(lambda: defaultdict(float))
    spread = 0
    for haul, by_group in sharing.fish.items():
        visit = hauls.visits[haul][0]
        nights = hauls.nights(haul) if visit.is_counted else {}
        spread += len(nights) > 1
        for group, count in by_group.items():
            for night, share in nights.items():
                fish[group][visit.site, night] += count * share
    if spread and hauls.log.options.by == "day":
        hauls.log.inquiry.decide(
            "spread", f"{spread:,} catches are of several nights, and are spread evenly over them."
        )
    return fish
