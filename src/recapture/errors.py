"""The errors that a user can cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message says why, and what to do.

    `source`, `row` (as a spreadsheet numbers it) and `column` point at the cell, where there is one.
    """

    def __init__(
        self, problem: str, source: str | None = None, row: int | None = None, column: str | None = None
    ) -> None:
        super().__init__(problem, source, row, column)
        self.problem, self.source, self.row, self.column = problem, source, row, column

    def __str__(self) -> str:
        place = [self.source, self.row and f"row {self.row}", self.column and f"column '{self.column}'"]
        where = ", ".join(part for part in place if part)
        return f"{where}: {self.problem}" if where else self.problem


class NothingToEstimate(InputError):
    """The counts say nothing of the run: there is no catch, or no recapture. No option is at fault."""


def unknown(kind: str, name: object, choices: Iterable[object]) -> InputError:
    """The error for a name that is not among the choices."""
    names = [str(choice) for choice in choices]
    close = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    return InputError(f"There is no {kind} '{name}'.{hint} Choose from: {', '.join(names) or '(none)'}.")


def check_level(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"The level is {level:g}, but must lie between 0 and 1: write 0.95 for 95%.")
    return level
