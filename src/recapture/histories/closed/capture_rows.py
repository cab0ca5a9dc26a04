"""A study from a row for each capture: with tag numbers, or with only whether the animal bore a mark."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from recapture.arrays import Integers, Mask
from recapture.errors import InputError
from recapture.grammar import listed, number_of
from recapture.histories.captures import Visits, from_captures, visits_in
from recapture.histories.closed import populations
from recapture.histories.closed.double_tags import joined_tags
from recapture.histories.closed.study import Study, at_large
from recapture.histories.covariates import covariates_in, flags
from recapture.histories.losses import losses_in
from recapture.histories.records import LOST, SEEN, Histories
from recapture.histories.tags import tags_in
from recapture.histories.tallies import tally_column
from recapture.kinds import columns
from recapture.notices import remedy
from recapture.options.closed import MarkOptions
from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of

PLACES = re.compile(r"(area|zone|site|section|station|net|reach|location|basin|bay)(name|id|code|no|number)?")
_MARKS = re.compile(r"(is|has|was|fin)?(mark|marked|clip|clipped|tagged)(status)?|status")


def from_capture_rows(sheet: Sheet, table: pd.DataFrame, options: MarkOptions) -> Study:
    sheet = _without_empty_sets(sheet)
    when = columns.find(sheet, "visit") or str(columns.find(sheet, "date"))
    visits = visits_in(sheet, when, options.visits)
    sheet = sheet.take(np.flatnonzero(visits.of_row >= 0))
    visits = visits._replace(of_row=visits.of_row[visits.of_row >= 0])
    tag, flag = columns.find(sheet, "tag"), columns.find(sheet, "recaptured")
    if not (tag or flag):
        flag = mark_column(sheet)
    second, frequency = columns.find(sheet, "second_tag"), tally_column(sheet)
    lost, fate = losses_in(sheet)
    used = [when, tag, second, flag, frequency, fate]
    covariates = covariates_in(sheet, used)
    bore_mark = flags(sheet, flag) if flag else None
    if tag and bore_mark is not None and bore_mark.any() and not (columns.repeats(sheet, tag) or second):
        tag = None  # It numbers the rows, not the animals.
    tags, notes = tags_in(sheet, tag, visits.of_row) if tag else ([None] * len(sheet), [])
    found, population = _populations(sheet, covariates, visits, tags, options)
    visit, looked, visits = own_visits(visits, population, len(found))
    is_final = visit == looked.sum(axis=1)[population] - 1
    count = (
        np.nan_to_num(sheet.counts(frequency), nan=1).astype(int) if frequency else np.ones(len(sheet), int)
    )
    rows = np.asarray(sheet.rows)
    codes = (np.arange(len(visits.labels)) == visit[:, None]) * np.where(lost, LOST, SEEN)[:, None]
    captures = Histories(
        sheet.source,
        codes.astype(np.int8),
        count,
        visits.labels,
        covariates,
        rows,
        None,
        visits.dates,
        sheet.notes,
    )
    study = Study(
        histories=captures, populations=found, population=population, effort=looked.astype(float), table=table
    )
    if tag is None:
        assert bore_mark is not None
        study = replace(study, bore_mark=bore_mark, places=_places(study, visit, bore_mark))
        return refusing_too_many_recaptures(study)

    if second:
        tags, double_tags = joined_tags(tags, tags_in(sheet, second, visit)[0], visit, is_final)
        study = replace(
            study, double_tags=double_tags if double_tags.kept_both + double_tags.kept_one else None
        )
    is_bare = np.array([name is None for name in tags])
    names = np.array(
        [
            f"{k}\t{name}" if name else f"{k}\t\t{row}"
            for k, name, row in zip(population, tags, rows, strict=True)
        ]
    )
    seen_before = visit > pd.Series(visit).groupby(names).transform("min").to_numpy()
    kept = _possible(captures, tags, bore_mark, seen_before, is_bare, options.set_aside)
    histories = from_captures(sheet, list(names), np.where(kept, visit, -1), visits.labels, lost, used)
    row = np.searchsorted(rows, histories.rows)
    histories = replace(
        histories,
        count=np.where(is_bare[row], count[row], 1),
        tags=tuple(tags[k] or "" for k in row),
        dates=visits.dates,
        covariates=histories.covariates.assign(
            **{name: covariates[name].to_numpy()[row] for name in found.columns}
        ),
    )
    if not kept.all():
        histories = histories.noting(
            f"Set aside as recaptures of unknown animals: rows {listed(rows[~kept])}."
        )
    if shared := int((pd.Series(population).groupby(np.array(tags, object)).nunique() > 1).sum()):
        histories = histories.noting(
            f"{number_of(shared, 'tag')} came up in several populations, as a new animal in each."
        )
    untagged = (is_bare & ~is_final & ~lost)[row]
    return replace(
        study,
        histories=histories.noting(*notes, *_untagged_note(histories.count[untagged])),
        population=population[row],
        untagged=untagged if untagged.any() else None,
        places=_places(study, visit, seen_before),
    )


def _without_empty_sets(sheet: Sheet) -> Sheet:
    """A row that says 'no fish', as its tag or its species, is no capture."""
    is_empty = np.zeros(len(sheet), bool)
    for name in sheet.columns:
        if name == columns.find(sheet, "tag") or populations.SPECIES.fullmatch(key_of(name)):
            empty = {text for text in columns.distinct(sheet, name) if key_of(text) in populations.NO_FISH}
            is_empty |= [text in empty for text in sheet.text(name)]
    if is_empty.all():
        raise InputError("Nothing was caught, so nothing can be estimated.", sheet.source, kind="no_animals")
    return sheet.take(np.flatnonzero(~is_empty))


def mark_column(sheet: Sheet) -> str | None:
    """A column that may say who bore a mark. If it says who was given one, the first visit will show that."""
    return next((name for name in sheet.columns if _MARKS.fullmatch(key_of(name))), None)


def _untagged_note(counts: Integers) -> list[str]:
    if not len(counts):
        return []
    return [f"{number_of(int(counts.sum()), 'animal')} had no tag, and were taken to be released unmarked."]


def _populations(
    sheet: Sheet, covariates: pd.DataFrame, visits: Visits, tags: list[str | None], options: MarkOptions
) -> tuple[populations.Populations, Integers]:
    """Lakes and species are apart. So are years, if their visits begin anew or no tag links them."""
    if not sheet.matches("year") and (dated := columns.find(sheet, "date")):
        with suppress(InputError):
            covariates["year"] = pd.DatetimeIndex(sheet.days(dated)).year.to_numpy(float)
    by = populations.chosen_columns(options.by, covariates, sheet.source)
    evident = populations.varying(covariates, populations.WATERS, populations.SPECIES)
    rows = covariates.assign(_visit=visits.of_row, _tag=np.array(tags, object))
    for name in populations.varying(covariates, populations.TIMES):
        spans = rows.groupby(name)["_visit"].agg(["min", "max"])
        animals = rows.groupby([*evident, "_tag"])[name].agg(["nunique", "size"])
        is_unlinked = (
            "year" in name.lower() and (animals["size"] > 1).sum() > 5 and animals["nunique"].max() == 1
        )
        if ((spans["min"] == 0).all() or is_unlinked) and (spans["max"] > spans["min"]).all():
            evident.append(name)
    apart = populations.apart(options.by, by, evident)
    return populations.split(covariates, apart, by, sheet.source, np.asarray(sheet.rows))


def own_visits(visits: Visits, population: Integers, count: int) -> tuple[Integers, Mask, Visits]:
    """Number each population's visits from 0: each row's visit, those that were made, and their names."""
    made = np.zeros((count, len(visits.labels)), bool)
    made[population, visits.of_row] = True
    if made.all():
        return visits.of_row, made, visits
    visit = (np.cumsum(made, axis=1) - 1)[population, visits.of_row]
    looked = np.arange(visit.max() + 1) < made.sum(axis=1)[:, None]
    return visit, looked, Visits(visit, tuple(str(k + 1) for k in range(looked.shape[1])), None)


def _possible(
    captures: Histories,
    tags: list[str | None],
    bore_mark: Mask | None,
    seen_before: Mask,
    is_bare: Mask,
    set_aside: bool,
) -> Mask:
    """A recapture must be of a tag that was put on in this study, if only earlier in the same visit."""
    if bore_mark is None:
        return np.ones(len(captures), bool)
    put_on = {tag for tag, marked in zip(tags, bore_mark, strict=True) if not marked}
    wrong = bore_mark & (is_bare | ~(seen_before | np.array([tag in put_on for tag in tags])))
    if wrong.any() and not set_aside:
        row = int(wrong.argmax())
        what = "has no tag number" if is_bare[row] else f"is of tag {tags[row]}, which was not put on before"
        others = f" There are {wrong.sum():,} such rows." if wrong.sum() > 1 else ""
        raise captures.error(
            f"This recapture {what}.{others} Correct it, since every recapture counts.",
            row,
            [remedy("If the tags are from an earlier study, count them as new", column="recaptured=none"),
             remedy("Leave such rows out", set_aside=True)],
        )  # fmt: skip
    return np.asarray(~wrong)


def _places(study: Study, visit: Integers, marked: Mask) -> pd.DataFrame | None:
    covariates = study.histories.covariates
    names = [
        name for name in populations.varying(covariates, PLACES) if name not in study.populations.columns
    ]
    if not names or covariates[names[0]].nunique() > 30:
        return None
    when = study.population * len(study.histories.visits) + visit
    places = pd.DataFrame(
        {"place": covariates[names[0]], "visit": when, "marked": marked, "count": study.histories.count}
    )
    return places[visit > 0].dropna()


def refusing_too_many_recaptures(study: Study) -> Study:
    too_many = study.totals(study.recaptured) > at_large(study.totals(study.marks_added))
    for record in np.flatnonzero((too_many[study.population] & study.recaptured).any(axis=1))[:1]:
        visit = study.histories.visits[study.histories.first[record]]
        raise InputError(
            f"Visit {visit} has more recaptures than there were marks at large before it.",
            study.histories.source,
            int(study.histories.rows[record]),
            kind="impossible_record",
        )
    return study
