"""A table of repeated samples: telling it from a season's, and parting it into its populations."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recapture.arrays import Floats, Mask
from recapture.errors import InputError, NothingToEstimate, unknown
from recapture.grammar import listed
from recapture.kinds import columns
from recapture.notices import remedy
from recapture.tables.column import Column
from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of

MARKS = {
    "marked_before": "the marks at large before each sample",
    "returned": "the marked animals put back, old and new",
    "newly_marked": "the new marks put back",
}
_ROLES = ("caught", "recaptured", *MARKS)
_SEASONS = ("season", "year", "yr")
_PLACES = ("site", "lake", "pond", "stream", "river", "waterbody", "population", "species")
_MARKS_OR_LOSSES = re.compile("mark|tag|clip|releas|return|dead|died|death|mort|kill|remov")
_LOSSES = re.compile("dead|died|death|mort|kill|remov|harvest")
_CALENDAR = ("day", "night", "week", "time")
_LONGEST_GAP = np.timedelta64(183, "D")

Roles = Mapping[str, str]


@dataclass(frozen=True)
class Samples:
    """The samples of one population that caught something, in order."""

    caught: Floats
    recaptured: Floats
    at_large: Floats


def sample_roles(sheet: Sheet) -> Roles | None:
    """The columns of repeated samples by role, or None if this is another kind of table."""
    mapped = {key_of(ours) for ours, _ in sheet.options.column}
    if mapped & {"marked", "unmarked"}:
        return None
    roles = _named_roles(sheet)
    is_like_a_season = bool(sheet.matches("marked") and sheet.matches("unmarked"))
    found: Roles | None = None
    if roles.keys() & MARKS.keys():
        found = None if is_like_a_season else roles
    elif roles.keys() == {"caught", "recaptured"}:
        found = _with_marks(sheet, roles, is_like_a_season)
    for ours, _ in sheet.options.column if found else ():
        if key_of(ours) not in map(key_of, _ROLES):
            raise unknown("column of repeated samples called", ours, _ROLES)
    if found:
        _check_losses(sheet, found)
    return found


def _losses(sheet: Sheet) -> dict[str, Floats]:
    """The columns that count animals which were not put back."""
    names = [name for name in sheet.columns if _LOSSES.search(key_of(name))]
    names = [name for name in names if not columns.is_mapped(sheet, name)]
    return {name: counts for name in names if (counts := _counts_in(sheet, name)) is not None}


def _check_losses(sheet: Sheet, roles: Roles) -> None:
    """Dead animals may have borne marks, which are then no longer at large."""
    if roles.keys() & {"returned", "marked_before"}:
        return
    for name, lost in _losses(sheet).items():
        in_doubt = lost > 0
        if roles.keys() >= {"caught", "recaptured", "newly_marked"}:
            caught, recaptured, marked = (
                np.nan_to_num(sheet.counts(roles[role])) for role in ("caught", "recaptured", "newly_marked")
            )
            in_doubt &= lost > caught - recaptured - marked
        if in_doubt.any():
            raise sheet.error(
                "These animals were not put back, and the table does not say how many marks that left.",
                int(in_doubt.argmax()),
                name,
                [remedy("Add a column 'returned': the marked animals put back alive, old marks and new")],
                "marks_lost",
            )


def _named_roles(sheet: Sheet) -> dict[str, str]:
    roles = columns.sample_columns(sheet)
    for caught, recaptured in (("C", "R"), ("Ct", "Rt")):  # The textbooks' letters.
        if "recaptured" not in roles and sheet.matches(caught) and sheet.matches(recaptured):
            roles |= {"caught": sheet.named(caught), "recaptured": sheet.named(recaptured)}
    return roles


def _with_marks(sheet: Sheet, roles: Roles, is_like_a_season: bool) -> Roles | None:
    """A column such as 'marked' may hold a trap's releases or a pond's marks. Its counts can tell which."""
    labels = {columns.find(sheet, "visit"), columns.find(sheet, "date"), *_grouping_columns(sheet)}
    others = [name for name in sheet.columns if name not in {*roles.values(), *labels}]
    counts = {name: values for name in others if (values := _counts_in(sheet, name)) is not None}
    caught, recaptured = (np.nan_to_num(sheet.counts(roles[role])) for role in ("caught", "recaptured"))
    unmarked = caught - recaptured
    if_all_return = {"newly_marked": unmarked, "returned": caught}
    if_all_return["marked_before"] = np.cumsum(unmarked) - unmarked
    possible = [{**roles, role: name} for name in counts for role in MARKS]
    possible = [each for each in possible if _could_be_samples(sheet, each)]
    exact = [
        each
        for each in possible
        for role in each.keys() & MARKS.keys()
        if len(sheet) > 2 and np.array_equal(counts[each[role]][:-1], if_all_return[role][:-1])
    ]
    if is_like_a_season:
        possible = exact
    elif exact and not _rivals(counts, exact):
        return exact[0]
    elif counts.keys() <= _losses(sheet).keys() or (len(sheet.columns) <= 3 and not sheet.matches("marked")):
        return roles
    if not possible:
        return None
    marks = [(role, name) for each in possible for role, name in each.items() if role in MARKS]
    answers = [remedy(f"'{name}' holds {MARKS[role]}", column=f"{role}={name}") for role, name in marks]
    answers += [
        remedy(f"'{name}' holds a trap's releases", column=f"marked={name},caught={roles['caught']}")
        for name in dict.fromkeys(name for _, name in marks)
        if not is_like_a_season
    ]
    if is_like_a_season:
        answers.append(remedy("It is a trap's season", column=f"marked={sheet.named('marked')}"))
    problem = "These could be repeated samples of one population, or a trap's season. Say what is right."
    raise sheet.error(problem, remedies=answers, kind="samples_or_season")


def _rivals(names: Iterable[str], exact: Sequence[Roles]) -> list[str]:
    """Other columns that tell of marks or of losses, and so may say that not every animal went back."""
    fitting = {name for each in exact for name in each.values()}
    return [name for name in names if name not in fitting and _MARKS_OR_LOSSES.search(key_of(name))]


def _counts_in(sheet: Sheet, name: str) -> Floats | None:
    with suppress(InputError):
        if not np.isnan(values := sheet.counts(name)).all():
            return np.nan_to_num(values)
    return None


def _could_be_samples(sheet: Sheet, roles: Roles) -> bool:
    try:
        parts = _parts(sheet, _grouping_columns(sheet)).values()
        studies = [read_samples(part, roles) for part in parts]
    except InputError:
        return False
    # Marks at large grow by no more than the animals that were caught.
    return all(
        study.at_large[0] == 0 and (np.diff(study.at_large) <= study.caught[:-1]).all() for study in studies
    )


def populations(
    sheet: Sheet, roles: Roles, by: Sequence[str] = ()
) -> dict[tuple[str | None, str | None], Sheet]:
    """The rows of each population, by its site and season. Unless `by` says, they must be plain."""
    if by:
        names = [] if tuple(by) == ("none",) else [sheet.named(name) for name in by]
    else:
        names = _grouping_columns(sheet)
        _check_populations(sheet, roles, names)

    def title(labels: Sequence[str], of_seasons: bool) -> str | None:
        pairs = zip(names, labels, strict=True)
        return ":".join(label for name, label in pairs if (key_of(name) in _SEASONS) == of_seasons) or None

    return {
        (title(labels, False), title(labels, True)): part for labels, part in _parts(sheet, names).items()
    }


def _grouping_columns(sheet: Sheet) -> list[str]:
    """A column with a new year or place in every row only labels the samples."""
    named = [name for name in sheet.columns if key_of(name) in (*_SEASONS, *_PLACES)]
    return [name for name in named if 1 < len(columns.distinct(sheet, name)) < len(sheet)]


def _parts(sheet: Sheet, names: Sequence[str]) -> dict[tuple[str, ...], Sheet]:
    for name in names:
        if None in (labels := sheet.labels(name)).values:
            raise sheet.error("This cell is empty. Say which population it is.", labels.first(None), name)
    texts = [sheet.text(name) for name in names]
    keys = Column.of(tuple(str(text[row]) for text in texts) for row in range(len(sheet)))
    return {key: _in_order(sheet.take(keys.codes == code)) for code, key in enumerate(keys.values)}


def _days(sheet: Sheet) -> NDArray[np.datetime64] | None:
    with suppress(InputError):
        if (name := columns.find(sheet, "date")) and not np.isnat(days := sheet.days(name)).any():
            return days
    return None


def _in_order(sheet: Sheet) -> Sheet:
    """By date, and then by the samples' numbers. Numbers that come twice may be of two studies, and stay."""
    if (visits := _visits(sheet)) is not None and len(set(visits)) == len(sheet):
        name = key_of(columns.find(sheet, "visit") or "")
        # Weeks 51, 52, 1 and 2 are in order as they stand.
        wraps = name in _CALENDAR and (np.diff(visits, append=visits[0]) < 0).sum() == 1
        sheet = sheet if wraps else sheet.take(np.argsort(visits))
    return sheet if (days := _days(sheet)) is None else sheet.take(np.argsort(days, kind="stable"))


