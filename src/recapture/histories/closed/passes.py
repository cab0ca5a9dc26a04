"""Reading removals: a column for each pass, a row for each pass, or a row for each fish."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Integers, Mask
from recapture.errors import InputError
from recapture.grammar import listed
from recapture.histories.captures import visits_in
from recapture.histories.closed import populations
from recapture.histories.closed.reading import long_enough, table_of
from recapture.histories.closed.study import Study
from recapture.histories.covariates import covariates_in
from recapture.histories.reading import read_records_sheet
from recapture.histories.records import LOST, MOST_VISITS, Histories
from recapture.histories.tallies import possible_counts, tally_column
from recapture.kinds import columns, mark_text, refuse_other_kind
from recapture.notices import Setting, remedy
from recapture.options.closed import PassOptions, numbers_in
from recapture.tables.grid import Source
from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of

_APART = populations.WATERS, populations.REACHES, populations.SPECIES, populations.TIMES
_EFFORT = re.compile(r"(?:pass|p)?(\d*)(?:effort|eff|seconds|secs?|minutes|time|shocktime|e)(?:pass|p)?(\d*)")
# After a catch larger than this, a pass would hardly have caught nothing.
_MOST_BEFORE_EMPTY = 10


def read_passes(source: Source | Sheet | None, options: PassOptions) -> Study:
    if (source is None) == (not options.catches):
        raise InputError("Give either a file or " + Setting("catches", "38,26,12") + ".")
    if source is None:
        source = pd.DataFrame({"catch": numbers_in("catches", options.catches)})
        if (source["catch"] % 1 > 0).any():
            raise InputError(Setting("catches") + " takes whole numbers.")
    if not isinstance(source, Sheet) and mark_text(source) is not None:
        refuse_other_kind(source, "removal")
    sheet = source if isinstance(source, Sheet) else read_records_sheet(source, options)
    names = columns.pass_columns(sheet)
    # A few fish in each of a few reaches look like histories, unless the names say otherwise.
    is_few = len(sheet) <= 20 and not columns.find(sheet, "tag")
    if not options.column and not (names and is_few and re.search("pass|first|run|catch", key_of(names[0]))):
        refuse_other_kind(sheet, "removal")
    study = _column_a_pass(sheet, names, options) if names else _row_a_pass(sheet, options)
    if options.effort:
        if len(effort := numbers_in("effort", options.effort)) != study.effort.shape[1] or min(effort) == 0:
            raise InputError(
                Setting("effort") + f" needs a number above 0 for each of {study.effort.shape[1]} passes."
            )
        study = replace(study, effort=study.looked * np.array(effort))
    if not study.histories.animals:
        raise InputError("Nothing was caught, so nothing can be estimated.", sheet.source, kind="no_animals")
    if study.looked.sum(axis=1).max() < 2:
        raise InputError("There is only one pass, and two are needed.", sheet.source, kind="one_pass")
    usual = study.effort.sum(axis=1) / study.looked.sum(axis=1)
    return long_enough(replace(study, effort=np.round(study.effort / usual[:, None], 12)), options)


def _column_a_pass(sheet: Sheet, names: list[str], options: PassOptions) -> Study:
    """Each row is a population."""
    catches = np.column_stack([sheet.counts(name) for name in names])
    made = ~np.isnan(catches)
    for row, visit in np.argwhere(~made & (np.cumsum(made[:, ::-1], axis=1)[:, ::-1] > 0))[:1]:
        raise sheet.error("This pass is blank, but a later one is not. Write 0 for none.", row, names[visit])
    for row in np.flatnonzero(~made.any(axis=1))[:1]:
        raise sheet.error("This row has no catch. Write 0 for none, or delete the row.", row, names[0])
    efforts = {int(named[1] + named[2]): name for name in sheet.columns
               if (named := _EFFORT.fullmatch(key_of(name))) and named[1] + named[2]}  # fmt: skip
    effort = made.astype(float)
    if set(efforts) >= set(range(1, len(names) + 1)):
        effort = np.column_stack([_effort(sheet, efforts[k + 1], made[:, k]) for k in range(len(names))])
    covariates = covariates_in(sheet, [*names, *efforts.values()])
    covariates = _with_reach_length(covariates)
    by = populations.chosen_columns(options.by, covariates, sheet.source)
    evident = (
        populations.varying(covariates, *_APART, populations.AGES)
        or [
            str(name)
            for name in covariates
            if covariates[name].dtype == object and covariates[name].is_unique
        ][:1]
    )
    evident = [name for name in evident if covariates[name].notna().all()]
    naming = next(([name] for name in [*by, *evident] if covariates[name].is_unique), evident)
    apart = list(dict.fromkeys([*by, *naming]))
    found, population = populations.split(
        covariates, apart, by, sheet.source, np.asarray(sheet.rows), each_row=True
    )
    row, visit = np.nonzero(made)
    return _study(
        sheet, covariates, found, population, row, visit, catches[made], effort[np.argsort(population)]
    )


def _with_reach_length(covariates: pd.DataFrame) -> pd.DataFrame:
    """A plain 'length', once it is known not to be a fish's."""
    names = [name for name in covariates if key_of(str(name)) in ("length", "lengthm")]
    return covariates.rename(columns={name: f"reach {name}" for name in names[:1]})


