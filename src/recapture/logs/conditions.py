"""The user's conditions on rows."""

import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recapture.arrays import Floats
from recapture.errors import InputError, unknown
from recapture.grammar import listed
from recapture.logs.corrections import one_date
from recapture.logs.log import Log
from recapture.logs.roles import ROLES
from recapture.logs.vocabulary import NOT_MARKED, ORIGIN, TRAITS, UNRECORDED, blank_is_no
from recapture.notices import Setting
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.content import folded
from recapture.tables.values import is_missing, number_readings

FAILS, MEETS, UNKNOWN = 0, 1, -1
Verdicts = NDArray[np.int8]

_CONDITION = re.compile(rf"(?:({'|'.join(ROLES)})\.)?([^<>=!]+?)\s*(<=|>=|!=|==?|<|>)\s*(.*)", re.DOTALL)
_NEXT_CONDITION = re.compile(r",(?=\s*[^\W\d][^<>=!,]*(?:<|>|!?=))")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Condition:
    """A test such as `species=chinook|coho` or `catch.fork_length<=45`."""

    text: str
    log: str | None
    column: str
    sign: str
    values: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Condition":
        if not (found := _CONDITION.fullmatch(text)):
            raise InputError(
                Setting("where") + f" takes a column, one of = != < <= > >=, and a value; not '{text}'."
            )
        log, column, sign, values = found.groups()
        return cls(text, log, column, sign.replace("==", "="), tuple(v.strip() for v in values.split("|")))

    @property
    def reason(self) -> str:
        return f"does not meet {self.text}"

    @property
    def setting(self) -> Setting:
        return Setting("where", self.text)

    def column_in(self, log: Log) -> str | None:
        applies = self.log in (None, log.name) and log.name != "length_at_date"
        return log.column(self.column) if applies else None

    def on_place(self, log: Log) -> bool:
        name = self.column_in(log)
        return name is not None and name in (log.roles.get("site"), log.roles.get("trap"))

    def is_of_a_sample(self, log: Log, verdicts: Verdicts) -> bool:
        """Whether it tests what crews take from a sample of the fish, such as a length, run or stage."""
        name = log.must_have(self.column)
        if self.sign in _ORDERINGS or name == log.roles.get("length"):
            return True
        # Where no fish is known to meet it, only the exceptions may have been written down.
        return speaks_of(TRAITS, name) and not speaks_of(ORIGIN, name) and bool((verdicts == MEETS).any())

    def verdicts(self, log: Log) -> Verdicts:
        """Whether each row meets it. Where the cell is blank there is no telling."""
        name = log.must_have(self.column)
        log.rely_on(name)
        role = next((role for role, column in log.roles.items() if "date" in role and column == name), None)
        if role:
            wanted = [np.datetime64(one_date(value, self.setting)) for value in self.values]
            return self._compared(log.days(role), wanted)
        if self.sign in _ORDERINGS:
            limit = _number(self.values[0])
            if len(self.values) > 1 or isinstance(limit, str):
                raise InputError(self.setting + f": {self.sign} takes one number.")
            return self._compared(measured(log, name), [limit])
        return self._matched(log, name)

    def _compared(self, cells: NDArray[Any], wanted: list[Any]) -> Verdicts:
        if self.sign in _ORDERINGS:
            meets = _ORDERINGS[self.sign](cells, wanted[0])
        else:
            meets = np.isin(cells, wanted) == (self.sign == "=")
        return np.where(np.isnan(cells), UNKNOWN, meets).astype(np.int8)

    def _matched(self, log: Log, name: str) -> Verdicts:
        codes = log.codes(name)
        key = site_key if self.on_place(log) else _number
        wanted = {"" if _is_blank(value) else key(folded(value)) for value in self.values}
        blank_counts = "" in wanted or (not self.on_place(log) and blank_is_no(name, codes.categories))
        verdicts = [
            (key(code) in wanted) == (self.sign == "=") if code or blank_counts else UNKNOWN
            for code in codes.categories
        ]
        return np.array(verdicts, dtype=np.int8).take(np.asarray(codes.codes))