def _visits(sheet: Sheet) -> Floats | None:
    """The samples' numbers, as in `3` or `Visit 3`."""
    name = columns.find(sheet, "visit")
    if name is None:
        return None
    found = [re.fullmatch(r"(\D*)(\d+)", text or "") for text in sheet.text(name)]
    labels = [label for label in found if label]
    if len(labels) < len(sheet) or len({label[1].casefold() for label in labels}) > 1:
        return None
    return np.array([float(label[2]) for label in labels])


def _check_populations(sheet: Sheet, roles: Roles, names: Sequence[str]) -> None:
    """Ask where the marks carry over from one part to the next, or where a part seems to hold two studies."""
    as_one = remedy("They are of one population", by="none")
    parts = list(_parts(sheet, names).values())
    if names and "marked_before" not in roles and not all(_starts_afresh(part, roles) for part in parts):
        raise sheet.error(
            f"The samples differ in {listed(map(repr, names))}, but marks were found in the first of a set. "
            "If the sets are separate studies, count only each one's own marks.",
            remedies=[as_one],
            kind="several_populations",
        )
    others = [name for name in sheet.columns if name not in {*names, *roles.values()}]
    for part in parts:
        parting = [name for name in others if _parts_studies(part, roles, name)]
        if parting or _begins_again(part):
            apart = [remedy(f"Estimate each '{name}' apart", by=",".join([*names, name])) for name in parting]
            raise sheet.error(
                "These samples seem to be of more than one study.",
                remedies=[*(apart or [remedy("Add a column that tells them apart", by=None)]), as_one],
                kind="several_populations",
            )
        _check_repeats(part, roles)