def _effort(sheet: Sheet, name: str, needed: Mask) -> Floats:
    effort = sheet.numbers(name)
    for row in np.flatnonzero(needed & ~(effort > 0))[:1]:
        raise sheet.error("A pass's effort must be above 0. Fill it in.", row, name)
    return np.where(needed, effort, 0)


def _row_a_pass(sheet: Sheet, options: PassOptions) -> Study:
    """A row is a pass's catch, or one fish of it."""
    counted = columns.find(sheet, "caught") or tally_column(sheet)
    when = columns.find(sheet, "pass") or columns.find(sheet, "visit") or columns.find(sheet, "date")
    if not (counted or when):
        raise InputError(
            "No passes were found. They may be a column for each (pass1, pass2), a row for each with its "
            f"'catch', or a row for each fish with its 'pass'. "
            f"The columns are {listed(map(repr, sheet.columns), 20)}.",
            sheet.source,
            remedies=[remedy("Say which column is the pass, or the catch", column=None)],
            kind="no_passes",
        )
    timed = columns.find(sheet, "effort")
    covariates, rows = covariates_in(sheet, [counted, when, timed]), np.asarray(sheet.rows)
    count = sheet.counts(counted) if counted else np.ones(len(sheet))
    if counted and columns.find(sheet, "length") and when and not sheet.matches("catch"):
        count = np.where(
            np.isnan(count) & ~np.isnan(sheet.numbers(str(columns.find(sheet, "length")))), 1, count
        )
    for row in np.flatnonzero(np.isnan(count))[:1]:
        raise sheet.error("The catch is missing. Write 0 for none, or delete a pass not made.", row, counted)
    for name in populations.varying(covariates, populations.SPECIES):
        # A row that says 'no fish' is a catch of 0, of any species.
        is_empty = (
            covariates[name]
            .map(lambda label: key_of(str(label)) in {*populations.NO_FISH, "none"})
            .to_numpy(bool)
        )
        if is_empty.any() and not is_empty.all():
            covariates.loc[is_empty, name] = covariates[name][~is_empty].mode()[0]
            count = np.where(is_empty, 0, count)
    order = visits_in(sheet, when).of_row if when else np.arange(len(sheet))
    by = populations.chosen_columns(options.by, covariates, sheet.source)
    passes = pd.Series(order)
    evident = [
        name
        for name in populations.varying(covariates, *_APART)
        if (passes.groupby(covariates[name]).transform("nunique") > 1).mean() > 0.5
        and not (
            name in populations.varying(covariates, populations.TIMES)
            and when
            and _runs_on(passes, covariates[name])
        )
    ]
    apart = populations.apart(options.by, by, evident)
    found, population = populations.split(covariates, apart, by, sheet.source, rows)
    is_numbered = when is not None and when == columns.find(sheet, "pass")
    if is_numbered and all(
        text.isdecimal() and 0 < int(text) <= 20 for text in columns.distinct(sheet, str(when))
    ):
        visit = sheet.counts(str(when)).astype(int) - 1
    else:
        visit = order if is_numbered else passes.groupby(population).rank("dense").to_numpy(int) - 1
    if visit.max() >= MOST_VISITS:
        raise sheet.error(f"There are over {MOST_VISITS} passes. Number them in a column 'pass'.")
    if not pd.DataFrame({"population": population, "visit": visit}).duplicated().any():
        if counted:
            covariates = _with_reach_length(covariates)
        else:
            _ask_for_catch(sheet, [when, *apart])
    place = np.array(found.place)
    made, notes = _passes_made(found, place[population], visit, count, bool(counted), options)
    effort = made.astype(float)
    if timed:
        stated = pd.Series(sheet.numbers(timed)).groupby([place[population], visit]).max()
        effort[made] = np.nan
        effort[*np.array(stated.index.tolist()).T] = stated
        for row in np.flatnonzero(~(effort[place[population], visit] > 0))[:1]:
            raise sheet.error("A pass's effort must be above 0. Fill it in.", row, timed)
        typical = np.nanmean(np.where(made, effort, np.nan), axis=1, keepdims=True)
        effort = np.where(np.isnan(effort), typical, effort)
    study = _study(sheet, covariates, found, population, np.arange(len(sheet)), visit, count, effort[place])
    return study.noting(*notes)


