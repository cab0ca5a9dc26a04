"""The guide in tiers: first what a site's seasons share, then each season's terms, then each stratum's.

Factoring all the unknowns together would link every stratum to every shared term, at each step. Instead each
tier is factored alone, given those above it. Its own prior rows follow the variances exactly. What the data
and the lower tiers say of it is worked out in warm-up, at the usual variances, and then held fixed.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from recapture.arrays import Floats, Integers, Mask
from recapture.sampler import cholesky
from recapture.sampler.cholesky import Precision
from recapture.sampler.coupling import Coupling
from recapture.sampler.lanes import lanes
from recapture.sampler.posterior import Rows, indices, owners, starts_of
from recapture.sampler.sparsity import FactorShape, Links, hubs, pairs_within


class Products(NamedTuple):
    """Each pair of unknowns in a prior row: their link, their weights' product, and the row's number."""

    links: Links
    values: Floats
    rows: Integers

    @staticmethod
    def of(rows: Rows) -> "Products":
        a, b = pairs_within(rows.starts)
        links = Links(rows.unknowns[a], rows.unknowns[b])
        return Products(links, rows.weights[a] * rows.weights[b], owners(rows.starts)[a])


def tiers_to_use(declared: Integers, links: Links, with_variances: bool) -> Integers:
    """Numbered from 0 without gaps, and followed by the constant's, which is above them all."""
    if not (with_variances and declared.any()):
        return np.append(np.zeros_like(declared), 1)
    # A hub would tie its whole tier into one piece, and so link everything above it.
    lifted = np.where(hubs(links.graph(len(declared))), declared.max(), declared)
    tiers = np.unique(lifted, return_inverse=True)[1]
    return np.append(tiers, tiers.max() + 1)


def messages(tiers: Integers, links: Links) -> Links:
    """The links that are left in higher tiers when each lower one is summed out."""
    found = [Links(np.zeros(0, int), np.zeros(0, int))]
    if tiers[-1] == 1:
        return found[0]
    graph = links.graph(len(tiers) - 1)
    for tier in range(1, tiers[-1]):
        below, above = np.flatnonzero(tiers < tier), np.flatnonzero(tiers[:-1] >= tier)
        count, piece = connected_components(graph[below][:, below], directed=False)
        pieces = sparse.csr_array((np.ones(len(below)), (piece, np.arange(len(below)))), (count, len(below)))
        touched = pieces @ graph[below][:, above]
        first, second = (above[ends] for ends in sparse.triu(touched.T @ touched).coords)
        found.append(Links(first, second).where(np.minimum(tiers[first], tiers[second]) == tier))
    return Links.join(found)


