"""`recapture.escapement`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from recapture.arrays import Floats
from recapture.display import words
from recapture.display.presented import Presented
from recapture.errors import InputError
from recapture.grammar import listed
from recapture.histories.escapement.model import EscapementModel
from recapture.histories.escapement.reading import read_carcasses, shares_processed
from recapture.histories.escapement.result import Spawners
from recapture.histories.escapement.view import EscapementView
from recapture.histories.open import rates
from recapture.histories.open.goodness import goodness_of, left_out_scores
from recapture.histories.open.recaptures import in_stage, log_chances, m_array
from recapture.histories.open.result import draw, pooled, sources_of
from recapture.histories.open.study import study_of
from recapture.histories.records import SEEN
from recapture.inference.quantities import Draws
from recapture.inference.result import Assumptions
from recapture.inference.samplers import Progress
from recapture.inference.stopping import unconverged
from recapture.notices import Caution, caution, remedy
from recapture.options.keywords import keywords
from recapture.options.open import EscapementOptions, tables_apart
from recapture.tables.grid import Source

USUAL_MODELS: dict[str, dict[str, str]] = {
    "default": {},
    "constant": {"survival": "constant", "capture": "constant", "arrivals": "time"},
    "survival by time": {"survival": "time", "capture": "constant", "arrivals": "time"},
    "capture by time": {"survival": "constant", "capture": "time", "arrivals": "time"},
    "both by time": {"survival": "time", "capture": "time", "arrivals": "time"},
}
FEW_RECAPTURES = 10
# Of the escapement, at the first visit or in the last interval.
LARGE_END = 0.15
# The chance that capture is a tenth higher where carcasses were subsampled. Pooling holds it down.
SUSPECT = 0.6


class Escapement(Spawners, Presented):
    """How many carcasses there were: in all, by visit, and by sex and length."""

    analysis = "escapement"

    def view(self) -> EscapementView:
        return EscapementView(self)

    def __repr__(self) -> str:
        verdict = "converged" if self.converged else "NOT converged"
        return f"<Escapement of {words.count(self['escapement'].median)}, {verdict}>"


@keywords(EscapementOptions)
def escapement(source: Source, *, progress: Progress | None = None, **options: Any) -> Escapement:
    """Estimate how many adults spawned, from a survey that tags and chops their carcasses.

    Parameters
    ----------
    source
        The histories, as a file or a DataFrame. `chops` and `covariates` may be DataFrames too.

    Examples
    --------
    >>> run = escapement("examples/carcass-histories.csv", chops="examples/carcass-chops.csv", seed=1)
    >>> run.summary("escapement", "present")
    """
    tables = tables_apart(options, "chops", "covariates")
    chosen = EscapementOptions.of(options).seeded()
    chops, covariates = tables.get("chops", chosen.chops), tables.get("covariates", chosen.covariates)
    histories = read_carcasses(source, chosen, chops, covariates)
    shares = shares_processed(chosen, histories)
    study, notes = study_of(histories, chosen, made=shares > 0)
    if len(study.visits) < 3:
        problem = "Two visits cannot tell a carcass that was missed from one that had gone: three are needed."
        raise InputError(
            problem, histories.source, remedies=[remedy("If none came or went", command="closed")]
        )
    processed = shares[study.kept]
    model = EscapementModel(study, processed, chosen)
    headlines = ("escapement", "present")
    drawn = draw(model.builder, model.derive, model.axes, headlines, chosen, progress)

    values = model.builder.evaluator({"factors": model.factors, "first": model.first_found})(drawn.sample)
    factors, classes = pooled(values["factors"]), model.classes
    observed = m_array(classes.codes, classes.count)
    put_back = in_stage(classes.codes, model.stages) & (classes.codes[:, None, :-1] == SEEN)
    released = np.tensordot(model.rough.T, put_back, 1)
    goodness = goodness_of(observed, released, factors, np.random.default_rng(chosen.seed))
    scores = left_out_scores(_log_chances(model, factors, pooled(values["first"])))
    cautions = _cautions(model, drawn.draws, processed, int(observed[:, :-1].sum()))
    name = f"persistence {model.survival_terms}; capture {model.capture_terms}; arrivals {chosen.arrivals}"
    return Escapement(
        study=study,
        processed=processed,
        goodness=goodness,
        scores=scores[classes.history_of],
        options=chosen,
        assumptions=Assumptions(name, _description(model, processed), model.builder.priors),
        draws=drawn.draws,
        diagnostics=drawn.diagnostics,
        axes=model.axes,
        headlines=headlines,
        sources=sources_of(histories.source, chosen.chops, chosen.covariates),
        warnings=(*unconverged(drawn.diagnostics, chosen), *goodness.cautions(), *cautions, *notes),
        mixing=drawn.mixing,
    )


def _log_chances(model: EscapementModel, factors: Floats, first_found: Floats) -> Floats:
    """Of each history, given that its carcass was found and what is known of it, so models compare."""
    classes = model.classes
    history, possible = np.nonzero(classes.fits[classes.patterns])
    logs = log_chances(classes.codes[history], possible, factors, model.stages)
    chances = np.exp(logs) * first_found[:, possible, model.first[history]]
    summed = np.add.reduceat(chances, np.searchsorted(history, np.arange(len(classes.count))), axis=1)
    found = first_found.sum(axis=2) @ classes.fits.T
    return np.asarray(np.log(np.maximum(summed / found[:, classes.patterns], 1e-300)))


def _description(model: EscapementModel, processed: Floats) -> str:
    options = model.options
    sentences = [
        f"A Jolly-Seber superpopulation model, on the logit scale. The terms of persistence are "
        f"{model.survival_terms}, and those of capture {model.capture_terms}.",
        "Arrivals follow a smooth curve, with noise."
        if options.arrivals == "smooth"
        else "Each interval has its own arrivals, with a Dirichlet(1) prior on their shares.",
        "The escapement counts carcasses that came and went between visits, taking them to arrive evenly.",
        model.study.spacing,
    ]
    if rates.is_free_in_time(model.capture_terms):
        ends = (
            "first and last visits share"
            if rates.is_free_in_time(model.survival_terms)
            else "first visit shares"
        )
        sentences.append(f"The {ends} the capture of the nearest other.")
    if model.stages > 1:
        sentences.append("Persistence is given for a newly tagged carcass, and capture for a fresh one.")
    if len(model.classes) > 1:
        names = listed(trait.name for trait in model.classes.traits)
        sentences.append(
            f"Carcasses are in {len(model.classes)} classes by {names}. Where a class is unknown it is "
            "summed over, taking those that were measured as typical of their visit's new carcasses."
        )
    if (processed < 1).any():
        whose = "an untagged" if options.all_tags_read else "any"
        sentences.append(f"The share processed multiplies the chance of recording {whose} carcass.")
    return " ".join(sentences)


def _cautions(model: EscapementModel, draws: Draws, processed: Floats, recaptures: int) -> Iterator[Caution]:
    if recaptures < FEW_RECAPTURES:
        problem = (
            f"Tagged carcasses were seen again only {recaptures} times, so the priors shape this estimate."
        )
        yield caution("few_recaptures", problem)
    shares = np.median(draws["arrivals"] / draws["escapement"][..., None], axis=(0, 1))
    large = max(LARGE_END, 1 / len(shares))
    if shares[0] > large:
        yield caution(
            "late_start",
            f"Of the carcasses, {words.whole_percent(shares[0])} were there at the first visit. Any that "
            "had gone by then are not counted.",
        )
    if shares[-1] > large:
        yield caution(
            "early_end",
            f"About {words.whole_percent(shares[-1])} arrived in the last interval. Any that came later are "
            "not counted.",
        )
    sampled = processed < 1
    if sampled.any() and not sampled.all() and not model.options.all_tags_read:
        weights = model.study.count @ (model.study.codes > 0)
        within, others = (np.average(draws["capture"][..., at], 2, weights[at]) for at in (sampled, ~sampled))
        if (within > 1.1 * others).mean() > SUSPECT:
            yield caution(
                "tags_not_subsampled",
                "Tags turned up more often at the subsampled visits than the share processed allows. If the "
                "crew read every tag, this estimate is too low.",
                remedy("If so, say that only untagged carcasses were passed over", all_tags_read=None),
            )
