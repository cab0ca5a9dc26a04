"""Season tables in, seasons out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from recapture.errors import InputError
from recapture.grammar import listed, plural
from recapture.kinds import refuse_other_kind
from recapture.notices import caution
from recapture.options.keywords import keywords
from recapture.options.reading import ReadOptions
from recapture.season.data.releases import Releases
from recapture.season.data.season import Season, placed_on
from recapture.season.table.by_name import NamedColumns
from recapture.season.table.carried import Record, record_in, trials_in
from recapture.season.table.columns import Columns
from recapture.season.table.counts import RowCounts
from recapture.season.table.covariates import read_covariates
from recapture.season.table.effort import Fishing
from recapture.season.table.judging import judge
from recapture.season.table.lengths import StatedLengths
from recapture.season.table.matrix import as_lag_table
from recapture.season.table.names import is_known
from recapture.season.table.ranges import with_ranges_split
from recapture.season.table.seasons import SeasonKey, SeasonRows, rows_by_season
from recapture.season.table.strata import place
from recapture.season.table.stratum_labels import read_labels, row_numbers, with_whole_dates
from recapture.season.table.timeline import Placing, Timeline, over_limit
from recapture.season.table.trial_log import with_trial_log
from recapture.tables.blocks import stacked
from recapture.tables.grid import Source
from recapture.tables.questions import Unanswered
from recapture.tables.sheet import Sheet, read_sheet

_SIGNS_OF_OTHER_KINDS = {
    "missing_column",
    "ambiguous_column",
    "catch_unclear",
    "repeated_stratum",
    "repeated_strata",
}
Table = Source | Season | Sequence[Season]


@keywords(ReadOptions)
def read_seasons(source: Table, options: ReadOptions | None = None, **given: Any) -> tuple[Season, ...]:
    """Read and check a season table: a file, a DataFrame, or seasons that are already read.

    Returns a `Season` for each site and season: sites in alphabetical order, and seasons in order of time.

    Examples
    --------
    >>> table = pd.DataFrame({"Week": [9, 11], "Released": 50, "Recaps": 5, "Unmarked": [80, 120]})
    >>> (season,) = read_seasons(table)
    >>> season.strata, season.effort
    ((9, 10, 11), array([1., 0., 1.]))
    """
    log = given.pop("trial_log") if isinstance(given.get("trial_log"), pd.DataFrame) else None
    if options is None or given:
        options = replace(options or ReadOptions(), **ReadOptions.of(given).changed())
    if isinstance(source, Season):
        source = [source]
    if isinstance(source, Sequence) and not isinstance(source, str):
        if not source or not all(isinstance(season, Season) for season in source):
            raise InputError("Give one file, one DataFrame, or seasons that are already read.")
        # The model takes a site's seasons to lie together.
        seasons = sorted(source, key=lambda season: (season.site or "").casefold())
        return with_trial_log(tuple(seasons), options.trial_log if log is None else log, options)
    sheet = read_sheet(source, options, is_known)
    try:
        return seasons_in(sheet, options, log)
    except InputError as error:
        raise with_other_kind(error, sheet) from None


def with_other_kind(error: InputError, sheet: Sheet) -> InputError:
    """A table with odd names can look like something else, so what it lacks is still said."""
    kinds = {each.kind for each in getattr(error, "questions", [error.notice])}
    if error.source == sheet.source and kinds & _SIGNS_OF_OTHER_KINDS:
        try:
            refuse_other_kind(sheet, "fit")
        except InputError as other:
            problem = other.notice.problem + " As a season table, it cannot be read: " + error.notice.problem
            remedies = [*other.notice.remedies, *(each for each in error.notice.remedies if not each.command)]
            return InputError(problem, error.source, error.row, error.column, remedies, other.notice.kind)
    return error


def seasons_in(sheet: Sheet, options: ReadOptions, log: Source | None = None) -> tuple[Season, ...]:
    """`log` stands in for the file that `options.trial_log` would name."""
    trial_log = options.trial_log if log is None else log
    if problem := over_limit(0, len(sheet)):
        raise InputError(problem, sheet.source, kind="over_limit")
    sheet = as_lag_table(stacked(sheet), options.recovery_shift, options.stratum_days)
    sheet = with_whole_dates(with_ranges_split(sheet))
    record = record_in(sheet)
    columns, rows = _columns_in(sheet, options, record, trial_log is not None)
    timeline, fishing = _in_time(columns, rows)
    counts = RowCounts(columns, timeline, fishing)
    covariates, unreadable = read_covariates(sheet, columns.covariates)
    trials = trials_in(sheet, len(columns.lags))
    notes = (*sheet.notes, *columns.notes, *timeline.notes, *fishing.notes, *record.changes)
    renamed = {name: key for key, name in columns.covariates.items()}
    unused = tuple(renamed.get(name, name) for name in columns.unused)
    several_sites = len({key.site for key in rows}) > 1
    seasons = []
    for key, placing in zip(rows, timeline.placings, strict=True):
        singles = None if trials is None else _placed(trials, placing)
        season = Season(
            **placed_on(placing.axis),
            marked=placing.spread(counts.marked),
            recaptured=placing.spread(counts.recaptured),
            catch={name: placing.spread(values) for name, values in counts.catch.items()},
            unassigned=None if counts.unassigned is None else placing.spread(counts.unassigned),
            effort=placing.spread(fishing.effort, 0.0),
            gear=placing.spread(fishing.gear, 1.0),
            lagged=bool(columns.lags),
            covariates={name: placing.spread(values) for name, values in covariates.items()},
            unreadable=unreadable,
            trial_log=singles,
            recovery_shift=options.recovery_shift or record.recovery_shift,
            unused=unused,
            site=key.site,
            name=key.name,
            source=sheet.source,
            decisions=(*record.decisions, *record.changes),
        )
        own = _notes_on(season, placing, singles, key if several_sites else key._replace(site=None))
        seasons.append(replace(season, notes=(*dict.fromkeys(notes), *own)))
    if seasons[0].axis.dated:
        seasons.sort(key=lambda season: ((season.site or "").casefold(), season.strata[0]))
    return with_trial_log(tuple(seasons), trial_log, options)


def _columns_in(
    sheet: Sheet, options: ReadOptions, record: Record, has_log: bool
) -> tuple[Columns, SeasonRows]:
    columns = NamedColumns(sheet, options, record.groups, has_log)
    if columns.problem:
        raise columns.problem
    rows = rows_by_season(sheet, columns.roles.get("site"), columns.roles.get("season"))
    stratum = columns.roles.get("stratum")
    # Strata that repeat are another fault, and have their own advice.
    if (problem := over_limit(max(map(len, rows.values())), 0)) and (
        not stratum or columns.tell_rows_apart(stratum)
    ):
        raise InputError(problem, sheet.source, column=stratum, kind="over_limit")
    return columns, rows


def _in_time(columns: Columns, rows: SeasonRows) -> tuple[Timeline, Fishing]:
    """Read on past a question as far as can be, so as to ask all at once."""
    sheet = columns.sheet
    name = columns.roles.get("stratum")
    try:
        labels = read_labels(sheet, name) if name else row_numbers(sheet, list(rows.values()))
        judge(columns, labels, rows)
        lengths = StatedLengths(columns, labels, rows)
        columns.questions += lengths.questions
        timeline = place(sheet, name, labels, rows, columns.options.stratum_days, lengths.days)
        fishing = Fishing(columns, timeline)
    except Unanswered as more:
        columns.questions += more.questions
    except InputError:
        if not columns.questions:
            raise
    if columns.questions:
        raise Unanswered(columns.questions)
    return timeline, fishing


def _placed(trials: Releases, placing: Placing) -> Releases:
    """One season's trials, moved from their rows to their strata."""
    own = trials.take(np.isin(trials.position, placing.rows))
    stratum_of = {row: position for position, row in enumerate(placing.rows)}
    return replace(own, position=np.array([stratum_of[row] for row in own.position], int)).in_order()