class Tiers:
    """Everything is in the order of elimination. `held` are the links of the data and of the messages.

    Attributes
    ----------
    whole
        The factor of all the tiers together, in whose entries the data's information is given.
    pattern
        The factor that the chains use, with no link between tiers.
    """

    def __init__(self, tiers: Integers, rows: Rows, held: Links) -> None:
        self.tiers, self.rows = tiers, rows
        size, products = len(tiers) - 1, Products.of(rows)
        self._row_variances = np.searchsorted(rows.ends, np.arange(len(rows.starts) - 1), side="right")
        self._row_tiers = np.minimum.reduceat(tiers[rows.unknowns], rows.starts[:-1].astype(int))
        variances, row_tiers = self._row_variances[products.rows], self._row_tiers[products.rows]
        held = Links.join([held, products.links.where(variances == 0)])

        # A row with a variance is live in its own tier. Above that it is part of the tier's message.
        lower, higher = np.sort(tiers[np.array(products.links)], axis=0)
        live = (variances > 0) & (lower == row_tiers) & ((higher == lower) | (higher == tiers[-1]))
        inside = tiers[held.first] == tiers[held.second]
        self.whole = shape = FactorShape(Links.join([products.links, held]), tiers)
        if tiers[-1] > 1:
            shape = FactorShape(Links.join([products.links.where(live), held.where(inside)]), tiers)
        self.pattern = shape.pattern

        entries = self.whole.find(products.links)
        self._priors = [
            sparse.csr_array(
                (products.values[own], (entries[own], variances[own])), (self.whole.count + 1, len(rows.ends))
            )[:-1]
            for own in (row_tiers == tier for tier in range(tiers[-1]))
        ]
        self._live = _live_precision(shape, products, live, variances, len(rows.ends))
        self._kept = self.whole.find(shape.links)
        across = np.unique(self.whole.find(held.where(~inside)))
        self._across = across[self.whole.links.second[across] < size]
        self._coupling, self._held_weights = self._rows_across(self.whole.links.where(self._across))

    def prior_at(self, precisions: Floats) -> Floats:
        """The prior's precision and shift, at the whole factor's entries."""
        return np.asarray(sum(prior @ precisions for prior in self._priors))

    def hold(self, information: Floats, precisions: Floats) -> tuple[Precision, Coupling]:
        """The guide, given the data's information and the usual precisions, the first of which is 1."""
        fixed = np.arange(len(precisions)) == 0
        held, factor = information + self.prior_at(precisions * fixed), lanes(self.whole.count + 1)
        pattern = self.whole.pattern
        for tier, prior in enumerate(self._priors[:-1]):
            factor[:-1] = (held + prior @ (precisions * ~fixed))[:, None]
            cholesky.sum_out(pattern, tier, factor)
            above = pattern.starts[pattern.tiers[tier + 1]]
            held[above:] = factor[above:-1, 0]
        weights = self._coupling.weights.copy()
        weights[self._held_weights] = held[self._across]
        return self._live._replace(fixed=held[self._kept]), self._coupling._replace(weights=weights)

    def _rows_across(self, held: Links) -> tuple[Coupling, Mask]:
        """The prior's rows that span tiers, and one for each unknown with held links to a higher tier.

        Also gives which weights are those of the held links. They keep their order.
        """
        tiers, rows, count = self.tiers, self.rows, len(self._row_tiers)
        owner = owners(rows.starts)
        used = (self._row_variances[owner] > 0) & (tiers[rows.unknowns] < tiers[-1])
        linked = np.unique(held.first)
        row = np.concatenate([owner[used], count + linked, count + held.first])
        unknowns = np.concatenate([rows.unknowns[used], linked, held.second])
        weights = np.concatenate([rows.weights[used], np.ones(len(linked) + len(held.first))])
        row_tiers = np.append(self._row_tiers, tiers)
        variances = np.append(self._row_variances, np.zeros_like(tiers))

        is_above = tiers[unknowns] > row_tiers[row]
        spanning = np.unique(row[is_above])
        spanning = spanning[np.argsort(row_tiers[spanning], kind="stable")]
        place = np.full(len(row_tiers), -1)
        place[spanning] = np.arange(len(spanning))
        order = np.argsort(place[row], kind="stable")[np.count_nonzero(place[row] < 0) :]
        above, own = order[is_above[order]], order[~is_above[order]]
        coupling = Coupling(
            tiers=starts_of(np.bincount(row_tiers[spanning], minlength=tiers[-1])),
            variances=indices(variances[spanning]),
            starts=starts_of(np.bincount(place[row[above]])),
            unknowns=indices(unknowns[above]),
            weights=weights[above],
            entry_starts=starts_of(np.bincount(place[row[own]])),
            entries=indices(self.pattern.starts[unknowns[own] + 1] - 1),
            multiples=weights[own],
        )
        return coupling, row[above] >= count


def _live_precision(
    shape: FactorShape, products: Products, live: Mask, variances: Integers, count: int
) -> Precision:
    """With nothing fixed as yet. `count` is the number of precisions."""
    cells = variances[live] * shape.count + shape.find(products.links.where(live))
    cells, where = np.unique(cells, return_inverse=True)
    values = np.bincount(where, products.values[live]).astype(float)
    ends = np.searchsorted(cells, shape.count * np.arange(1, count + 1))
    return Precision(np.zeros(shape.count), indices(cells % shape.count), values, indices(ends))