def _check_repeats(sheet: Sheet, roles: Roles) -> None:
    """Rows that agree in every cell, their date or number included, are one sample entered twice."""
    if not (when := columns.find(sheet, "visit") or columns.find(sheet, "date")):
        return
    seen, caught = set(), sheet.counts(roles.get("caught") or sheet.require("caught"))
    for position, row in enumerate(zip(*map(sheet.text, sheet.columns), strict=True)):
        if row in seen and caught[position] > 0:
            problem = "This row repeats an earlier one. Delete it, or give each sample its own number."
            raise sheet.error(problem, position, when, kind="repeated_visit")
        seen.add(row)


def _starts_afresh(sheet: Sheet, roles: Roles) -> bool:
    return not sheet.counts(roles["recaptured"])[0] > 0


def _parts_studies(sheet: Sheet, roles: Roles, name: str) -> bool:
    """Whether each value of a column has samples that start with no recaptures, and go on to find some."""
    labels = sheet.column(name)
    if not 1 < len(labels.values) <= len(sheet) / 2:
        return False
    parts = [sheet.take(labels.codes == code) for code in range(len(labels.values))]
    return all(_starts_afresh(part, roles) and np.nansum(part.counts(roles["recaptured"])) for part in parts)


def _begins_again(sheet: Sheet) -> bool:
    if (days := _days(sheet)) is not None and (np.diff(days) > _LONGEST_GAP).any():
        return True
    visits = _visits(sheet)
    return visits is not None and bool(((visits[1:] == visits[0]) & (np.diff(visits) < 0)).any())


def read_samples(sheet: Sheet, roles: Roles) -> Samples:
    """With no column of marks, every animal is taken to be marked and returned."""
    catches, returns = (roles.get(role) or sheet.require(role) for role in ("caught", "recaptured"))
    role = next((role for role in MARKS if role in roles), "returned")
    marks = roles.get(role, catches)
    caught, recaptured, marked = (sheet.counts(name) for name in (catches, returns, marks))

    def refuse(wrong: Mask, column: str, problem: str) -> None:
        if wrong.any():
            raise sheet.error(problem, int(wrong.argmax()), column)

    # Where no mark is at large yet, the catch does not enter any estimate, nor do the last sample's marks.
    if role != "marked_before":
        marked[-1] = 0
    if role != "marked_before" or not marked[0] > 0:
        recaptured[0] = np.nan_to_num(recaptured[0])
        caught[0] = np.nan_to_num(caught[0], nan=np.fmax(marked[0], 1))
    if role == "marked_before":
        marked[0] = np.nan_to_num(marked[0])
    for values, name in ((caught, catches), (recaptured, returns), (marked, marks)):
        if name != catches and not (values is marked and role == "marked_before"):
            values[(caught == 0) & np.isnan(values)] = 0
        refuse(np.isnan(values), name, "This cell is empty, but the estimate needs it. Write 0 for none.")
    refuse(recaptured > caught, returns, "There are more recaptures than animals caught. Correct one.")
    at_large = marked
    if role != "marked_before":
        added = marked - recaptured if role == "returned" else marked
        refuse(added > caught - recaptured, marks, "This is more animals than the sample had to mark.")
        at_large = np.cumsum(added) - added
    refuse(
        recaptured > at_large, returns, "There are more recaptures than marks at large before this sample."
    )
    if not recaptured.any():
        problem = "No marked animal was recaptured, so the population cannot be estimated."
        raise NothingToEstimate(problem, sheet.source)
    return Samples(caught[caught > 0], recaptured[caught > 0], at_large[caught > 0])
