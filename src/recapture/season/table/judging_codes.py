"""Columns of codes or remarks that may say that a stratum was not fished, or that its trial is void."""

from collections import Counter

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.grammar import listed, number_of
from recapture.notices import Remedy, caution, remedy
from recapture.season.table.asking import ignore
from recapture.season.table.cells import amounts, codes, yes_or_no
from recapture.season.table.columns import Columns
from recapture.season.table.evidence import missing_catch, missing_recaptures
from recapture.season.table.vocabulary import (
    EXCLUDED,
    FILLED_IN,
    FISHING,
    INCLUDED,
    NOT_FISHING,
    SPECIES,
    VOID,
    speaks_of,
)
from recapture.tables.content import YES, is_surroundings

_STOPPED = r"out|off|down|pulled|raised|removed|stopped|closed|inactive|outage|broken|jammed|sunk"
_TRIAL = r"trials?|tests?|releases?|efficiency|marks?"
_OUT = rf"{NOT_FISHING}|(trap|cone|gear|weir) (was )?({_STOPPED})|no (fishing|trapping)"
_IN_PART = r"partial\w*|part|half|incomplete|intermittent"
_TURNING = r"rpms?|revs?|revolutions?|rotations?|counter"
# These are empty when the catch is, whatever the cause.
_OF_THE_CATCH = r"fish|catch|cpue|per|measured|length|fl|weight|stage|run|origin|morts?|species|efficiency"
_MOST_CODES = 8


def judge_codes(columns: Columns, names: list[str], times: Floats) -> None:
    """`times` puts the rows in order."""
    if names and columns.catch:
        codes = _Codes(columns, times)
        for name in names:
            codes.judge(name)


