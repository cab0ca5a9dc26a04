"""The guide: a Gaussian near the posterior of the unknowns given the variances.

Its precision is the prior's plus the counts' expected information, averaged over warm-up draws. It affects
the sampler's speed, never its answer.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from recapture.arrays import Floats, Integers
from recapture.sampler.curvature import Curvature
from recapture.sampler.density import Levers, Shear
from recapture.sampler.information import Information, average_over
from recapture.sampler.levers import fit_levers, lever_unknowns, no_levers
from recapture.sampler.posterior import Likelihood, Posterior, indices, owners, sample_of_term
from recapture.sampler.products import with_shared_products
from recapture.sampler.shear import Ridges
from recapture.sampler.sparsity import Links, elimination_ranks, postponed
from recapture.sampler.tiers import Products, Tiers, messages, tiers_to_use
from recapture.sampler.warp import no_bend
from recapture.sampler.whitened import Warp, Whitened


class Guide:
    """Puts a posterior in the factor's order, and fits the guide and its ridges to draws of it."""

    def __init__(self, posterior: Posterior) -> None:
        rows, model = posterior.rows, posterior.likelihood
        self.size = size = len(posterior.start)
        self.information = counts = Information(model, posterior.start)
        self.curvature = Curvature(posterior.tape, posterior.start) if len(posterior.tape.inputs) else None
        sources: list[Information | Curvature] = [counts, self.curvature] if self.curvature else [counts]
        informed = Links.join(Links(source.first, source.second) for source in sources)
        links = Links.join([Products.of(rows).links, informed])
        tiers = tiers_to_use(posterior.tiers, links, with_variances=len(rows.ends) > 1)
        passed_up = messages(tiers, links)
        links = Links.join([links, passed_up])
        links = links.where(tiers[links.first] == tiers[links.second])
        own_logits = _own_logits(model)
        within = postponed(elimination_ranks(links, size), own_logits, links)
        self.ranks = ranks = np.argsort(np.lexsort((within, tiers)))
        self.own_logits = ranks[own_logits]

        self.rows = rows._replace(unknowns=indices(ranks[rows.unknowns]))
        self._tiers = Tiers(np.sort(tiers), self.rows, Links.join([informed, passed_up]).ranked(ranks))
        self.pattern, self._whole = self._tiers.pattern, self._tiers.whole
        shifts = Links(np.arange(size), np.full(size, size))
        self._informed_entries = self._whole.find(Links.join([informed, shifts]).ranked(ranks))

        terms = posterior.variances.terms.copy()
        terms[:, 0] -= np.diff(rows.ends)
        self.variances = posterior.variances._replace(terms=terms)
        self.likelihood = with_shared_products(model)._replace(
            logits=indices(ranks[model.logits]),
            logs=indices(ranks[model.logs]),
            intervals=indices(ranks[model.intervals]),
        )
        self.tape = posterior.tape._replace(inputs=indices(ranks[posterior.tape.inputs]))
        self._ridges = Ridges(self.likelihood)
        self._lever_unknowns = ranks[lever_unknowns(posterior)]

    def fit(self, draws: Floats, warp: Warp) -> Whitened:
        """`draws` is (draw, value, lane), as the kernel writes it."""
        information = self._information(np.ascontiguousarray(draws))
        precisions = self._usual_precisions(draws)
        precision, coupling = self._tiers.hold(information, precisions)
        prior, diagonal = self._tiers.prior_at(precisions), self._whole.pattern.starts[:-1]
        shear = self._ridges.fit(draws, information[diagonal], prior[diagonal])
        return Whitened(
            rows=self.rows,
            variances=self.variances,
            likelihood=self.likelihood,
            tape=self.tape,
            pattern=self.pattern,
            precision=precision,
            coupling=coupling,
            shear=shear,
            levers=self._levers(draws, shear, information + prior),
            warp=warp,
            bend=no_bend(self.size),
        )

    def responses(self, draws: Floats, unknowns: Integers) -> Floats:
        """For each of these unknowns, how far the guide expects every other to move when it moves by 1."""
        prior = self._tiers.prior_at(self._usual_precisions(draws))
        precision = self._matrix(self._information(np.ascontiguousarray(draws)) + prior)
        chosen = np.arange(self.size)[:, None] == unknowns
        covariances = splu(precision, "NATURAL", diag_pivot_thresh=0).solve(1.0 * chosen).T
        return np.asarray(covariances / covariances[chosen.T][:, None])

    def _usual_precisions(self, draws: Floats) -> Floats:
        sds = self.variances.lower + draws[:, self.size + 1 :].mean(axis=(0, 2))
        return np.append(1, sds**-2)

    def _information(self, draws: Floats) -> Floats:
        """The data's precision and shift, at the whole factor's entries."""
        mean = draws.mean(axis=0).mean(axis=1)
        links, shift = self.information.linearise(mean[self.ranks], average_over(draws, self.likelihood))
        if self.curvature:
            tape_links, tape_shift = self.curvature.linearise(self._ridges.centre(draws), self.ranks)
            links, shift = np.concatenate([links, tape_links]), shift + tape_shift
        values = np.concatenate([links, shift])
        return np.bincount(self._informed_entries, values, self._whole.count).astype(float)

    def _levers(self, draws: Floats, shear: Shear, values: Floats) -> Levers:
        """`values` holds the guide's precision at the whole factor's entries."""
        if not len(self._lever_unknowns):
            return no_levers(self.size)
        return fit_levers(self._lever_unknowns, self.likelihood, shear, draws, self._matrix(values))

    def _matrix(self, values: Floats) -> sparse.csc_array:
        starts, rows, *_ = self._whole.pattern
        lower = sparse.csc_array((values, rows, starts), (self.size + 1, self.size))[:-1]
        return sparse.csc_array(lower + lower.T - sparse.diags_array(lower.diagonal()))


def _own_logits(model: Likelihood) -> Integers:
    """The logits that belong to one tabled count alone.

    Tables are far from Gaussian. If such a logit were whitened given its parent, moving variance from one to
    the other would drag it across its table. Whitened first, it stays where it is.
    """
    logits, sample = len(model.logits), sample_of_term(model)[owners(model.term_starts)]
    is_share = model.factors < logits
    share, sample = np.unique([model.factors[is_share], sample[is_share]], axis=1)
    single = (model.tabled > 0) & (np.diff(model.sample_starts) == 1)
    own = single[sample] & (np.bincount(share)[share] == 1)
    return np.asarray(model.logits[share[own]])
