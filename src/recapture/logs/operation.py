"""How the trap was run up to each visit, and the questions that settle it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from recapture.arrays import Floats
from recapture.logs import vocabulary as words
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.rows import Mask

FEW_VALUES = 12
_MEANINGS = {
    "fished": "Count them as fished",
    "off": "Count them as not fished, and set any catch aside",
    "half": "Count them as fished for half the time, unless the log gives the time lost",
    "half-cone": "Count them as fished with half the gear",
    "lost": "Take their catch as not counted",
    "set": "Take them as visits that only set the trap",
    "end": "Take them as the last check before the trap was pulled",
    "service": "Take them as visits that did not empty the trap",
}
_LONGEST_DAY = 40  # hours between checks on two days in a row
_ABOUT_ONE = 1.1
_PART_DAY = 18  # hours
_CUT_SHORT = 0.85  # of the usual hours


class Operation:
    """How the trap was run up to each visit.

    Attributes
    ----------
    hours
        The hours fished, or NaN.
    hours_lost
        The hours since the last visit that were not fished, where the log gives those instead.
    share, gear
        The share of the time that was fished, and of the gear that was in the water.
    says
        The rows with each meaning, such as 'set' or 'off'.
    is_daily
        Whether each row speaks for its own day, so that a day with no row was not fished.
    """

    def __init__(self, log: Log, fish: Floats, settled: set[str]) -> None:
        self.log = log
        self.fish = fish
        self.days = log.days().astype(float)
        self.hours = log.hours(log.roles["hours"]) if "hours" in log.roles else np.full(len(log), np.nan)
        self.hours_lost = np.zeros(len(log))
        self.share = np.ones(len(log))
        self.gear = np.ones(len(log))
        self.says: dict[str, Mask] = defaultdict(lambda: np.zeros(len(log), dtype=bool))
        self.is_daily = False
        self.settled = settled

    @property
    def fishing(self) -> Mask:
        idle = self.says["off"] | self.says["set"] | self.says["service"] | self.says["lost"]
        fishing: Mask = self.log.used & ~idle & (self.share * self.gear > 0) & (self.hours != 0)
        return fishing

    def count_losses_once(self) -> None:
        """Hours that differ from the usual already allow for the time that another column gives as lost."""
        is_timed = ~np.isnan(self.hours)
        is_whole = is_timed & (self.share == 1) & (self.hours_lost == 0)
        usual = np.median(self.hours[is_whole]) if is_whole.any() else 24
        lost = self.hours_lost + (1 - self.share) * usual
        is_net = is_timed & (_odd_hours(self.hours + lost, usual) < _odd_hours(self.hours, usual))
        self.share[is_net] = 1
        self.hours_lost[is_net] = 0

    def cut_short(self, unusual: Mask) -> Mask:
        """The visits with clearly fewer hours than is usual among those that are not `unusual`."""
        others = self.fishing & ~np.isnan(self.hours) & ~unusual
        short: Mask = self.hours < _CUT_SHORT * (np.median(self.hours[others]) if others.any() else 24)
        return short

    def allows_for_loss(self, rows: Mask) -> Mask:
        """Of visits that lost some time, those whose hours or downtime already say how much."""
        is_timed = self.fishing & ~np.isnan(self.hours)
        is_short = self.cut_short(rows)
        if 2 * is_short[rows].sum() > is_timed[rows].sum():  # This crew writes the hours up to the stop.
            is_short = is_timed
        allowed: Mask = rows & (is_short | (self.hours_lost > 0) | (self.share < 1))
        return allowed

    def ask_about_summed_hours(self) -> None:
        """Daily visits of 48 hours are those of two traps."""
        rows = np.flatnonzero(self.log.used)
        rows = rows[np.argsort(self.days[rows], kind="stable")]
        daily = self.hours[rows[1:][np.diff(self.days[rows]) == 1]]
        if "trap" in self.log.roles or np.sum(daily > _LONGEST_DAY) < max(len(daily) / 10, 3):
            return
        traps = round(float(np.median(daily[daily > _LONGEST_DAY])) / 24)
        choice = self.log.inquiry.ask(
            "effort_column",
            key_for(self.log.name, "long hours"),
            f"Visits a day apart often give over {_LONGEST_DAY} hours.",
            self.log.place(column=self.log.roles.get("hours")),
            {"traps": f"Take them as the sum for {traps} traps", "ignore": "Ignore the hours"},
        )
        if choice == "traps":
            self.hours = self.hours / traps
        else:
            self.hours = np.full(len(self.log), np.nan)

    def ask_about_fractions(self) -> None:
        """A spreadsheet holds 23:30 hours as 0.98, and may save it so."""
        timed = self.fishing & (self.hours > 0)
        if timed.sum() < 3 or np.median(self.hours[timed]) > _ABOUT_ONE:
            return
        if timed.sum() > 2 * len(set(self.days[timed])):  # Many short sets a day are plausible.
            return
        choice = self.log.inquiry.ask(
            "effort_column",
            key_for(self.log.name, "few hours"),
            f"The trap usually fished {np.median(self.hours[timed]):.2g} hours a day.",
            self.log.place(column=self.log.roles.get("hours")),
            {"days": "Take these numbers as days", "hours": "Take them as hours"},
        )
        if choice == "days":
            self.hours = self.hours * 24

    def ask_about_blank_hours(self) -> None:
        """Where a trap fishes part of each day, a visit with no hours is hardly of a whole one."""
        is_blank = np.isnan(self.hours)
        blank, given = self.fishing & is_blank, self.hours[self.fishing & ~is_blank]
        is_timed = self.log.roles.keys() & {"set_date", "set_time"}
        if is_timed or not blank.any() or not len(given) or (usual := float(np.median(given))) > _PART_DAY:
            return
        choice = self.log.inquiry.ask(
            "effort_column",
            key_for(self.log.name, "no hours"),
            f"No hours are given for {self.log.how_many(blank, 'visit')}. Others usually give {usual:g}.",
            self.log.place(blank, self.log.roles.get("hours")),
            {"usual": f"Take each as {usual:g} hours", "whole": "Take each as a whole day"},
            fish=self.fish[blank].sum(),
        )
        if choice == "usual":
            self.hours = np.where(blank, usual, self.hours)

    def ask_about_values(self, name: str, known: Iterable[str] = (), has_usual: bool = False) -> bool:
        """Ask about each value but the usual one, which is that with the most fish."""
        log = self.log
        tally = log.tally(name, weights=self.fish + 1e-6)
        if len(tally) > FEW_VALUES and not known:
            return False
        if not words.blank_is_no(name, tally):
            tally.pop("", None)
        codes = [code for code in tally if code not in known][0 if has_usual else 1 :]
        if not codes or name in self.settled or self.is_ignored(name):
            return True
        for code in codes:
            rows = log.used & log.holds(name, code)
            problem = (
                f"There is {shown_code(code)} on {log.how_many(rows, 'visit')}, which may bear on the count."
            )
            self.ask(name, code, rows, problem, list(_MEANINGS))
        return True

    def is_ignored(self, name: str) -> bool:
        key = key_for(self.log.name, name)
        if key not in self.log.inquiry.answers:
            return False
        choices = {"ignore": "Ignore the column"}
        return bool(
            self.log.inquiry.assume("visit_code", key, "It varies.", self.log.place(column=name), choices)
        )

    def ask(
        self,
        name: str,
        code: str,
        rows: Mask,
        problem: str,
        meanings: list[str],
        fish: float = 0,
        is_minor: bool = False,
    ) -> None:
        log = self.log
        choices = choices_of(meanings)
        own = log.imported(rows)
        place = log.place(own if own.any() else rows, name)
        asked = ("visit_code", key_for(log.name, name, code), problem, place, choices)
        if is_minor:
            meaning = log.inquiry.assume(*asked, matters=own.any())
        else:
            meaning = log.inquiry.ask(*asked, fish=fish or self.fish[own].sum())
        self._mean(name, code, rows, meaning)

    def assume(
        self, name: str, code: str, rows: Mask, meaning: str, why: str = "", unless_caught: bool = False
    ) -> None:
        log = self.log
        rows = rows & log.used
        if not rows.any():
            return
        others = ["fished", "off", "half"] if meaning in ("fished", "off", "half") else ["fished"]
        choices = choices_of([meaning, *others])
        if unless_caught:
            choices["off"] = "Count them as not fished"
        written = log.codes(name)[int(rows.argmax())]
        own = log.imported(rows)
        problem = f"'{written}' is on {log.how_many(rows, 'visit')}.{why}"
        key = key_for(log.name, name, code)
        chosen = log.inquiry.assume(
            "visit_code", key, problem, log.place(own, name), choices, matters=own.any()
        )
        if unless_caught and key not in log.inquiry.answers:
            self.says["off"] |= rows
        else:
            self._mean(name, code, rows, chosen)

    def _mean(self, name: str, code: str, rows: Mask, meaning: str) -> None:
        self.log.heeded.add(name)
        self.says[meaning] |= rows
        if meaning == "off":
            self.log.set_aside(rows, f"not fished: {name} is {shown_code(code)}")


def choices_of(meanings: Iterable[str]) -> dict[str, str]:
    """What the user may say of some visits."""
    return {meaning: _MEANINGS[meaning] for meaning in meanings}


def _odd_hours(hours: Floats, usual: float) -> Floats:
    """How far each time is from that of one or more usual sets."""
    sets = np.maximum(np.round(hours / (usual or 24)), 1)
    odd: Floats = np.abs(hours - sets * usual)
    return odd


def shown_code(code: str) -> str:
    return f"'{code}'" if code else "a blank"
