"""What an import gives back."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from recapture.files import PathLike, atomic
from recapture.logs.answers import save_answers
from recapture.notices import Caution, Notice
from recapture.options.importing import ImportOptions

_FORMULA_SIGNS = ("=", "+", "-", "@")


@dataclass(frozen=True, eq=False, kw_only=True)
class Imported:
    """A season table built from logs.

    Attributes
    ----------
    table
        A row for each stratum, ready for `recapture.fit`. It carries the groups, trials and decisions.
    trials
        A row for each trial, with the share of its marks' passage that was fished as `effort`,
        and its `origin` if the logs give it.
    account
        A row for each row of each log: `log`, `file`, `row` (as a spreadsheet numbers it), `used`, `reason`
        and `fish`.
    groups
        The columns into which the catch is split; empty if it is not.
    decisions
        How the logs were read. A decision's remedies are the other ways to read them.
    warnings
        What deserves a look.
    unused
        For each log, the columns that made no difference.
    options
        The options, with any that came from a file of answers.

    Examples
    --------
    >>> logs = recapture.import_logs(export="camp.zip", answers="answers.toml")  # doctest: +SKIP
    >>> recapture.fit(logs.table)  # doctest: +SKIP
    """

    table: pd.DataFrame
    trials: pd.DataFrame
    account: pd.DataFrame
    groups: tuple[str, ...]
    decisions: tuple[Notice, ...]
    warnings: tuple[Caution, ...]
    unused: Mapping[str, tuple[str, ...]]
    options: ImportOptions

    def summary(self) -> pd.DataFrame:
        """The number of `rows` in each log with each fate, the `first_row` of them, and their `fish`."""
        fates = self.account.groupby(["log", "used", "reason"], observed=True)
        summary = fates["row"].agg(rows="size", first_row="first").assign(fish=fates["fish"].sum(min_count=1))
        summary = summary.reset_index().astype({"reason": str})
        summary = summary.sort_values(["log", "used", "reason"], ascending=[True, False, True])
        return pd.DataFrame(summary.astype({"log": str}).reset_index(drop=True))

    def save(self, path: PathLike) -> None:
        """Write the table as CSV."""
        _write(self.table, path)

    def save_account(self, path: PathLike) -> None:
        """Write the account as CSV."""
        texts = {name: self.account[name].map(_as_text) for name in ("file", "reason")}
        _write(self.account.assign(**texts), path)

    def save_answers(self, path: PathLike) -> None:
        """Write the options as TOML, to be given as `answers` next time."""
        save_answers(self.options, path)


def _as_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.startswith(_FORMULA_SIGNS) else text


def _write(frame: pd.DataFrame, path: PathLike) -> None:
    with atomic(path) as scratch:
        frame.to_csv(scratch, index=False)
