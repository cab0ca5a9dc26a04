"""The catch joined to the visits. A haul is one visit's catch or, failing that, one day's."""

from collections import defaultdict
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.grammar import listed
from recapture.logs.dates import within
from recapture.logs.log import Log
from recapture.logs.operation import Operation
from recapture.logs.places import place_of, site_of
from recapture.logs.rows import Mask, Numbers, combined, first_rows
from recapture.logs.visits import Span, Visit

OUTSIDE = "outside the season"


def shared_numbers(ours: pd.Categorical, theirs: pd.Categorical) -> NDArray[np.int32]:
    """Two columns end to end, numbered alike."""
    numbers = pd.factorize(ours.categories.append(theirs.categories))[0].astype(np.int32)
    return np.concatenate([numbers[ours.codes], numbers[len(ours.categories) :][theirs.codes]])


def date_by_visit(catch: Log, visits: Log) -> None:
    """A database's catch may have no dates of its own, but only the id of its visit."""
    if "date" not in catch.roles and "visit" in catch.roles and "visit" in visits.roles:
        visits.require("date")
        dated = dict(zip(visits.codes(visits.roles["visit"]), visits.moments("date"), strict=True))
        ids = catch.codes(catch.roles["visit"])
        _require_one_date(visits, set(ids.categories) - {""})
        moments = np.array([dated.get(code or None, "NaT") for code in ids.categories], dtype="datetime64[s]")
        catch.give_dates(catch.roles["visit"], moments[ids.codes])


def date_by_check(catch: Log, visits: Log) -> None:
    """Some crews date a catch by the evening of its set, and their visits by the morning after."""
    if "set_date" not in visits.roles or not {*catch.roles} & {*visits.roles} & {"date"}:
        return
    sets = pd.DataFrame({"set": visits.days("set_date"), "check": visits.days()}).dropna().drop_duplicates()
    days = pd.Series(catch.days()).dropna().drop_duplicates()
    if sets["set"].duplicated().any() or days.isin(sets["check"]).all() or not days.isin(sets["set"]).all():
        return
    choice = catch.inquiry.ask(
        "orphan_rows",
        "catch.dated-by",
        "Every date here is one on which the trap was set, but on some it was not checked.",
        catch.place(column=catch.roles["date"]),
        {"set": "Take each catch as dated by its set", "check": "Take each as dated by its check"},
    )
    if choice == "set":
        checks = sets.set_index("set")["check"].reindex(catch.days())
        catch.give_dates(catch.roles["date"], checks.to_numpy().astype("datetime64[s]"))


def _require_one_date(visits: Log, ids: set[str]) -> None:
    name = visits.roles["visit"]
    days = pd.Series(visits.days()).groupby(np.asarray(visits.codes(name))).nunique()
    for code in sorted(ids & set(days.index[days > 1]))[:1]:
        place = visits.place(visits.holds(name, code), name)
        problem = f"The visit '{code}' has several dates, so it cannot date its catch."
        advice = " Give each visit its own id, or the catch log its own dates."
        raise InputError(problem + advice, place.source, place.row, name)