def _ask_for_catch(sheet: Sheet, used: list[str | None]) -> None:
    """With a single row for each pass, the rows are hardly single fish."""
    if names := possible_counts(sheet, used):
        raise sheet.error(
            f"Each pass has one row, but no column is called 'catch'. It may be {listed(map(repr, names))}.",
            remedies=[remedy(f"'{name}' is the catch", column=f"caught={name}") for name in names[:6]],
            kind="tally",
        )


def _runs_on(passes: "pd.Series[int]", times: pd.Series) -> bool:
    """Whether the passes go on from one date or month to the next, and do not begin anew."""
    return bool((passes.groupby(times).min() > 0).mean() >= 0.5)


def _passes_made(
    found: populations.Populations,
    place: Integers,
    visit: Integers,
    count: Floats,
    is_counted: bool,
    options: PassOptions,
) -> tuple[Mask, list[str]]:
    """As (place, pass). A list of fish has no row for an empty pass, nor for one that was not made."""
    passes = options.passes or int(visit.max()) + 1
    if not visit.max() < passes <= MOST_VISITS:
        raise InputError(Setting("passes") + f" is {passes}, but the file has {visit.max() + 1}.")
    final = pd.Series(visit).groupby(place).max().to_numpy()
    is_short = final < passes - 1
    is_listed_in_full = is_counted and (
        (count == 0).any() or len(set(zip(place, visit, strict=True))) == len(count)
    )
    last_catch = np.bincount(place, count * (visit == final[place]))
    is_empty = is_short & (
        bool(options.passes)
        | (last_catch * (passes - 1 - final) <= _MOST_BEFORE_EMPTY) & (not is_listed_in_full)
    )
    made = np.arange(passes) <= np.where(is_empty, passes, final)[:, None]
    notes = []
    if not (options.passes or is_listed_in_full):
        for which, meaning in (
            (is_empty, "to have caught nothing"),
            (is_short & ~is_empty, "not to have been made"),
        ):
            if names := [label for label, own in zip(found.labels, found.place, strict=True) if which[own]]:
                notes.append(f"The last passes of {listed(names)} have no rows, and are taken {meaning}.")
    return made, notes


def _study(
    sheet: Sheet,
    covariates: pd.DataFrame,
    found: populations.Populations,
    population: Integers,
    row: Integers,
    visit: Integers,
    count: Floats,
    effort: Floats,
) -> Study:
    """A catch is a record of animals that were all lost on capture."""
    passes = np.arange(effort.shape[1])
    histories = Histories(
        sheet.source,
        (LOST * (passes == visit[:, None])).astype(np.int8),
        count.astype(int),
        tuple(str(k + 1) for k in passes),
        covariates.iloc[row].reset_index(drop=True),
        np.asarray(sheet.rows)[row],
        notes=sheet.notes,
    )
    return Study(
        histories=histories,
        populations=found,
        population=population[row],
        effort=effort,
        table=table_of(sheet),
        is_removal=True,
    )
