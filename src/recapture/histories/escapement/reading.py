"""Reading a carcass survey: the tagged carcasses' histories, their covariates, and the untagged chops."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Mask
from recapture.errors import InputError
from recapture.grammar import listed
from recapture.histories.escapement.chops import with_chops
from recapture.histories.open.headings import with_every_visit
from recapture.histories.open.impossible import without_returns
from recapture.histories.open.schedule import dates_of, numbers_in
from recapture.histories.open.tag_list import side_sheet, with_covariates
from recapture.histories.reading import read_histories, read_records_sheet
from recapture.histories.records import LOST, NOT_LOOKED, UNSEEN, Histories
from recapture.kinds import CHOPS, kind_of, mark_text, name_of, refuse_other_kind
from recapture.notices import Setting, caution, remedy
from recapture.options.open import EscapementOptions
from recapture.tables.grid import Source

PLENTY = 8
# How many times over a run may rise or fall from one visit to the next.
STEEPEST = 10
# Days this close together may be one walk of the reach, if so small a share of the recaptures lie within it.
LONGEST_PAUSE, RARELY = 2, 0.05


def read_carcasses(
    source: Source, options: EscapementOptions, chops: Source | None, covariates: Source | None
) -> Histories:
    """Every carcass that was found. An untagged chop is a history with one sighting."""
    try:
        if mark_text(source) is None:
            histories = with_every_visit(read_records_sheet(source, options), options)
        else:
            histories = read_histories(source, options)
    except InputError as error:
        if error.notice.kind == "no_histories":
            refuse_other_kind(source, "escapement")
            if kind_of(source) == CHOPS:
                advice = remedy("Give the histories first, and this file as the chops", chops=None)
                raise InputError(
                    f"This looks like {CHOPS.description}.", name_of(source), remedies=[advice]
                ) from error
        raise
    if covariates is not None:
        histories = with_covariates(histories, side_sheet(covariates, options))
        if lacking := [name for name in ("sex", "length") if not histories.find(name)]:
            problem = (
                f"The covariates have no {listed(lacking)}, but {listed(map(repr, histories.covariates))}."
            )
            advice = remedy(f"If one is there by another name, say so, as {lacking[0]}=NAME", column=None)
            histories = histories.noting(caution("missing_column", problem, advice))
    histories = without_returns(histories, "a carcass was seen after its chop", options.impossible)
    histories = _without_blanks(histories)
    _refuse_split_visits(histories, options)
    if chops is not None:
        return with_chops(histories, chops, options)
    if histories.lost.any() and histories.count.max() == 1 and not str(source).lower().endswith(".inp"):
        problem = (
            "No table of chops was given, so every carcass that was found is taken to be in the histories."
        )
        return histories.noting(caution("no_chops", problem, remedy("Add any untagged chops", chops=None)))
    return histories


def _without_blanks(histories: Histories) -> Histories:
    """A visit looks for every carcass or none, so one that is at large can have no blank."""
    codes = histories.codes
    at_large = (histories.seen.cumsum(axis=1) > 0) & ((codes == LOST).cumsum(axis=1) == 0)
    blank = (codes == NOT_LOOKED) & at_large & histories.seen.any(axis=0)
    for record, visit in np.argwhere(blank)[:1]:
        problem = (
            f"Visit {histories.visits[visit]} is blank for a tagged carcass. Write 0 if it was not seen."
        )
        raise histories.error(problem, record, kind="blank_cell")
    return replace(histories, codes=np.where(histories.seen.any(axis=0), np.maximum(codes, UNSEEN), codes))


def _refuse_split_visits(histories: Histories, options: EscapementOptions) -> None:
    """A crew may take some days to walk the reach once. As visits, those days look like poor capture."""
    dates = histories.dates or dates_of(histories.visits, options)
    if not dates:
        return
    walk = np.cumsum([0, *((later - day).days > LONGEST_PAUSE for day, later in pairwise(dates))])
    carcass, visit = np.nonzero(histories.seen)
    again = histories.count[carcass[1:]] * (np.diff(carcass) == 0)
    in_same_walk = again[np.diff(walk[visit]) == 0].sum()
    if len(dates) >= 1.5 * (walk[-1] + 1) and in_same_walk < RARELY * (again.sum() - PLENTY):
        raise InputError(
            "The dates come in runs of a few days, and hardly a carcass is found twice within a run. So each "
            "day seems to cover only a part of the reach, and is not a whole visit.",
            histories.source,
            remedies=[
                remedy("Give all the days of one walk the same number, in a column 'visit'"),
                remedy("If a column already does, name it, as visit=NAME", column=None),
            ],
            kind="split_visits",
        )


def shares_processed(options: EscapementOptions, histories: Histories) -> Floats:
    """At each visit, with 0 where it was missed."""
    found, made = histories.count @ histories.seen, _made(histories)
    if not options.processed:
        return 1.0 * made
    given = numbers_in("processed", options.processed)
    if len(given) not in (len(made), made.sum()):
        problem = f" has {len(given)} numbers, but there are {len(made)} visits. Write 1 for a whole count."
        raise InputError(Setting("processed") + problem)
    if not ((given >= 0) & (given <= 1)).all():
        raise InputError(Setting("processed") + " takes shares from 0 to 1: 1/2 for every second carcass.")
    shares = np.zeros(len(made))
    shares[made] = given[made] if len(given) == len(made) else given
    if (denied := (shares == 0) & (found > 0)).any():
        visits = listed(np.array(histories.visits)[denied])
        raise InputError(Setting("processed") + f" is 0 at visit {visits}, but carcasses were found there.")
    return shares


def _made(histories: Histories) -> Mask:
    """A visit that found nothing was missed if its column is blank, or if those about it found plenty."""
    found = pd.Series(histories.count @ histories.seen, dtype=float)
    before, after = found.mask(found == 0).ffill(), found.mask(found == 0).bfill()
    nearby = np.minimum(before.fillna(after / STEEPEST), after.fillna(before / STEEPEST))
    is_blank = (histories.codes == NOT_LOOKED).any(axis=0)
    return np.asarray((found > 0) | ((nearby < PLENTY) & ~is_blank))