def _notes_on(season: Season, placing: Placing, log: Releases | None, key: SeasonKey) -> Iterator[str]:
    if absent := [stratum for stratum, row in zip(season.strata, placing.rows, strict=True) if row < 0]:
        yield caution(
            "absent_rows", f"Strata{key.within} with no row are taken as not fished: {listed(absent)}."
        )
    back = season.recaptured.sum(axis=1)
    edited = np.zeros(len(season), bool)
    if log is not None:
        usable = log.position[(log.marked > 0) & ~np.isnan(log.recaptured).all(axis=1)]
        edited[usable] = ~log.add_up_to(season.marked, season.recaptured)[usable]
    # Crews often leave a cell empty for 0, and losing such trials makes the run too low.
    doubts = {
        "half_trial": (
            (season.marked > 0) & np.isnan(back) & (season.effort > 0),
            "Marks were released in {}, but the recaptures are empty, so no trial is used there. "
            "If none came back, write 0.",
        ),
        "recaptures_alone": (
            np.isnan(season.marked) & (back > 0),
            "There are recaptures in {}, but the number marked is empty, so no trial is used there. "
            "Recaptures belong in the row of their release.",
        ),
        "edited_trials": (
            edited,
            "In {}, the marks or recaptures are no longer the sums of the single trials that were imported, "
            "so the row is used as it stands.",
        ),
    }
    for kind, (where, note) in doubts.items():
        if found := [season.strata[position] for position in np.flatnonzero(where)]:
            yield caution(kind, note.format(f"{plural('stratum', len(found))} {listed(found)}{key.within}"))
