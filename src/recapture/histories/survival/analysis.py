"""`recapture.survival`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from recapture.display.presented import Presented
from recapture.grammar import listed
from recapture.histories.open.goodness import goodness_of, left_out_scores
from recapture.histories.open.rates import usual_covariates
from recapture.histories.open.recaptures import log_chances, m_array
from recapture.histories.open.result import draw, pooled, sources_of
from recapture.histories.open.study import study_of
from recapture.histories.survival.model import SurvivalModel
from recapture.histories.survival.reading import read_tagged
from recapture.histories.survival.result import Reaches
from recapture.histories.survival.sites import sites_of
from recapture.histories.survival.view import SurvivalView
from recapture.inference.result import Assumptions
from recapture.inference.samplers import Progress
from recapture.inference.stopping import unconverged
from recapture.notices import Caution, caution
from recapture.options.keywords import keywords
from recapture.options.open import SurvivalOptions, tables_apart
from recapture.tables.grid import Source

USUAL_MODELS: dict[str, dict[str, str]] = {
    "default": {},
    "constant": {"survival": "constant", "capture": "constant"},
    "survival by time": {"survival": "time", "capture": "constant"},
    "capture by time": {"survival": "constant", "capture": "time"},
    "both by time": {"survival": "time", "capture": "time"},
}
FEW_SEEN_AGAIN = 5


class Survival(Reaches, Presented):
    """Each reach's survival and detection, and cumulative survival."""

    analysis = "survival"

    def view(self) -> SurvivalView:
        return SurvivalView(self)

    def __repr__(self) -> str:
        verdict = "converged" if self.converged else "NOT converged"
        return f"<Survival from {self.study.visits[0]} to {self.study.visits[-1]}, {verdict}>"


@keywords(SurvivalOptions)
def survival(source: Source, *, progress: Progress | None = None, **options: Any) -> Survival:
    """Estimate the survival of tagged animals, over visits or down a river's sites.

    Parameters
    ----------
    source
        A file or a DataFrame: histories, a column for each site, or a log of detections.
        `covariates` and `sites` may be DataFrames too.

    Examples
    --------
    >>> smolts = survival("examples/smolts.csv", seed=1)
    >>> smolts.summary("cumulative[Lower Dam]")
    """
    tables = tables_apart(options, "covariates", "sites")
    chosen = SurvivalOptions.of(options).seeded()
    sites = sites_of(chosen, tables.get("sites"))
    histories = read_tagged(source, chosen, sites, tables.get("covariates", chosen.covariates))
    study, notes = study_of(histories, chosen, sites.covariates)
    model = SurvivalModel(study, chosen)
    headlines = ("cumulative", "product")
    drawn = draw(model.builder, model.derive, model.axes, headlines, chosen, progress)

    factors = pooled(model.builder.evaluator({"factors": model.factors})(drawn.sample)["factors"])
    observed = m_array(model.codes, model.count)
    goodness = goodness_of(observed, model.released[:, None], factors, np.random.default_rng(chosen.seed))
    scores = left_out_scores(log_chances(model.codes, model.classes, factors))
    inner = model.route.stops[1:].tolist() if model.route.has_product else []
    thin = tuple(study.visits[stop] for stop in inner if observed[stop, :-1].sum() < FEW_SEEN_AGAIN)
    warnings = [
        *unconverged(drawn.diagnostics, chosen),
        *goodness.cautions(),
        *_late_covariates(model, chosen),
        *_cautions(model, thin),
        *notes,
    ]
    name = f"survival {model.survival_terms}; capture {model.capture_terms}"
    return Survival(
        study=study,
        stops=tuple(study.visits[stop] for stop in model.route.stops),
        thin=thin,
        by=model.groups.name if model.groups else None,
        goodness=goodness,
        scores=scores[model.history_of],
        options=chosen,
        assumptions=Assumptions(name, _description(model), model.builder.priors),
        draws=model.blanked(drawn.draws),
        diagnostics=drawn.diagnostics,
        axes=model.axes,
        headlines=headlines,
        sources=sources_of(histories.source, chosen.covariates, sites.source),
        warnings=tuple(warnings),
        mixing=drawn.mixing,
    )


def _description(model: SurvivalModel) -> str:
    text = (
        f"A Cormack-Jolly-Seber model, on the logit scale. The terms of survival are "
        f"{model.survival_terms}, and those of detection {model.capture_terms}."
    )
    if np.ptp(model.study.steps):
        text += f" {model.study.spacing}"
    if model.route.has_product:
        text += (
            " The last reach has one chance, of surviving and being seen, with the prior of two uniform "
            "chances multiplied."
        )
    return text


def _late_covariates(model: SurvivalModel, options: SurvivalOptions) -> Iterator[Caution]:
    usual = [] if options.survival and options.capture else usual_covariates(model.study)
    for name, visit in model.late.items():
        problem = f"Animals with no '{name}' were seldom seen at {visit}, as if it was recorded there."
        if (model.survival_terms + model.capture_terms).has(name):
            yield caution(
                "recorded_late",
                f"{problem} If so, only survivors have it, and these estimates are wrong. Use only what was "
                "known at release.",
            )
        elif name in usual:
            yield caution("recorded_late", f"{problem} Only survivors could have it, so it is not used.")


def _cautions(model: SurvivalModel, thin: tuple[str, ...]) -> Iterator[Caution]:
    visits, stops = np.array(model.study.visits), model.route.stops
    if len(skipped := np.setdiff1d(np.arange(stops[0], stops[-1]), stops)):
        problem = (
            f"No animal was let go at {listed(visits[skipped])}, so the reaches either side are joined. How "
            "those that were removed would have fared rests on the prior and on the other reaches."
        )
        yield caution("joined_reaches", problem)
    if thin:
        yield caution(
            "few_recaptures",
            f"Fewer than {FEW_SEEN_AGAIN} of the animals seen at {listed(thin, 12)} were seen again. "
            "Survival to there, and in the next reach, rests largely on the prior and on the other reaches.",
        )
    if model.groups and model.idle.any():
        pairs = (
            f"{model.groups.labels[group]} at {visits[visit]}" for group, visit in np.argwhere(model.idle)
        )
        yield caution(
            "idle_site",
            f"None was seen of {listed(pairs)}, so the model takes it that nobody looked. How such a group's "
            "survival divides between the reaches on either side rests on the other groups.",
        )
