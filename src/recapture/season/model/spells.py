"""Finding spells of a few days in which the marks of several releases were far too scarce.

One low trial has probably failed. Several that agree have one cause.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from recapture.arrays import Floats, Integers
from recapture.models.counts import TABLE_GRID
from recapture.season.data.trapping import Trapping
from recapture.season.model.faults import FLOOD_FALLS

FEWEST_RELEASES, LONGEST_DAYS = 3, 14
# A spell is judged against the trials within this many days of it.
NEARBY_DAYS, FEWEST_NEARBY = 21, 3
# The sd of one trial's logit, and of a few days' mean, about those nearby when nothing is amiss.
TRIAL_SCATTER, USUAL_CHANGE = 0.25, 0.1
DEEPEST_FALL = 5.0
# A shared fall must explain the trials this many times better than their failing one by one.
# Among a season's many candidates, small daily trials often reach 100 by luck.
CLEAR_ODDS = 300

# (the spell's logit, the logit nearby)
_FALLS = TABLE_GRID - TABLE_GRID[:, None]


class Spell(NamedTuple):
    """The `strata` that it touches, the share of each one's days that it covers, and its `trials`."""

    strata: Integers
    shares: Floats
    trials: Integers


def find_spells(trapping: Trapping, tables: Floats, reach: Floats, kinds: Integers) -> Iterator[Spell]:
    """`tables` are those of `Faults`, and `reach` is what multiplies p in each trial; 0 leaves it out.

    Trials are compared only with those of their own season and kind, such as wild or hatchery.
    """
    starts, ends = trapping.release_days
    season = trapping.season_of[trapping.releases.position]
    for number, kind in np.unique([season[reach > 0], kinds[reach > 0]], axis=1).T:
        trials = np.flatnonzero((season == number) & (kinds == kind) & (reach > 0))
        trials = trials[np.argsort(starts[trials], kind="stable")]
        for low in _low_runs(tables[trials], reach[trials], starts[trials], ends[trials]):
            shares = trapping.seasons[number].axis.overlap(starts[trials[low]][0], ends[trials[low]].max())
            yield Spell(trapping.starts[number] + np.flatnonzero(shares), shares[shares > 0], trials[low])


def _low_runs(tables: Floats, reach: Floats, starts: Floats, ends: Floats) -> Iterator[slice]:
    """Of trials in order of time: the clear candidates that overlap no clearer one."""
    first, last = _candidates(starts, ends)
    if not len(first):
        return
    odds = _odds(_curves(tables, reach), starts, ends, first, last)
    while odds[best := odds.argmax()] > CLEAR_ODDS:
        yield slice(first[best], last[best])
        odds = np.where((first < last[best]) & (last > first[best]), 0, odds)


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
    return np.where((after - before) - (last - first) >= FEWEST_NEARBY, fallen / usual, 0)


def _bell(sd: float) -> Floats:
    weights = np.exp(-0.5 * (_FALLS / sd) ** 2)
    return np.asarray(weights / weights.sum(axis=0))
