"""Reading capture histories, in whichever layout they were kept."""

from dataclasses import replace

import numpy as np

from recapture.arrays import Integers
from recapture.errors import InputError, unknown
from recapture.grammar import listed
from recapture.histories.captures import from_captures, visits_in
from recapture.histories.covariates import covariates_in
from recapture.histories.inp import read_inp
from recapture.histories.losses import losses_in
from recapture.histories.records import LOST, NOT_LOOKED, UNSEEN, Histories, lose_at_last_capture
from recapture.histories.strings import codes_of
from recapture.histories.tags import with_one_tag_column
from recapture.histories.tallies import count_column
from recapture.kinds import columns, mark_text
from recapture.notices import remedy
from recapture.options.histories import HistoryOptions
from recapture.options.reading import SheetOptions
from recapture.tables import limits
from recapture.tables.grid import Source
from recapture.tables.sheet import Sheet, read_sheet


def read_histories(source: Source, options: HistoryOptions | None = None) -> Histories:
    """Read MARK's .inp, or a table with a history string, a column for each visit or a row for each capture.

    Examples
    --------
    >>> import pandas as pd
    >>> read_histories(pd.DataFrame({"ch": ["011", "110"], "freq": [4, -1]})).animals
    5
    """
    options = options or HistoryOptions()
    if (text := mark_text(source)) is not None:
        return _chosen_visits(read_inp(text, str(source), options), options)
    return histories_in(read_records_sheet(source, options), options)


def read_records_sheet(source: Source, options: SheetOptions) -> Sheet:
    return with_one_tag_column(read_sheet(source, options, columns.is_known))


def histories_in(sheet: Sheet, options: HistoryOptions) -> Histories:
    if name := columns.history_column(sheet):
        codes, padded = codes_of(sheet.text(name), lambda problem, at: sheet.error(problem, at, name))
        histories = row_an_animal(sheet, codes, [str(k + 1) for k in range(codes.shape[1])], [name])
        if padded:
            histories = histories.noting(f"Leading zeros were put back, to make {codes.shape[1]} visits.")
        return _chosen_visits(histories, options)
    if names := visit_columns(sheet, options):
        return row_an_animal(sheet, _sightings(sheet, names), names, [*names, *columns.visit_columns(sheet)])
    tag, when = columns.find(sheet, "tag"), columns.find(sheet, "visit") or columns.find(sheet, "date")
    if not (tag and when):
        raise no_layout(sheet)
    visits = visits_in(sheet, when, options.visits)
    lost, fate = losses_in(sheet)
    histories = from_captures(sheet, tag, visits.of_row, visits.labels, lost, [when, fate])
    return replace(histories, dates=visits.dates)


def visit_columns(sheet: Sheet, options: HistoryOptions) -> list[str]:
    """The columns of a table with one for each visit, or none for another layout."""
    if options.visits and all(map(sheet.matches, options.visits)):
        return [sheet.named(name) for name in options.visits]
    tag, found = columns.find(sheet, "tag"), columns.visit_columns(sheet)
    is_timed = columns.find(sheet, "visit") or columns.find(sheet, "date")
    if is_timed and (columns.find(sheet, "recaptured") or (tag and columns.repeats(sheet, tag))):
        return []
    return [sheet.named(name) for name in options.visits] if found and options.visits else found


def no_layout(sheet: Sheet) -> InputError:
    return InputError(
        "No captures were found. They may be a column of histories such as 0110, a column of 0 and 1 for "
        "each visit, or a row for each capture with 'tag' and 'date'. "
        f"The columns are {listed(map(repr, sheet.columns), 20)}.",
        sheet.source,
        remedies=[remedy("Say which column is the history, or the tag and the visit", column=None)],
        kind="no_histories",
    )


def row_an_animal(sheet: Sheet, codes: Integers, visits: list[str], used: list[str]) -> Histories:
    """Give each row's codes its count, tag and covariates. A negative count is of animals not released."""
    frequency, tag = count_column(sheet, codes, used), columns.find(sheet, "tag")
    count = sheet.numbers(frequency) if frequency else np.ones(len(sheet))
    for row in np.flatnonzero((count % 1 != 0) | (abs(count) > limits.COUNT))[:1]:
        raise sheet.error("The number of animals must be a whole number. Correct it.", row, frequency)
    # Histories that record their own losses leave nothing for remarks to say.
    lost, fate = losses_in(sheet, list(sheet.columns) if (codes == LOST).any() else used)
    histories = Histories(
        sheet.source,
        lose_at_last_capture(codes, (lost | (count < 0)) & ~(codes == LOST).any(axis=1)),
        abs(count).astype(int),
        tuple(visits),
        covariates_in(sheet, [*used, frequency, tag, fate]),
        np.asarray(sheet.rows),
        tuple(text or "" for text in sheet.text(tag)) if tag else None,
        notes=sheet.notes,
    )
    return histories.without_empty()


def _sightings(sheet: Sheet, names: list[str]) -> Integers:
    """A blank is a miss where no 0 is ever written, and otherwise means that nobody looked."""
    held = {name: {text: columns.sighting(text) for text in columns.distinct(sheet, name)} for name in names}
    blank = NOT_LOOKED if any(UNSEEN in codes.values() for codes in held.values()) else UNSEEN
    codes = np.zeros((len(sheet), len(names)), np.int8)
    for visit, name in enumerate(names):
        texts = sheet.text(name)
        if wrong := [texts.index(text) for text, code in held[name].items() if code is None]:
            problem = f"'{texts[min(wrong)]}' must be 0 (not seen), 1 (seen) or 2 (seen and not released)."
            raise sheet.error(problem, min(wrong), name)
        codes[:, visit] = [blank if text is None else held[name][text] or UNSEEN for text in texts]
    return codes


def _chosen_visits(histories: Histories, options: HistoryOptions) -> Histories:
    """Where visits have only numbers, a list either picks some of them or names them all."""
    if not options.visits:
        return histories
    if set(options.visits) <= set(histories.visits):
        places = [histories.visits.index(name) for name in options.visits]
        return replace(histories, codes=histories.codes[:, places], visits=options.visits).without_empty()
    if len(options.visits) != len(histories.visits):
        stray = next(name for name in options.visits if name not in histories.visits)
        raise unknown("visit", stray, histories.visits)
    return replace(histories, visits=options.visits)
