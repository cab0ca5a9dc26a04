"""Which nights each trap fished. A night goes by the date of the morning that ends it."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from recapture.arrays import Floats
from recapture.grammar import listed, number_of
from recapture.logs.clock import times_of_day
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.operation import Operation
from recapture.logs.places import place_of, site_of
from recapture.logs.rows import Mask, combined
from recapture.notices import Remedy, Setting, remedy

Span = tuple[date, date]

SEASON_BREAK = 182  # days with no visit that end a season
_LATE_CHECK = 0.25  # of a day: a check this much later than the last still ends a single night
LONGEST_SET = 7  # nights, past which a log that does not say that the trap was pulled is not believed
_LONGEST_FIRST_SET = 30
_LONGEST_DEPLOYMENT = 366
_SHORT_SET = 3 / 24  # of a day; twice this is short in a log whose other sets go round the clock
_LONG_SET = 18 / 24
_DAY = timedelta(1)
_INSTANT = np.timedelta64(1, "us")


@dataclass
class Visit:
    """A visit to one trap, and the time for which it fished the catch that was taken out.

    `days` is that time in days, spread evenly over `length` nights that end on `day`.
    A visit that `is_left_out` has none, and its catch is set aside.
    """

    row: int
    site: str
    trap: tuple[str, str]
    day: date
    length: int = 0
    days: float = 0.0
    gear: float = 1.0
    is_counted: bool = True
    is_left_out: bool = False

    @property
    def nights(self) -> list[date]:
        return [self.day - back * _DAY for back in range(self.length)] if self.length != 1 else [self.day]


class Timekeeper:
    """Follows each trap from visit to visit. One that is set aside fished no nights, but emptied the trap."""

    def __init__(self, log: Log, operation: Operation, rows: Mask, span: Span, deployed: Mask) -> None:
        self.log = log
        self._deployed = deployed
        self.operation = operation
        self.span = span
        says = operation.says
        self.tells_when_set = bool(says["set"].any() or says["continued"].any())
        self._is_by_clock = operation.fishing & np.isnan(operation.hours)
        has_start = self.tells_when_set or "set_time" in log.roles or "set_date" in log.roles
        no_times = np.full(len(log), np.nan)
        sets, checks = times_of_day(log, self._is_by_clock) if has_start else (no_times, no_times)
        self._set_on = self._moments("set_date", sets)
        self._checked = self._moments("date", checks)
        self._reset = log.moments("reset").tolist()
        self._after_gaps: list[Visit] = []
        self._unbelieved: list[Visit] = []
        if "set_time" in log.roles and "set_date" not in log.roles:
            self._date_sets()
        self.visits = self._visits(rows)
        self._ask_about_overlaps()
        self._report_gaps()

    def _moments(self, role: str, clock: Floats) -> list[datetime | None]:
        log = self.log
        days = log.days(role if role in log.roles else "date")
        timed = days + (np.nan_to_num(clock) * 3600).round().astype("timedelta64[s]")
        # A midnight that was written down must not pass for a date with no time.
        moments = np.where(np.isnan(clock), log.moments(role), timed + (clock % 24 == 0) * _INSTANT)
        found: list[datetime | None] = moments.tolist()
        return found

    def _date_sets(self) -> None:
        """A time with no date is the last before the check. But 8:00 to 9:00 may be 25 hours."""
        log = self.log
        is_by_clock = self._is_by_clock
        days = {}
        for row, (set_on, checked) in enumerate(zip(self._set_on, self._checked, strict=True)):
            if set_on and checked:
                self._set_on[row] = set_on = set_on - _DAY if set_on >= checked else set_on
                if is_by_clock[row]:
                    days[row] = _days_between(set_on, checked)
        is_all_day = any(length > _LONG_SET for row, length in days.items() if _has_time(self._checked[row]))
        limit = 2 * _SHORT_SET if is_all_day else _SHORT_SET
        traps = combined(log.days(), *(place_of(log, role).codes for role in ("site", "trap")))
        is_alone = np.bincount(traps, is_by_clock)[traps] == 1
        for row in self._set_at_last_check(days) if is_all_day else ():
            if is_alone[row] and days[row] >= limit and (set_on := self._set_on[row]):
                self._set_on[row] = set_on - _DAY
                days[row] += 1
        if not (short := [row for row, length in days.items() if length < limit and is_alone[row]]):
            return
        choice = log.inquiry.ask(
            "effort_column",
            key_for(log.name, "short sets"),
            f"By the clock, {number_of(len(short), 'visit')} came under {limit * 24:g} hours after the set.",
            log.place(short, log.roles["set_time"]),
            {"overnight": "Take the trap as set the day before", "same-day": "Take it as set that day"},
            fish=log.fish_in(short),
            hint=" If these are the crew's hours, add " + Setting("column", "visits.set_time=none") + ".",
        )
        for row in short if choice == "overnight" else ():
            if set_on := self._set_on[row]:
                self._set_on[row] = set_on - _DAY

    def _set_at_last_check(self, days: dict[int, float]) -> list[int]:
        """The sets that seem to be of the day of their check, but at the very time of yesterday's."""
        checks = set(self._checked)
        return [
            row
            for row, length in days.items()
            if (set_on := self._set_on[row]) and length < 0.5 and set_on - _DAY in checks
        ]

    def _ask_about_overlaps(self) -> None:
        """One trap cannot fish most of a day twice over."""
        longest: dict[object, Visit] = {}
        again = [
            visit
            for visit in sorted(self.visits, key=lambda visit: -visit.days)
            if visit.days > _LONG_SET and longest.setdefault((visit.trap, visit.day), visit) is not visit
        ]
        if rows := [visit.row for visit in again if self._is_within(visit)]:
            days = listed(sorted({visit.day for visit in again}), 4)
            self.log.inquiry.ask(
                "impossible_effort",
                key_for(self.log.name, "overlap"),
                f"Two visits each give most of a day's fishing on {days}.",
                self.log.place(rows),
                {"once": "Count that time once, with all the catch"},
                hint=" If they are of two traps, add " + Setting("column", "visits.trap=NAME") + ".",
            )
        for visit in again:
            visit.days, visit.length = 0.0, 0

    def _visits(self, rows: Mask) -> list[Visit]:
        log = self.log
        sites = list(site_of(log))
        traps = list(zip(place_of(log, "site"), place_of(log, "trap"), strict=True))
        by_trap: dict[tuple[str, str], list[tuple[datetime, bool, int]]] = {}
        sets = self.operation.says["set"]
        for row in np.flatnonzero(rows).tolist():
            if checked := self._checked[row]:
                by_trap.setdefault(traps[row], []).append((checked, bool(sets[row]), row))
        visits = []
        for trap, checks in by_trap.items():
            emptied: datetime | None = None
            is_running = False
            for checked, _, row in sorted(checks):
                visit = Visit(row, sites[row], trap, checked.date())
                visits.append(visit)
                says = {meaning for meaning, found in self.operation.says.items() if found[row]}
                if "service" in says and not says & {"set", "end", "off"}:
                    continue
                if emptied and (checked - emptied).days > SEASON_BREAK:
                    emptied = None
                if log.used[row] and not says & {"set", "service", "off", "lost"}:
                    self._time(visit, checked, emptied, is_running)
                reset = self._reset[row]
                emptied = reset if reset and checked < reset < checked + _DAY else checked
                is_running = "set" in says or not (says & {"end", "service"})
        return visits

    def _time(self, visit: Visit, checked: datetime, emptied: datetime | None, is_running: bool) -> None:
        row = visit.row
        gap = (visit.day - emptied.date()).days if emptied else None
        days = self._stated_days(visit, checked, emptied, gap)
        if self.tells_when_set and math.isnan(self.operation.hours[row]):
            if days is None and emptied and is_running:
                days = _days_between(emptied, checked)
            longest = self.log.options.pulled_after or LONGEST_SET
            is_restarted = not is_running and self.operation.says["continued"][row] and (days or 2) > 1.5
            is_too_long = (days or 0) > longest + _LATE_CHECK and not self._deployed[row]
            if days is None or is_too_long or is_restarted:
                self._unbelieved.append(visit)
                days = 1.0
        elif days is None:
            days = self._by_rule(visit, gap if is_running or not gap else None)
        visit.gear = float(self.operation.gear[row])
        lost = float(self.operation.hours_lost[row]) / 24
        visit.days = max(days - lost, 0) * float(self.operation.share[row])
        if visit.days > 0 and visit.gear > 0:
            nights = math.ceil(days - _LATE_CHECK)
            visit.length = max(min(nights, nights if gap is None else gap), 1)

    def _stated_days(
        self, visit: Visit, checked: datetime, emptied: datetime | None, gap: int | None
    ) -> float | None:
        """The time fished, where the visit gives its hours or when the trap was set."""
        row = visit.row
        first = _LONGEST_DEPLOYMENT if self._deployed[row] else _LONGEST_FIRST_SET
        most = (first if gap is None else gap) + 1
        if not math.isnan(hours := float(self.operation.hours[row])):
            if 0 <= hours <= 24 * most:
                return hours / 24
            self._ask_about(
                visit, "hours", f"{hours:g} hours cannot have been fished since the visit before."
            )
            return 0.0
        if not (set_on := self._set_on[row]):
            return None
        days = _days_between(set_on, checked)
        if self.tells_when_set and (days <= 0 or not emptied or set_on < emptied):
            return None
        if 0 <= days < most:
            return days or float(not _has_time(checked))
        self._ask_about(
            visit, "set_date", f"A trap checked on {visit.day} cannot have been set on {set_on.date()}."
        )
        return 0.0

    def _ask_about(self, visit: Visit, role: str, problem: str) -> None:
        log = self.log
        if self._is_within(visit):
            column = log.roles.get(role)
            log.inquiry.ask(
                "impossible_effort",
                key_for(log.name, role, visit.day),
                problem,
                log.place(visit.row, column),
                {"aside": "Set the visit aside, with its catch"},
                hint=log.how_to_correct(visit.row, column),
            )
        log.set_aside([visit.row], "its time fished is impossible")

    def _is_within(self, visit: Visit) -> bool:
        return self.span[0] <= visit.day <= self.span[1]

    def _by_rule(self, visit: Visit, gap: int | None) -> float:
        options = self.log.options
        if gap is None or gap == 1:
            return 1.0
        if gap == 0:  # The day's first visit stands for its night.
            return 0.0
        self._after_gaps.append(visit)
        if options.nights is None or gap > (options.pulled_after or gap):
            return 1.0
        return float(gap if options.nights == "all" else min(int(options.nights), gap))

    def _report_gaps(self) -> None:
        log, inquiry = self.log, self.log.inquiry
        if unbelieved := list(filter(self._is_within, self._unbelieved)):
            rows = [visit.row for visit in unbelieved]
            log.remark(rows, "no start is recorded; taken as 1 night")
            inquiry.decide(
                "nights",
                f"{number_of(len(rows), 'check')} came with no start recorded, or over "
                f"{log.options.pulled_after or LONGEST_SET} nights after the visit before "
                f"({listed(sorted({visit.day for visit in unbelieved}), 4)}). Each is taken as one night.",
                log.place(rows),
            )
        if not (visits := list(filter(self._is_within, self._after_gaps))):
            return
        for visit in visits:
            log.remark([visit.row], f"follows a gap; taken as {number_of(visit.length, 'night')}")
        rows = [visit.row for visit in visits]
        if log.options.nights or self.operation.is_daily:
            nights = number_of(sum(visit.length for visit in visits), "night")
            statement = (
                f"{number_of(len(visits), 'visit')} after a gap gave no hours. They count as {nights}."
            )
            inquiry.decide("nights", statement, log.place(rows))
            return
        inquiry.ask(
            "nights",
            "nights",
            f"Visits that follow days with no visit give no hours ({listed((v.day for v in visits), 3)}), so "
            "their catch may be of one night or of several. How was the trap run?",
            log.place(rows),
            {},
            fish=log.fish_in(rows),
            others=_RULES,
        )


_RULES = (
    remedy("It was set the day before each such visit", nights="1"),
    remedy("It fished through every gap", nights="all"),
    remedy("It fished the last three nights at most", nights="3"),
    Remedy(
        "It fished through gaps of up to four nights",
        (Setting("nights", "all"), Setting("pulled_after", "4")),
    ),
)


def _has_time(moment: datetime | None) -> bool:
    return moment is not None and moment.time() != datetime.min.time()


def _days_between(start: datetime, end: datetime) -> float:
    """By the clock, where both have a time of day."""
    if _has_time(start) and _has_time(end):
        return (end - start) / _DAY
    return float((end.date() - start.date()).days)
