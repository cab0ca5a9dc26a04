"""How much of each row's stratum was fished, and with how much gear."""

from collections.abc import Callable

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.errors import InputError
from recapture.grammar import plural
from recapture.notices import Remedy, caution
from recapture.season.table.asking import ignore, question, read_as
from recapture.season.table.cells import fractions, gear_amounts, rows_with, yes_or_no
from recapture.season.table.columns import Columns
from recapture.season.table.names import units_in_a_day
from recapture.season.table.timeline import Timeline
from recapture.tables.content import are_parts_of_time, is_percent
from recapture.tables.questions import Unanswered

_MOST_GEAR = 100
_NEARLY_FULL = 0.8  # effort with no unit is plainly in days if some stratum is fished for this much of it
_MONTH_DAYS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])


class Fishing:
    """`effort` and `gear` have an entry for each row of the sheet."""

    def __init__(self, columns: Columns, timeline: Timeline) -> None:
        self.sheet = columns.sheet
        self.columns = columns
        self.timeline = timeline
        self.notes: list[str] = []
        effort = self._read("effort", self._as_share)
        gear = self._read("gear", self._as_gear)
        out = (effort == 0) | (gear == 0) | rows_with(self.sheet, columns.options.unfished)
        blank = "has a catch, but this cell is empty. Fill it in: 1 stands for the usual, in full."
        for role, values in [("effort", effort), ("gear", gear)]:
            if name := columns.roles.get(role):
                self._refuse(np.isnan(values) & columns.counted & ~out, name, lambda _: blank)
        self.effort = np.where(out, 0.0, np.where(np.isnan(effort), self._fished(), effort))
        self.gear = np.where(gear > 0, gear, 1.0)

    def _fished(self) -> Mask:
        """The rows with a catch; or those with a trial, in a season whose catch was not kept."""
        fished = self.columns.counted.copy()
        marked, recaptured = self.columns.trial_counts
        for placing in self.timeline.placings:
            rows = [row for row in placing.rows if row >= 0]
            if not fished[rows].any() and np.nansum(recaptured[rows]):
                fished[rows] = True if self.columns.lags else marked[rows] > 0
        return fished

    def _refuse(self, wrong: Mask, column: str, problem: Callable[[int], str], *remedies: Remedy) -> None:
        for row in np.flatnonzero(wrong)[:1]:
            text = f"Stratum {self.timeline.labels[row]} {problem(row)}"
            raise InputError(
                text, self.sheet.source, int(self.sheet.rows[row]), column, remedies, "bad_effort"
            )

    def _read(self, role: str, convert: Callable[[str], Floats]) -> Floats:
        if not (name := self.columns.roles.get(role)):
            return np.full(len(self.sheet), np.nan)
        values = convert(name)
        caught = self.columns.caught
        self._refuse(
            (values == 0) & (caught > 0),
            name,
            lambda row: f"has a catch of {caught[row]:,.0f} but {role} 0. Correct one or the other.",
        )
        return values

    def _as_gear(self, name: str) -> Floats:
        amounts = gear_amounts(self.sheet, name)
        values = self.sheet.numbers(name) if amounts is None else amounts
        self._refuse(
            (values < 0) | (values > _MOST_GEAR),
            name,
            lambda row: (
                f"has gear {values[row]:g}. Give the gear in the water relative to the usual: 0.5 for one "
                "trap of two."
            ),
            ignore(name, "If this is not gear, leave it out"),
        )
        return values

    def _as_share(self, name: str) -> Floats:
        form = self.columns.effort_as or ""
        if (shares := fractions(self.sheet, name)) is not None and are_parts_of_time(self.sheet.text(name)):
            return 1 - shares if form.endswith("missed") else shares
        in_a_day = units_in_a_day(form or name)
        if (flags := yes_or_no(self.sheet, name)) is not None:
            values = flags
        else:
            values = self.sheet.hours(name) if in_a_day == 24 else self.sheet.numbers(name)
        not_effort = ignore(name, "If this is not effort, leave it out")
        days = self._days(values / (in_a_day or 1))
        if not in_a_day and (values > 1).any():
            if is_percent(form or name) and not (values > 100).any():
                values = values / 100
            else:
                in_a_day = self._unit_of(values, days, name)
        unit = {1: "day", 1440: "minute"}.get(in_a_day or 0, "hour")
        full = in_a_day * days if in_a_day else np.ones(len(values))

        def out_of_range(row: int) -> str:
            if in_a_day:
                wanted = (
                    f"the time fished within the stratum, from 0 to {full[row]:g} {plural(unit, full[row])}"
                )
            else:
                wanted = "the share of the stratum that was fished, from 0 to 1"
            return f"has effort {values[row]:g}. Give {wanted}. More traps than usual go in a 'gear' column."

        self._refuse((values < 0) | (values > full), name, out_of_range, not_effort)
        if form.endswith("missed"):
            return np.asarray(1 - values / full)
        if in_a_day:
            length = (
                f"{full[0]:g} {plural(unit, full[0])}" if np.ptp(full) == 0 else f"each stratum's {unit}s"
            )
            note = (
                f"'{name}' is read as effort, out of {length}, so the estimate includes fish that "
                "passed in the rest."
            )
            self.notes.append(caution("effort_as_time", note, ignore(name, "If none did, leave it out")))
        return np.asarray(values / full)

    def _days(self, days_fished: Floats) -> Floats:
        """Numbered months are equal in the model, but time fished is out of the real month."""
        timeline = self.timeline
        if not timeline.monthly or timeline.lengths is not None or timeline.placings[0].axis.dated:
            return timeline.days
        days = _MONTH_DAYS[(np.array(timeline.labels, int) - 1) % 12]
        return np.where((days == 28) & (days_fished > 28), 29.0, days)

    def _unit_of(self, values: Floats, days: Floats, name: str) -> int:
        """Effort above 1 is time. Its unit is plain only in a table that gives the strata's lengths."""
        fullest = float(np.nanmax(values / days))
        if (self.timeline.lengths is not None or self.timeline.monthly) and _NEARLY_FULL <= fullest <= 1:
            return 1
        row = int(np.argmax(values > 1))
        answers = []
        if fullest <= 1:
            answers.append(read_as("It is the days that were fished", "days_fished", name))
        elif fullest <= 24:
            answers.append(read_as("It is the hours that were fished", "hours_fished", name))
        problem = (
            f"Stratum {self.timeline.labels[row]} has effort {values[row]:g}, which is not a share of the "
            "stratum from 0 to 1. Correct it, or say what the column holds."
        )
        if np.nanmax(values) == 100:
            answers.append(read_as("It is the percentage that was fished", "percent_fished", name))
        answers.append(ignore(name, "It is not effort"))
        raise Unanswered([question(self.sheet, "effort_unit", problem, name, *answers, position=row)])
