"""How a season table was understood, cell by cell, for showing to whoever made it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from recapture.errors import InputError
from recapture.options.reading import ReadOptions
from recapture.season.data.season import Season
from recapture.season.table.by_name import NamedColumns
from recapture.season.table.carried import record_in
from recapture.season.table.judging import judge
from recapture.season.table.matrix import recovery_columns
from recapture.season.table.names import is_known
from recapture.season.table.reading import seasons_in, with_other_kind
from recapture.season.table.seasons import rows_by_season
from recapture.season.table.stratum_labels import read_labels, with_whole_dates
from recapture.tables.grid import Source
from recapture.tables.sheet import Sheet, read_sheet
from recapture.tables.sources import read_grid


@dataclass(frozen=True)
class Explanation:
    """What was made of a file. Rows are numbered as in a spreadsheet: row 1 is `cells[0]`.

    Attributes
    ----------
    cells
        Every cell as text, titles and totals included, in rows of one length.
    header_row
        None where no table was found.
    roles
        Each column's name, from left to right, with our name for it, or 'covariate' or 'not used'.
    skipped
        The rows that are not data, with what each holds.
    seasons
        Empty where there is a problem.
    problem
        The first thing to put right. Its `row` and `column` point into `cells` and `roles`.
    """

    cells: list[list[str]]
    header_row: int | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    skipped: Mapping[int, str] = field(default_factory=dict)
    seasons: tuple[Season, ...] = ()
    problem: InputError | None = None


def explain(source: Source, options: ReadOptions | None = None) -> Explanation:
    """Read a season table as far as it can be read. Bad input is returned, not raised.

    Examples
    --------
    >>> explain("examples/season.csv").roles["marked"]
    'marked'
    """
    options = options or ReadOptions()
    try:
        sheet = read_sheet(source, options, is_known)
    except InputError as problem:
        try:
            return Explanation(read_grid(source, options.sheet).text(), problem=problem)
        except InputError:
            return Explanation([], problem=problem)
    found = sheet.grid.text(), sheet.header_row, _roles(sheet, options), sheet.skipped
    try:
        return Explanation(*found, seasons=seasons_in(sheet, options))
    except InputError as problem:
        return Explanation(*found, problem=with_other_kind(problem, sheet))


def _groups_in(sheet: Sheet) -> tuple[str, ...]:
    try:
        return record_in(sheet).groups
    except InputError:
        return ()


def _roles(sheet: Sheet, options: ReadOptions) -> dict[str, str]:
    with suppress(InputError):
        sheet = with_whole_dates(sheet)
    columns = NamedColumns(sheet, options, _groups_in(sheet), options.trial_log is not None)
    if not columns.problem and (stratum := columns.roles.get("stratum")):
        with suppress(InputError):
            rows = rows_by_season(sheet, columns.roles.get("site"), columns.roles.get("season"))
            judge(columns, read_labels(sheet, stratum), rows)
    roles = dict.fromkeys(sheet.columns, "not used") | dict.fromkeys(columns.covariates.values(), "covariate")
    roles |= {name: role for role, name in columns.roles.items() if name in columns.used}
    roles |= {name: f"lag{lag}" for lag, name in enumerate(columns.lags)}
    roles |= {name: key for key, name in columns.catch.items()}
    if recoveries := recovery_columns(sheet):
        roles |= {next(iter(roles)): "stratum"} | {
            name: f"recovered in {at}" for name, at in recoveries.items()
        }
    return roles
