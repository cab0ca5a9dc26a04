"""Once for each model: the order of elimination, and every entry that the Cholesky factor will have."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from recapture.arrays import Integers, Mask
from recapture.sampler.cholesky import PANEL, Pattern
from recapture.sampler.posterior import indices, owners, starts_of

# A link between two unknowns is left out of the guide if its information is below this.
WEAK = 0.05
PAIRS_AT_ONCE = 200_000


class Links(NamedTuple):
    """Pairs of unknowns. The constant counts as one more unknown, after the last."""

    first: Integers
    second: Integers

    @staticmethod
    def join(parts: Iterable["Links"]) -> "Links":
        return Links(*(np.concatenate(ends) for ends in zip(*parts, strict=True)))

    def where(self, chosen: Mask | Integers) -> "Links":
        return Links(self.first[chosen], self.second[chosen])

    def ranked(self, ranks: Integers) -> "Links":
        return Links(ranks[self.first], ranks[self.second])

    def graph(self, size: int) -> sparse.csc_array:
        """Symmetric, and without the constant or the diagonal."""
        ends = self.where((self.first != self.second) & (np.maximum(*self) < size))
        graph = sparse.csc_array((np.ones(len(ends.first)), ends), (size, size))
        return sparse.csc_array(graph + graph.T)


def spread(lengths: Integers) -> tuple[Integers, Integers]:
    """For items in consecutive runs of these lengths: each one's run, and its place in the run."""
    starts = starts_of(lengths)
    runs = owners(starts)
    return runs, np.arange(len(runs)) - starts[runs]


def pairs_within(starts: Integers) -> tuple[Integers, Integers]:
    """Every pair of items (a, b), a <= b, that share a slice."""
    first, offset = spread(starts[1:][owners(starts)] - np.arange(starts[-1]))
    return first, first + offset


def hubs(graph: sparse.csc_array) -> Mask:
    """The unknowns that are linked to much of the field."""
    return np.asarray(np.diff(graph.indptr) > 10 * np.sqrt(graph.shape[0]))


def elimination_ranks(links: Links, size: int) -> Integers:
    """Each unknown's place in a minimum-degree order. The constant stays last."""
    graph = links.graph(size)
    # Hubs go last unasked: they make the search quadratic.
    ranks = np.append(size + np.diff(graph.indptr), 3 * size)
    local = np.flatnonzero(~hubs(graph))
    graph = graph[local][:, local]
    dominant = sparse.csc_array(graph + sparse.diags_array(graph.sum(axis=0) + 1))
    ranks[local] = splu(dominant, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).perm_c
    return np.argsort(np.argsort(ranks, kind="stable"))


def postponed(ranks: Integers, late: Integers, links: Links) -> Integers:
    """The ranks, with each of the `late` unknowns just after the earliest that it is linked to."""
    earliest = np.full(len(ranks), len(ranks))
    first, second = links.where(links.first != links.second)
    np.minimum.at(earliest, first, ranks[second])
    np.minimum.at(earliest, second, ranks[first])
    late = late[earliest[late] < len(ranks)]
    places = ranks.astype(float)
    places[late] = np.maximum(places[late], earliest[late] + 0.5)
    return np.argsort(np.argsort(places, kind="stable"))


def _pairs_by_panel(length: int) -> tuple[Integers, Integers]:
    a, b = np.nonzero(np.tri(length, dtype=bool).T)
    order = np.lexsort((b, a // PANEL))
    return a[order], b[order]


class FactorShape:
    """The factor of a matrix with entries at these links, and with a full last row.

    `tiers` is each unknown's, and the constant's. `links` gives each entry's column and row.
    """

    def __init__(self, links: Links, tiers: Integers) -> None:
        self.size = size = len(tiers) - 1
        cells = np.unique(self._keys(links))
        ends = np.searchsorted(cells, (size + 1) * np.arange(size + 1)).tolist()
        rows = (cells % (size + 1)).tolist()
        inherited: dict[int, set[int]] = defaultdict(set)
        filled, lengths = array("I"), []
        for j in range(size):
            column = sorted({j, size, *rows[ends[j] : ends[j + 1]], *inherited.pop(j, ())})
            inherited[column[1]].update(column[1:])
            filled.extend(column)
            lengths.append(len(column))
        starts = starts_of(lengths)
        self.count, self.links = len(filled), Links(owners(starts), indices(filled))
        self._cells = self._keys(self.links)
        below = np.diff(starts).astype(int) - 1
        updates, tier_starts = starts_of(below * (below + 1) // 2), starts_of(np.bincount(tiers[:-1]))
        targets = self._targets(starts, updates)
        self.pattern = Pattern(starts, self.links.second, targets, tier_starts, updates[tier_starts])

    def _targets(self, starts: Integers, firsts: Integers) -> Integers:
        """Columns of one length pair their entries alike. They go in batches, which bounds the memory."""
        below, rows = np.diff(starts).astype(int) - 1, self.links.second
        targets = np.empty(firsts[-1], np.uint32)
        for length in np.unique(below):
            a, b = _pairs_by_panel(length)
            columns = np.flatnonzero(below == length)[:, None]
            for batch in np.array_split(columns, 1 + len(columns) * len(a) // PAIRS_AT_ONCE):
                entry = starts[batch] + 1
                targets[firsts[batch] + np.arange(len(a))] = self.find(
                    Links(rows[entry + a], rows[entry + b])
                )
        return targets

    def find(self, links: Links) -> Integers:
        """The entries that hold these pairs. The constant's pair with itself is one past the last."""
        return np.searchsorted(self._cells, self._keys(links))

    def _keys(self, links: Links) -> Integers:
        return np.asarray(np.minimum(*links).astype(np.int64) * (self.size + 1) + np.maximum(*links))
