"""Spells of a few days in which trial after trial came out far too low.

One low trial has probably failed. Several that agree have one cause, so they share one fall.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from recapture.arrays import Floats, Integers
from recapture.models.counts import TABLE_GRID
from recapture.models.priors import Normal
from recapture.notices import caution, remedy
from recapture.season.data.trapping import Trapping
from recapture.season.model.faults import FLOOD_FALLS
from recapture.season.model.places import labels_of

FEWEST_RELEASES, LONGEST_DAYS = 3, 14
# A spell is judged against the trials within this many days of it.
NEARBY_DAYS = 21
# The sd of one trial's logit, and of a few days' mean, about those nearby when nothing is amiss.
TRIAL_SCATTER, USUAL_CHANGE = 0.25, 0.1
DEEPEST_FALL = 5.0
# A shared fall must explain the trials this many times better than their failing one by one.
# Among a season's many candidates, small daily trials often reach 100 by luck.
CLEAR_ODDS = 300
SPELL_FALL = Normal(0, 1.5)
# The chance that unmarked fish met the fall too, if it is no deeper than a flood's.
REAL = 0.8

# (the spell's logit, the logit nearby)
_FALLS = TABLE_GRID - TABLE_GRID[:, None]


class Spell(NamedTuple):
    """Its `trials`, the `strata` that it touches, and the share of each one's days that it covers."""

    trials: Integers
    strata: Integers
    shares: Floats


def find_spells(trapping: Trapping, tables: Floats, reach: Floats, kinds: Integers) -> list[Spell]:
    """`tables` are those of `Faults`, and `reach` is what multiplies p in each trial; 0 leaves it out.

    Trials are compared only with those of their own season and kind, such as wild or hatchery.
    """
    starts, ends = trapping.release_days
    season = trapping.season_of[trapping.releases.position]
    spells = []
    for number, kind in np.unique([season[reach > 0], kinds[reach > 0]], axis=1).T:
        trials = np.flatnonzero((season == number) & (kinds == kind) & (reach > 0))
        trials = trials[np.argsort(starts[trials], kind="stable")]
        first, last = _candidates(starts[trials], ends[trials])
        if not len(first):
            continue
        curves = _curves(tables[trials], reach[trials])
        odds = _odds(curves, starts[trials], ends[trials], first, last)
        for members in _clearest(odds, first, last):
            inside = trials[members]
            shares = trapping.seasons[number].axis.overlap(starts[inside].min(), ends[inside].max())
            spells.append(Spell(inside, trapping.starts[number] + np.flatnonzero(shares), shares[shares > 0]))
    return spells


def chance_real(falls: Floats) -> Floats:
    """A fall beyond any flood's is put down to the marks, or to the crew's not seeing them."""
    return REAL * (falls < FLOOD_FALLS[1])


def spell_warnings(trapping: Trapping, spells: list[Spell]) -> Iterator[str]:
    if not spells:
        return
    where = np.isin(np.arange(len(trapping)), np.concatenate([spell.strata for spell in spells]))
    yield caution(
        "low_spell",
        f"Trial after trial came out far lower in {trapping.named(where)} than in the weeks around. The "
        "estimate takes it that the trap caught fewer of all the fish then, unless hardly any marks came "
        "back. The interval allows that only the marks were affected.",
        remedy("Check the field record, and if those trials went wrong, leave them out", drop_marks=None),
        strata=labels_of(trapping, where),
    )


def _candidates(starts: Floats, ends: Floats) -> tuple[Integers, Integers]:
    """The first trial of each possible spell, and the one after its last.

    Marks that went out on one day can fail together, so they count as one release.
    """
    is_first = np.diff(starts, prepend=-np.inf) > 0
    releases = np.cumsum([0, *(is_first | (ends - starts > 1))])
    edges = np.append(np.flatnonzero(is_first), len(starts))
    first, last = np.meshgrid(edges[:-1], edges[1:])
    kept = (releases[last] - releases[first] >= FEWEST_RELEASES) & (
        ends[last - 1] - starts[first] <= LONGEST_DAYS
    )
    return first[kept], last[kept]


def _curves(tables: Floats, reach: Floats) -> Floats:
    """Each trial's log likelihood at each logit of its stratum's p, allowing for its scatter."""
    moved = [
        np.interp(TABLE_GRID + np.log(own), TABLE_GRID, table)
        for table, own in zip(tables, reach, strict=True)
    ]
    return np.asarray(np.log(softmax(moved, axis=1) @ _bell(TRIAL_SCATTER) + 1e-100))


def _odds(curves: Floats, starts: Floats, ends: Floats, first: Integers, last: Integers) -> Floats:
    """For each candidate, that its trials share a fall from those nearby."""
    running = np.cumsum([np.zeros(len(TABLE_GRID)), *curves], axis=0)
    before = starts.searchsorted(starts[first] - NEARBY_DAYS)
    after = starts.searchsorted(ends[last - 1] + NEARBY_DAYS)
    inside = running[last] - running[first]
    within, nearby = softmax(inside, axis=1), softmax(running[after] - running[before] - inside, axis=1)
    fall = (FLOOD_FALLS[0] < _FALLS) & (_FALLS < DEEPEST_FALL)
    fallen, usual = (
        ((within @ change) * nearby).sum(axis=1) + 1e-100
        for change in (fall / fall.sum(axis=0).max(), _bell(USUAL_CHANGE))
    )
    is_judged = (after - before) - (last - first) >= FEWEST_RELEASES
    return np.where(is_judged, fallen / usual, 0)


def _clearest(odds: Floats, first: Integers, last: Integers) -> Iterator[slice]:
    """The clear candidates that overlap no clearer one."""
    while odds[best := odds.argmax()] > CLEAR_ODDS:
        yield slice(first[best], last[best])
        odds = np.where((first < last[best]) & (last > first[best]), 0, odds)


def _bell(sd: float) -> Floats:
    weights = np.exp(-0.5 * (_FALLS / sd) ** 2)
    return np.asarray(weights / weights.sum(axis=0))
