"""A second table, with a row for each tag and what is known of its animal."""

from dataclasses import replace

import numpy as np
import pandas as pd

from recapture.errors import InputError
from recapture.grammar import listed, number_of
from recapture.histories.covariates import covariates_in
from recapture.histories.reading import read_records_sheet
from recapture.histories.records import Histories
from recapture.histories.tags import refuse_rounded_tags, tag_key
from recapture.kinds import columns
from recapture.notices import remedy
from recapture.options.reading import SheetOptions
from recapture.tables.grid import Source
from recapture.tables.sheet import Sheet
from recapture.tables.values import as_text

MOSTLY = 0.9


def side_sheet(source: Source, options: SheetOptions, header_row: int | None = None) -> Sheet:
    """A table beside the main one. Of the mapped columns, it takes those that it has."""
    spelling = SheetOptions(decimal=options.decimal, date_order=options.date_order, header_row=header_row)
    sheet = read_records_sheet(source, spelling)
    own = [(ours, yours) for ours, yours in options.column if sheet.matches(yours)]
    return replace(sheet, options=replace(sheet.options, column=tuple(own)))


def tag_column(sheet: Sheet) -> str:
    """By its name; or else the first column, if nearly every row has a value of its own there."""
    if name := columns.find(sheet, "tag"):
        return name
    first = next(iter(sheet.columns))
    if not columns.is_known(first) and len(columns.distinct(sheet, first)) > MOSTLY * len(sheet):
        return first
    raise sheet.lacks("tag")


def _with_tags(histories: Histories) -> Histories:
    """Tags under a heading that we do not know were read as the first covariate."""
    if histories.tags is not None:
        return histories
    for name in histories.covariates.columns[:1]:
        values = histories.covariates[name]
        if not columns.is_known(name) and values.nunique() > MOSTLY * len(histories):
            tags = tuple("" if pd.isna(value) else as_text(value) for value in values.tolist())
            return replace(histories, tags=tags, covariates=histories.covariates.drop(columns=name))
    problem = "The histories have no column of tags, so the covariates cannot be matched to them."
    advice = remedy("Say which column it is, as tag=NAME", column=None)
    raise InputError(problem, histories.source, remedies=[advice], kind="missing_column")


def with_covariates(histories: Histories, sheet: Sheet) -> Histories:
    """Join by tag. Where a tag's rows disagree, the value is unknown."""
    histories, tag = _with_tags(histories), tag_column(sheet)
    table = covariates_in(sheet, [tag, columns.find(sheet, "site")])
    theirs, ours = _keys(sheet.text(tag)), _keys(list(histories.tags or ()))
    notes = list(sheet.notes)
    if not np.array_equal(theirs, ours):
        by_tag = table[theirs != ""].groupby(theirs[theirs != ""])
        if not (known := pd.Index(ours).isin(by_tag.size().index)).any():
            raise sheet.error(f"None of these tags is in {histories.source}.", column=tag)
        disputed = by_tag.nunique() > 1
        table = by_tag.first().mask(disputed).reindex(ours).reset_index(drop=True)
        if not known.all():
            notes.append(f"The covariates lack {_tags(ours[~known])}.")
        if len(twice := disputed.index[disputed.any(axis=1)]):
            notes.append(f"The covariates disagree about {_tags(twice.to_numpy())}, so those are unknown.")
        if len(spare := np.setdiff1d(theirs[theirs != ""], ours)):
            notes.append(f"The covariates of {_tags(spare)} have no history, and were not counted.")
    own = histories.covariates.drop(columns=[*filter(None, map(histories.find, table.columns))])
    return replace(histories, covariates=own.join(table)).noting(*notes)


def tag_keys(sheet: Sheet, tag: str) -> np.ndarray:
    """Of a table in which every row must have its tag."""
    tags = sheet.text(tag)
    if None in tags:
        raise sheet.error("The tag is missing. Fill it in, or delete the row.", tags.index(None), tag)
    refuse_rounded_tags(sheet, tag)
    return _keys(tags)


def _keys(tags: list[str | None]) -> np.ndarray:
    keys = {tag: tag_key(tag) if tag else "" for tag in set(tags)}
    return np.array([keys[tag] for tag in tags], object)


def _tags(keys: np.ndarray) -> str:
    return f"{number_of(len(keys), 'tag')} ({listed(sorted(key or 'blank' for key in keys))})"
