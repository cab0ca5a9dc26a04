"""Recaptures from fishing that is not counted. A trial that kept them would seem to catch too many."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta

from recapture.grammar import listed, number_of
from recapture.logs.catch import Catch
from recapture.logs.log import Log
from recapture.logs.places import place_of
from recapture.logs.releases import Recapture, Trial
from recapture.logs.strata import Key
from recapture.logs.trials import Pairs, Trials
from recapture.logs.visits import Visit

_CHOICES = {"aside": "Set them aside: the fit allows for that time", "trials": "Set their trials aside"}
_REASON = "dated on a day not fished"


class _Checks:
    """The visits at which each recapture could have been taken from a trap."""

    def __init__(self, catch: Catch, back: Log) -> None:
        self._visits: dict[Key, list[Visit]] = defaultdict(list)
        for visit in [*catch.visits, *catch.left_out]:
            for night in visit.nights or [visit.day]:
                self._visits[visit.site, night].append(visit)
        roles = [
            role for role in ("site", "trap", "visit") if role in {*back.roles} & {*catch.visit_log.roles}
        ]
        self._of_recaptures = {role: _names_in(back, role) for role in roles}
        self._of_visits = {role: _names_in(catch.visit_log, role) for role in roles}
        self._places: dict[str, set[str]] = {
            role: set(self._of_visits[role]) - {""} for role in roles if role != "visit"
        }

    def of(self, found: Recapture, site: str, night: date) -> list[Visit]:
        visits = self._visits[site, night]
        for role, names in self._of_visits.items():
            name = self._of_recaptures[role][found.row]
            named = [visit for visit in visits if visit.row < 0 or names[visit.row] == name]
            if named or name in self._places.get(role, ()):
                visits = named
        return visits


def _names_in(log: Log, role: str) -> list[str]:
    return list(log.codes(log.roles[role]) if role == "visit" else place_of(log, role))


def _night(trials: Trials, trial: Trial, found: Recapture) -> date:
    """A recapture with no date of its own is of the first night, as its trial's exposure is."""
    return found.day if trials.own_dates and found.day else trial.day + timedelta(1)


def drop_unseen(trials: Trials, watched: Collection[Trial], catch: Catch) -> Pairs:
    """Set aside the recaptures of visits that were left out, or of none, and give them back."""
    checks = _Checks(catch, trials.back)
    fish = catch.visit_log.fish
    assert fish is not None
    left_out: Pairs = []
    unvisited: Pairs = []
    doubtful: Pairs = []
    for trial, found in trials.recaptures_that(lambda trial, found: found.count and trial in watched):
        visits = checks.of(found, trial.site, _night(trials, trial, found))
        if not visits:
            # The catch log's rows with no visit have had their own question.
            (left_out if trials.back.name == "catch" else unvisited).append((trial, found))
        elif not any(visit.length for visit in visits):
            left_out.append((trial, found))
        elif any(not visit.length and fish[visit.row] for visit in visits):
            doubtful.append((trial, found))
    spoilt = _settle_left_out(trials, left_out) + _settle_unvisited(trials, unvisited)
    spoilt += _settle_doubtful(trials, doubtful)
    trials.drop_pairs(left_out + unvisited, _REASON)
    trials.drop([trial for trial, _ in spoilt], "recaptured while the trap is not counted as fishing")
    return left_out + unvisited


def _fish_in(pairs: Pairs) -> int:
    return int(sum(found.count for _, found in pairs))


def _days_of(trials: Trials, pairs: Pairs) -> str:
    return listed(sorted({_night(trials, *pair) for pair in pairs}), 4)


def _settle_left_out(trials: Trials, pairs: Pairs) -> Pairs:
    """This and the next two give the pairs whose whole trial is to be set aside."""
    if not pairs:
        return []
    recaptures = number_of(_fish_in(pairs), "recapture")
    problem = f"Visits that are left out took {recaptures} ({_days_of(trials, pairs)})."
    place = trials.back.place(pairs[0][1].row)
    choice = trials.inquiry.assume("idle_catch", "recaptures.left-out", problem, place, _CHOICES)
    return pairs if choice == "trials" else []


def _settle_unvisited(trials: Trials, pairs: Pairs) -> Pairs:
    if not pairs:
        return []
    choice = trials.inquiry.ask(
        "idle_catch",
        "recaptures.not-fished",
        f"There are recaptures on {_days_of(trials, pairs)}, when the trap is not counted as fishing.",
        trials.back.place(pairs[0][1].row),
        _CHOICES,
        fish=_fish_in(pairs),
    )
    return pairs if choice == "trials" else []


def _settle_doubtful(trials: Trials, pairs: Pairs) -> Pairs:
    if not pairs:
        return []
    choice = trials.inquiry.ask(
        "idle_catch",
        "recaptures.part-left-out",
        f"Some visits of {_days_of(trials, pairs)} are left out. The recaptures do not say which took them.",
        trials.back.place(pairs[0][1].row),
        {"trials": _CHOICES["trials"], "count": "They are all from the visits that are used"},
        fish=_fish_in(pairs),
    )
    return pairs if choice == "trials" else []