class _Codes:
    def __init__(self, columns: Columns, times: Floats) -> None:
        self.columns = columns
        self.sheet = columns.sheet
        self.times = times
        self.caught = columns.caught
        self.marked, self.recaptured = columns.trial_counts
        self.trials = (self.marked > 0) & ~np.isnan(self.recaptured)
        effort = amounts(self.sheet, columns.roles["effort"]) if "effort" in columns.roles else None
        self.fished = columns.counted if effort is None else columns.counted & (effort > 0)
        self.in_full = (
            self.fished if effort is None else self.fished & (effort >= effort[self.fished].max(initial=0))
        )

    def judge(self, name: str) -> None:
        held = np.array(codes(self.sheet, name))
        flags = yes_or_no(self.sheet, name)
        is_background = is_surroundings(name)
        if flags is not None and not is_background and speaks_of(f"{INCLUDED}|{EXCLUDED}", name):
            self._judge_flag(name, held, flags)
            return
        tally = Counter(held.tolist())
        is_coded = not is_background and len(tally) <= min(_MOST_CODES, len(held) / 2)
        if not is_background and speaks_of(SPECIES, name) and len(set(held[self.caught > 0])) > 1:
            problem = f"'{name}' has several values, and a table is for one kind of fish."
            self.columns.ask(
                "several_species", problem, name, remedy("Give each its own table"), ignore(name)
            )
            return
        values = [
            value for value in tally if is_coded or not value.replace(".", "").isdecimal() or value == "0"
        ]
        if len(values) > 50 * _MOST_CODES:
            return
        weighed = values if is_coded and not speaks_of(_OF_THE_CATCH, name) else []
        if not weighed and "0" in values and speaks_of(_TURNING, name):
            weighed = ["0"]
        unfished = [value for value in values if self._says_unfished(name, value, held == value, is_coded)]
        unfished += [value for value in weighed if value not in unfished and self._lacks_catch(held == value)]
        void = [value for value in values if self._says_void(value, held == value, is_background)]
        void += [value for value in weighed if value not in void and self._lacks_recaptures(held == value)]
        if unfished:
            rows = np.isin(held, unfished) & self.fished
            problem = (
                f"'{name}' is {listed(map(repr, unfished))} in {number_of(int(rows.sum()), 'stratum')} "
                f"with a catch of {self.caught[rows].sum():,.0f}, where the trap may have been out."
            )
            in_part = remedy("If they were fished in part, give their share in a column 'effort'")
            self.columns.ask(
                "perhaps_unfished", problem, name, _unfished(name, unfished), in_part, ignore(name), rows=rows
            )
        elif void:
            rows = np.isin(held, void) & self.trials
            problem = (
                f"'{name}' is {listed(map(repr, void))} for {number_of(int(rows.sum()), 'trial')}, with "
                f"{self.recaptured[rows].sum():,.0f} of {self.marked[rows].sum():,.0f} marks recaptured."
            )
            self.columns.ask(
                "perhaps_void", problem, name, _void(name, void), ignore(name, "They count"), rows=rows
            )

    def _judge_flag(self, name: str, held: np.ndarray, flags: Floats) -> None:
        """A flag that keeps or drops is plainly about trials if it says so, or is filled only beside them."""
        dropped = flags == (1 if speaks_of(f"{EXCLUDED}|not", name) else 0)
        values = list(dict.fromkeys(held[dropped].tolist()))
        others = ~(self.marked > 0)
        only_beside_trials = (
            others.any() and np.isnan(flags[others]).all() and not np.isnan(flags[~others]).any()
        )
        if speaks_of(_TRIAL, name) or only_beside_trials:
            if (rows := dropped & self.trials).any():
                self.columns.void |= rows
                where = listed(self.sheet.rows[row] for row in np.flatnonzero(rows))
                note = f"'{name}' leaves out {number_of(int(rows.sum()), 'trial')} (row {where})."
                self.columns.notes.append(
                    caution("void_trials", note, ignore(name, "To keep them, ignore it"))
                )
                self.columns.judged.add(name)
        elif (rows := dropped & (self.trials | self.fished)).any():
            answers = [_void(name, values)] if (rows & self.trials).any() else []
            if (rows & self.fished).any():
                answers.append(_unfished(name, values))
            problem = f"'{name}' seems to leave out {number_of(int(rows.sum()), 'row')}."
            self.columns.ask("perhaps_excluded", problem, name, *answers, ignore(name), rows=rows)

    def _says_unfished(self, name: str, value: str, rows: Mask, is_coded: bool) -> bool:
        is_empty = (rows & self.fished & (self.caught == 0)).any()
        if is_coded and value in ("1", "y", "yes", "true", "x") and speaks_of(f"{_STOPPED}|{_IN_PART}", name):
            return bool(is_empty or (rows & self.in_full).any())
        if is_coded and (speaks_of(FILLED_IN, value) or (value in YES and speaks_of(FILLED_IN, name))):
            return bool((rows & self.fished).any() and (self.fished & ~rows).any())
        if is_coded and speaks_of(f"{_OUT}|{_STOPPED}|{_IN_PART}", value):
            is_status = speaks_of(f"{FISHING}|status|state|condition|trap|flag|code", name)
            return bool(is_empty or (is_status and (rows & self.in_full).any()))
        return bool((is_empty or (rows & self.in_full).any()) and speaks_of(_OUT, value))

    def _says_void(self, value: str, rows: Mask, is_remark: bool) -> bool:
        return bool(
            (rows & self.trials).any()
            and speaks_of(VOID, value)
            and (not is_remark or speaks_of(f"{_TRIAL}|void", value))
        )

    def _lacks_catch(self, rows: Mask) -> bool:
        these = rows & self.fished
        if self.caught[these].any():
            return False
        return bool(missing_catch(self.times, self.caught, these, self.fished & ~rows))

    def _lacks_recaptures(self, rows: Mask) -> bool:
        trials = self.trials
        if not (rows & trials).any() or self.recaptured[rows & trials].any():
            return False
        return bool(missing_recaptures(self.marked[trials], self.recaptured[trials], rows[trials]))


def _unfished(name: str, values: list[str]) -> Remedy:
    return remedy("Take those strata as not fished", unfished=f"{name}={','.join(values)}")


def _void(name: str, values: list[str]) -> Remedy:
    return remedy("Leave those trials out", void=f"{name}={','.join(values)}")