def _is_blank(value: str) -> bool:
    return is_missing(value) or folded(value) in UNRECORDED


def _number(text: str) -> float | str:
    return number_readings(text).get("point", text)


def site_key(name: str) -> str:
    """'Mill Creek' and 'mill' are one site."""
    return re.sub(r"\s+(creek|river|ck|cr|r)\.?$", "", name)


def holds_counts(log: Log, name: str) -> bool:
    """Whether a column has numbers that cannot be ticks."""
    return any(value > 1 for code in log.codes(name).categories for value in number_readings(code).values())


def measured(log: Log, name: str) -> Floats:
    values = log.numbers(name)
    if log.name != "catch" or name != log.roles.get("length"):
        return values
    # Some logs give fish that were only counted a length of 0, or that of the fish above.
    unmeasured = values <= 0
    if log.plus_share is not None:
        unmeasured |= log.plus_share == 1
    elif plus := log.roles.get("plus_count"):
        unmeasured |= ~log.holds(plus, "", *NOT_MARKED)
    return np.where(unmeasured, np.nan, values)


def conditions_by_log(texts: Iterable[str], logs: Mapping[str, Log]) -> dict[str, list[Condition]]:
    """A condition holds for each log that has its column, unless it names one."""
    found: dict[str, list[Condition]] = {name: [] for name in ROLES}
    for condition in (
        Condition.parse(part.strip()) for text in texts for part in _NEXT_CONDITION.split(text)
    ):
        columns = {name: column for name, log in logs.items() if (column := condition.column_in(log))}
        if not columns:
            named = [log for log in logs.values() if condition.log in (None, log.name)]
            raise unknown("column", condition.column, dict.fromkeys(c for log in named for c in log.columns))
        if (
            "catch" in columns
            and "visits" not in columns
            and columns["catch"] == logs["catch"].roles.get("date")
        ):
            raise InputError(
                condition.setting
                + " would turn these days' catch into zeros. Put the condition on the date of the "
                "visits, or use " + (Setting("start") + " and " + Setting("end") + ".")
            )
        if condition.sign == "=":
            _check_spelling(condition, [(logs[name], column) for name, column in columns.items()])
        for name in columns:
            found[name].append(condition)
    return found


def _check_spelling(condition: Condition, columns: list[tuple[Log, str]]) -> None:
    wanted = [value for value in condition.values if not _is_blank(value) and value[:1].isalpha()]
    present = [code for log, name in columns if wanted for code in log.codes(name).categories if code]
    for value in wanted:
        if site_key(folded(value)) not in map(site_key, present):
            raise unknown(f"{condition.column} called", value, list(dict.fromkeys(present))[:40])
    kept = set(map(folded, wanted))
    if close := {
        near for value in kept for near in get_close_matches(value, set(present) - kept, cutoff=0.85)
    }:
        columns[0][0].inquiry.warn(
            "near_miss",
            condition.setting
            + f" leaves out {listed(map(repr, sorted(close)))}. To count a spelling too, add it after |.",
        )


def keep(log: Log, conditions: Iterable[Condition], blank_fails: bool = True) -> None:
    """Set aside the rows that fail. A blank passes, unless a particular value is asked for."""
    for condition in conditions:
        verdicts = condition.verdicts(log)
        log.set_aside(verdicts == FAILS, condition.reason)
        if blank_fails and condition.sign == "=":
            log.set_aside(verdicts == UNKNOWN, f"has no {condition.column}")
        if log.name != "recaptures" and not log.used.any():
            name = log.must_have(condition.column)
            values = listed(map(repr, log.tally(name, ~log.used)), 12)
            raise InputError(
                "No row is left after " + condition.setting + f". This column holds {values}. Join spellings "
                "with |, or put the log's name before a condition that is meant for one log only.",
                log.sheets[0].source,
                column=name,
            )


def named_in(log: Log, conditions: Iterable[Condition]) -> set[str]:
    """The columns about which the user has spoken."""
    return {name for condition in conditions if (name := condition.column_in(log))}
