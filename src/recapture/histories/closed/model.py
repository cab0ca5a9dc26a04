"""The likelihood of the captures, given that each animal was seen; and the animals that were not.

With the prior 1/N, the n animals seen in a cell stand for NegativeBinomial(n, P) unseen ones, where P is
the chance of being seen at all. An animal's own effect on its logit is integrated out by quadrature.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Integers
from recapture.histories.closed.cells import Cells
from recapture.histories.closed.design import WHOLE, Design, known_share, loses_tags
from recapture.histories.closed.study import Study, sums_by
from recapture.histories.predictors import Predictor
from recapture.models.builder import Builder
from recapture.models.expressions import Expression, concatenate, where
from recapture.models.part import Part, prior
from recapture.models.priors import Beta, Exponential, Normal, SdPrior

WIDEST_SD = 5
_VARIANCE_STEP = 0.2
_NEARLY_ALL = 0.95


@dataclass(frozen=True, kw_only=True)
class _Priors(Part):
    individual_sd: SdPrior = prior(Exponential(1), "the sd of the logit between animals")
    individual_share: Beta = prior(Beta(1, 1), f"the sd of the logit between animals, over {WIDEST_SD}")
    decline: Normal = prior(Normal(0.2, 0.6), "the fall in the logit at each pass, over the first chance")
    response: Normal = prior(
        Normal(-0.2, 0.4), "the cube root of the change in the logit after a first capture"
    )
    tag_retention: Beta = prior(Beta(1, 1), "the chance that a tag stays on")


def nodes_for(study: Study, design: Design) -> tuple[Floats, Floats]:
    """Gauss-Hermite nodes and weights: more where many visits or a wide prior make the integrand narrow."""
    if not design.terms.has("individual"):
        return np.zeros(1), np.ones(1)
    visits = study.looked.sum(axis=1).max()
    is_wide = design.individual_sd is None or design.individual_sd.typical > 0.4
    count = 7 if visits <= 3 else 13 if visits <= 8 else 25
    nodes, weights = np.polynomial.hermite_e.hermegauss(2 * count + 1 if is_wide else count)
    kept = abs(nodes) < 5.5
    return nodes[kept], weights[kept] / weights[kept].sum()


class Model:
    """
    Attributes
    ----------
    logits
        As (before or after first capture, cell, visit).
    unseen_odds
        By cell, the animals never marked or removed that are expected for each new one caught.
    recognised
        The chance that a marked animal keeps a tag.
    parameters
        What is reported, each of shape (1,).
    """

    def __init__(self, study: Study, design: Design, cells: Cells) -> None:
        self.study, self.design, self.cells = study, design, cells
        self.builder = builder = Builder()
        self.parameters: dict[str, Expression] = {}
        self.priors = _Priors(individual_sd=design.individual_sd or Exponential(1))
        self.effort = study.effort[cells.population]
        self.logits = self._logits()
        self.spread = self._spread()
        self.recognised = self._recognised()
        self.nodes, self.weights = nodes_for(study, design)
        self.own_odds = (self.spread * self.nodes).exp()
        odds = self.logits.exp()[..., None] * self.own_odds
        # As (before or after first capture, cell, node, visit).
        self.missed = (1 / (1 + odds)).moveaxis(-1, -2) ** self.effort[:, None, :]
        # Animals with no value were shared out like those with one, which tells nothing new of the classes.
        # So cells count only as far as values are known, and each population's totals make up the rest.
        known = known_share(study, design.covariates)
        self.known = known if known < _NEARLY_ALL else 1.0
        if design.follows_animals(study):
            seen, never = self._histories()
            if self.known < 1:
                self._counts(by_cell=0)
        else:
            seen, never = self._counts(by_cell=self.known)
        builder.observe(-self.known * cells.new.sum(axis=1), seen)
        self.unseen_odds = never / seen

    def _logits(self) -> Expression:
        study, cells, terms = self.study, self.cells, self.design.terms
        shape = (1 + bool(terms.names & {"behaviour", "marks", "response"}), *self.effort.shape)
        again, cell, visit = np.nonzero(np.broadcast_to(self.effort > 0, shape))
        table = cells.values.iloc[cell].reset_index(drop=True)
        population = cells.population[cell]
        table["population"] = pd.Categorical.from_codes(population, pd.Index(study.populations.labels))
        table["behaviour"] = pd.Categorical.from_codes(again, pd.Index(["first", "again"]))
        table["marks"] = table["behaviour"]
        table["time"] = pd.Categorical.from_codes(visit, pd.Index(study.histories.visits))
        table["pass"] = "all"
        if self.design.is_default and not study.is_removal:
            # One lake's second visit has nothing in common with another's.
            table["time"] = pd.Categorical(population * shape[2] + visit)
        weights = cells.new.sum(axis=1)[cell] + 1e-9
        predictor = Predictor(
            self.builder,
            terms.without(*WHOLE),
            table,
            weights=weights,
            priors=self.design.priors,
            one_level=self.design.is_default,
        )
        self.builder.guess(predictor.levels, self._rough_logit())
        for name, value in predictor.coefficients.items():
            effect = self.builder.expression(value)
            self.parameters[name.removeprefix("logit_")] = (
                effect.expit() if name.startswith("logit_") else effect
            )
        row = np.zeros(shape, int)
        # Chances that are alike share one row, and so are worked out once.
        alike = table.groupby(sorted({"pass", *terms.names} & set(table)), observed=True).ngroup().to_numpy()
        row[again, cell, visit] = np.unique(alike, return_index=True)[1][alike]
        logits = self.builder.expression(predictor.values)[row]
        if terms.has("response"):
            # A cube is mostly near 0, yet gives way to data that show a large response.
            root = self.builder.expression(self.builder.draw(self.builder.use(self.priors, "response")))
            self.parameters["response"] = root * root * root
            # Recaptures fix the later logit far better than the first, so it is the first that moves.
            logits = logits - self.parameters["response"] * np.array([1, 0])[:, None, None]
        if terms.has("decline"):
            self.parameters["decline"] = self.builder.expression(
                self.builder.draw(self.builder.use(self.priors, "decline"))
            )
            # Fish grow wary as far as a pass disturbs them. A fall that did not scale with capture would
            # explain any depletion of an endless population.
            logits = logits - self.parameters["decline"] * logits[:, :, :1].expit() * np.arange(shape[2])
        return logits

    def _rough_logit(self) -> float:
        if self.study.is_removal:
            return -0.5
        share = (self.cells.recaptured.sum() + 1) / ((self.cells.at_large * (self.effort > 0)).sum() + 2)
        return float(np.log(share / (1 - min(share, 0.9))))

    def _spread(self) -> Expression:
        builder = self.builder
        if not self.design.terms.has("individual"):
            return builder.expression([0.0])
        if self.design.individual_sd is None:
            # The mean logit falls in step with the variance, so moving that keeps their ridge straight.
            builder.use(self.priors, "individual_share")
            unknown = builder.expression(builder.flat(1))
            log_room = (-unknown).log_expit() * (_VARIANCE_STEP / WIDEST_SD**2)
            log_share = (-log_room.expm1()).log() / 2
            builder.add_log_density(log_room + unknown.log_expit() - log_share)
            self.parameters["individual_sd"] = WIDEST_SD * log_share.exp()
        else:
            self.parameters["individual_sd"] = builder.scale(self.priors, "individual_sd")
        return self.parameters["individual_sd"]

    def _recognised(self) -> Expression:
        builder, tags = self.builder, self.study.double_tags
        if tags is None or not loses_tags(self.study):
            return builder.expression([self.design.tag_retention or 1.0])
        logit = builder.logit_beta(builder.use(self.priors, "tag_retention"))
        builder.guess(logit, np.log((2 * tags.kept_both + 1) / (tags.kept_one + 1)))
        kept = self.parameters["tag_retention"] = builder.expression(logit).expit()
        double = tags.double / (tags.double + tags.single)
        recognised = double * kept * (2 - kept) + (1 - double) * kept
        builder.observe(2 * tags.kept_both + tags.kept_one + tags.single_kept, kept)
        builder.observe(tags.kept_one, 1 - kept)
        builder.observe(-(tags.kept_both + tags.kept_one + tags.single_kept), recognised)
        return recognised

    def _histories(self) -> tuple[Expression, Expression]:
        """Observe whole histories. Returns each cell's chances of being seen, and of never being seen.

        A history's chance is the odds of each of its captures, times the chance of a miss on every visit
        at which the animal was alive. So the integral depends only on how often it was caught.
        """
        histories, cells = self.study.histories, self.cells
        has_behaviour = len(self.logits) == 2
        self.builder.add_log_density(self.logits[0] * (self.known * cells.new))
        self.builder.add_log_density(self.logits[-1] * (self.known * cells.recaptured))
        end = np.where(histories.lost, histories.last, len(histories.visits) - 1)
        patterns = np.c_[histories.first if has_behaviour else end, end, histories.seen.sum(axis=1)]
        pieces = pd.DataFrame(np.c_[cells.pieces["cell"], patterns[cells.pieces["record"]]])
        counts = cells.pieces["weight"].groupby([pieces[k] for k in pieces]).sum()
        cell, first, end, times = np.array(counts.index.tolist()).T
        unseen = self.missed[0].cumprod()
        missed = unseen[cell, :, first]
        if has_behaviour:
            visits = np.arange(len(histories.visits))
            later = (visits > first[:, None]) & (visits <= end[:, None])
            missed = missed * where(later[:, None, :], self.missed[1][cell], 1).prod()
        own_odds = self.own_odds[:, None].broadcast_to((len(self.nodes), int(times.max()))).cumprod().T
        self.builder.observe(self.known * counts.to_numpy(), (missed * own_odds[times - 1]) @ self.weights)
        never = unseen[:, :, -1] @ self.weights
        return 1 - never, never

    def _counts(self, by_cell: float) -> tuple[Expression, Expression]:
        """Observe the new animals on each visit, and the recaptures out of the marks at large."""
        cells, builder = self.cells, self.builder
        caught = 1 - self.missed
        taken = where(before_final(self.effort), self.recognised, 1) * taken_share(cells)
        is_all_taken = not taken.scale.any() and (taken.offset == 1).all()
        unmarked = (self.missed[0] if is_all_taken else 1 - caught[0] * taken[:, None, :]).cumprod()
        before = concatenate(
            [builder.expression(np.ones((*unmarked.shape[:2], 1))), unmarked[:, :, :-1]], axis=2
        )
        never = unmarked[:, :, -1] @ self.weights
        if is_all_taken:
            new = (before.moveaxis(1, 2) @ self.weights) - (unmarked.moveaxis(1, 2) @ self.weights)
        else:
            new = (before * caught[0]).moveaxis(1, 2) @ self.weights
        seen = 1 - never if is_all_taken else new.sum()
        builder.observe(by_cell * cells.new, new)
        if self.known < 1:
            groups, animals = len(self.study.populations), cells.new.sum(axis=1)
            shares = (new * (animals / seen)[:, None]).sum_by(cells.population, groups)
            builder.observe((1 - self.known) * self.study.totals(self.study.new), shares)
        cell, visit = np.nonzero((cells.at_large + cells.recaptured > 0) & (self.effort > 0))
        if len(cell):
            marked = 1 - before[cell, :, visit]
            again = (marked * caught[-1][cell, :, visit]) @ self.weights
            self._recaptures(cell, visit, self.recognised * again / (marked @ self.weights), by_cell)
        return seen, never

    def _recaptures(self, cell: Integers, visit: Integers, chance: Expression, by_cell: float) -> None:
        cells, builder = self.cells, self.builder
        hits = cells.recaptured[cell, visit]
        marks = np.maximum(cells.at_large[cell, visit], hits)
        builder.observe(by_cell * hits, chance)
        builder.observe(by_cell * (marks - hits), 1 - chance)
        if self.known < 1:
            _, group = np.unique(cells.population[cell] * self.effort.shape[1] + visit, return_inverse=True)
            all_hits, all_marks = np.bincount(group, hits), np.bincount(group, marks)
            usual = (chance * (marks / all_marks[group])).sum_by(group, len(all_marks))
            builder.observe((1 - self.known) * all_hits, usual)
            builder.observe((1 - self.known) * (all_marks - all_hits), 1 - usual)


def before_final(effort: Floats) -> Floats:
    """Which visits have another after them."""
    return np.asarray(np.cumsum(effort[:, ::-1], axis=1)[:, ::-1] - effort > 1e-9)


def taken_share(cells: Cells) -> Floats:
    """As (cell, visit), the share of new animals marked or removed: the population's, if none came."""
    groups, ones = cells.population.max() + 1, np.ones(len(cells))
    taken, new = (
        sums_by(cells.population, groups, values, ones)[cells.population]
        for values in (cells.taken, cells.new)
    )
    usual = np.divide(taken, new, out=np.ones(new.shape), where=new > 0)
    return np.asarray(np.maximum(np.divide(cells.taken, cells.new, out=usual, where=cells.new > 0), 1e-6))