class Hauls:
    """`of_visit` and `of_catch` give each row's haul. `rows` are the visits that could have one.

    `places` numbers the site and trap of the visits' rows, and then of the catch's.
    """

    def __init__(self, catch: Log, visits: Log, rows: Mask, span: Span) -> None:
        self.catch = catch
        self.log = visits
        self.rows = rows
        self.span = span
        self.knows_traps = False
        self.places = self._places()
        numbers = self._join()
        self.of_visit, self.of_catch = numbers[: len(visits)], numbers[len(visits) :]
        self.size = int(numbers.max(initial=0)) + 1
        self.visits: dict[int, list[Visit]] = defaultdict(list)

    def _places(self) -> Numbers:
        catch, visits = self.catch, self.log
        keys: list[NDArray[Any]] = [np.zeros(len(visits) + len(catch), dtype=bool)]
        for role in ("site", "trap"):
            ours, theirs = place_of(visits, role), place_of(catch, role)
            if set(ours.categories) & set(theirs.categories) - {""} or (
                role == "site" and catch.options.by_site
            ):
                keys.append(shared_numbers(ours, theirs))
                self.knows_traps |= role == "trap"
        return combined(*keys).astype(np.int32)

    def _join(self) -> Numbers:
        """Join by the finest key on which the logs agree: the visit's id, its time, or its day."""
        catch, visits = self.catch, self.log
        days = np.concatenate([visits.days(), catch.days()]).view(np.int64).astype(np.int32)
        by_day = combined(days, self.places)
        if len(set(by_day[: len(visits)][self.rows])) == self.rows.sum():
            return by_day
        finer: list[NDArray[Any]] = [np.concatenate([visits.moments("date"), catch.moments("date")])]
        if "visit" in catch.roles and "visit" in visits.roles:
            finer.insert(
                0, shared_numbers(visits.codes(visits.roles["visit"]), catch.codes(catch.roles["visit"]))
            )
            for log in (catch, visits):
                log.heeded.add(log.roles["visit"])
        joins = (combined(by_day, key) for key in finer)
        return next((join for join in joins if self._matched(join) == self._matched(by_day)), by_day)

    def _matched(self, numbers: Numbers) -> int:
        visited = np.zeros(numbers.max() + 1, dtype=bool)
        visited[numbers[: len(self.log)][self.rows]] = True
        return int(visited[numbers[len(self.log) :][self.catch.used]].sum())

    def fish(self) -> Floats:
        """The fish of every kind in each haul."""
        assert self.catch.fish is not None
        fish = np.where(self.catch.used & (self.catch.fish > 0), self.catch.fish, 0)
        return np.bincount(self.of_catch, fish, self.size).astype(float)

    def catch_of(self, hauls: list[int] | Numbers) -> Mask:
        chosen = np.zeros(self.size, dtype=bool)
        chosen[hauls] = True
        return chosen[self.of_catch] & self.catch.used

    def nights(self, haul: int) -> dict[date, float]:
        """The share of a haul's fish that goes to each night."""
        power: dict[date, float] = defaultdict(float)
        for visit in self.visits[haul]:
            for night in visit.nights:
                power[night] += visit.days * visit.gear / visit.length
        total = sum(power.values())
        return {night: part / total for night, part in power.items()} or {self.visits[haul][0].day: 1.0}

    def add(self, visit: Visit, haul: int | None = None) -> None:
        """Give a haul this visit. With no haul, it is a visit that caught nothing."""
        if haul is None:
            haul = self.size
            self.size += 1
        self.visits[haul].append(visit)

    def take(self, visits: list[Visit], operation: Operation) -> None:
        """Give each haul its visits, and settle the catch that no visit accounts for."""
        for visit in visits:
            self.add(visit, int(self.of_visit[visit.row]))
        self._follow_visits(operation)
        self._ask_about_orphans()
        self._ask_about_idle_traps(operation)

    def _follow_visits(self, operation: Operation) -> None:
        """A visit that is set aside takes its catch with it, and any visit whose catch is mixed with it."""
        log = self.log
        log.set_aside(operation.says["lost"] & self.rows, "its catch was not counted")
        hauls: dict[str, list[int]] = defaultdict(list)
        for row in np.flatnonzero(self.rows & ~log.used).tolist():
            haul = int(self.of_visit[row])
            mates = [visit for visit in self.visits[haul] if log.used[visit.row]]
            if operation.says["off"][row] and any(visit.length for visit in mates):
                continue
            hauls[log.reason(row)].append(haul)
            for visit in mates:
                log.set_aside([visit.row], f"another visit that day {log.reason(row)}")
                visit.length = 0
        for reason, numbers in hauls.items():
            self._leave_out(numbers, f"its visit is set aside: {reason}")

    def _leave_out(self, hauls: list[int] | Numbers, reason: str) -> None:
        self.catch.set_aside(self.catch_of(hauls), reason)
        for visit in (visit for haul in hauls for visit in self.visits[int(haul)]):
            visit.is_left_out = True

    def _ask_about_orphans(self) -> None:
        catch = self.catch
        orphans = catch.used & ~self.catch_of([haul for haul, visits in self.visits.items() if visits])
        catch.set_aside(orphans & ~within(catch.days(), self.span), OUTSIDE)
        if not (orphans := orphans & catch.used).any():
            return
        days = listed(np.unique(catch.days()[orphans]), 4)
        choices = {"aside": "Set this catch aside", "visit": "Count each such day as a visit after one night"}
        problem = f"There is a catch on {days}, but no visit."
        hint = catch.how_to_correct(orphans)
        place = catch.place(orphans, catch.roles["date"])
        choice = "aside"
        if fish := catch.fish_in(orphans):
            choice = catch.inquiry.ask(
                "orphan_rows", "catch.no-visit", problem, place, choices, fish=fish, hint=hint
            )
        if choice == "aside":
            catch.set_aside(orphans, "has no visit")
            return
        sites, places, traps = site_of(catch), place_of(catch, "site"), place_of(catch, "trap")
        rows = np.flatnonzero(orphans)
        for row in rows[first_rows(combined(self.of_catch[rows]))].tolist():
            visit = Visit(-1, sites[row], (places[row], traps[row]), catch.days()[row].item(), 1, 1.0)
            self.visits[int(self.of_catch[row])] = [visit]

    def _ask_about_idle_traps(self, operation: Operation) -> None:
        """Fish were taken from a trap that is not known to have fished."""
        fish = self.fish()
        fished = {(visit.trap, visit.day) for visit in self.all if visit.length}
        started: list[int] = []
        idle: list[int] = []
        for haul, visits in self.visits.items():
            if fish[haul] and not any((visit.trap, visit.day) in fished for visit in visits):
                is_start = any(operation.says[word][visits[0].row] for word in ("set", "service"))
                (started if is_start else idle).append(haul)
        choices = {
            "fished": "Count each as one night fished",
            "half": "Count each as half a night, as the trap had stopped",
            "aside": "Set that catch aside",
        }
        for hauls in filter(None, (started, idle)):
            first = [self.visits[haul][0] for haul in hauls]
            inside = [haul for haul in hauls if self.span[0] <= self.visits[haul][0].day <= self.span[1]]
            shown = [self.visits[haul][0] for haul in inside or hauls]
            days, place = listed(sorted({visit.day for visit in shown}), 4), self.log.place(shown[0].row)
            if hauls is started:
                problem = (
                    f"Visits that only set or serviced the trap took {fish[inside].sum():,.0f} fish ({days})."
                )
                choice = self.log.inquiry.assume(
                    "idle_catch", "catch.at-start", problem, place, choices, matters=inside
                )
            elif inside:
                problem = f"There is a catch on {days}, but 0 hours fished."
                choice = self.log.inquiry.ask(
                    "idle_catch", "catch.not-fished", problem, place, choices, fish=fish[inside].sum()
                )
            else:
                choice = "aside"
            if choice == "aside":
                self._leave_out(hauls, "the trap was not fishing")
            for visit in first if choice != "aside" else ():
                visit.length, visit.gear = 1, visit.gear or 1.0
                visit.days = 0.5 if choice == "half" else 1.0

    @property
    def all(self) -> list[Visit]:
        return [visit for visits in self.visits.values() for visit in visits]

    def lose(self, hauls: list[int] | Numbers, reason: str) -> None:
        """These hauls were fished, but their catch is not known."""
        self.catch.set_aside(self.catch_of(hauls), reason)
        for visit in (visit for haul in hauls for visit in self.visits[int(haul)]):
            visit.is_counted = False
            self.log.remark([visit.row] if visit.row >= 0 else [], "fished, but its catch is not known")

    def take_as_unfished(self, hauls: Numbers) -> None:
        self._leave_out(hauls, "the trap was not fishing")
        for visit in (visit for haul in hauls for visit in self.visits[int(haul)]):
            visit.length = 0
            self.log.remark([visit.row] if visit.row >= 0 else [], "not fished")
