"""Recaptures from fishing that is not counted. A trial that kept them would seem to catch too many."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta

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

    def __init__(self, catch: Catch, trials: Trials) -> None:
        self.own_dates = trials.own_dates
        self._visits: dict[Key, list[Visit]] = defaultdict(list)
        for visit in [*catch.visits, *catch.left_out]:
            for night in visit.nights or [visit.day]:
                self._visits[visit.site, night].append(visit)
        self._names = [
            (_names_in(trials.back, role), _names_in(catch.visit_log, role))
            for role in ("site", "trap", "visit")
            if role in trials.back.roles and role in catch.visit_log.roles
        ]

    def of(self, trial: Trial, found: Recapture) -> list[Visit]:
        """A recapture with no date of its own is of the first night, as its trial's exposure is."""
        night = found.day if self.own_dates and found.day else trial.day + timedelta(1)
        visits = self._visits[trial.site, night]
        for ours, theirs in self._names:
            named = [visit for visit in visits if visit.row >= 0 and theirs[visit.row] == ours[found.row]]
            visits = named or visits
        return visits


def _names_in(log: Log, role: str) -> list[str]:
    return list(log.codes(log.roles[role]) if role == "visit" else place_of(log, role))


def drop_unseen(trials: Trials, watched: Collection[Trial], catch: Catch) -> Pairs:
    """Set aside the recaptures of visits that were left out, or of none, and give them back."""
    checks = _Checks(catch, trials)
    fish = catch.visit_log.fish
    assert fish is not None
    left_out: Pairs = []
    unvisited: Pairs = []
    doubtful: Pairs = []
    for trial, found in trials.recaptures_that(lambda trial, found: found.count and trial in watched):
        visits = checks.of(trial, found)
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


def _days_of(pairs: Pairs) -> str:
    return listed(sorted({found.day or trial.day + timedelta(1) for trial, found in pairs}), 4)


def _settle_left_out(trials: Trials, pairs: Pairs) -> Pairs:
    """This and the next two give the pairs whose whole trial is to be set aside."""
    if not pairs:
        return []
    problem = f"Visits that are left out took {number_of(_fish_in(pairs), 'recapture')} ({_days_of(pairs)})."
    place = trials.back.place(pairs[0][1].row)
    choice = trials.inquiry.assume("idle_catch", "recaptures.left-out", problem, place, _CHOICES)
    return pairs if choice == "trials" else []


def _settle_unvisited(trials: Trials, pairs: Pairs) -> Pairs:
    if not pairs:
        return []
    choice = trials.inquiry.ask(
        "idle_catch",
        "recaptures.not-fished",
        f"There are recaptures on {_days_of(pairs)}, when the trap is not counted as fishing.",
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
        f"Only some visits of {_days_of(pairs)} are left out, and the recaptures do not say which took them.",
        trials.back.place(pairs[0][1].row),
        {"trials": _CHOICES["trials"], "count": "They are all from the visits that are used"},
        fish=_fish_in(pairs),
    )
    return pairs if choice == "trials" else []
