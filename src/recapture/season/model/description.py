"""The model in words, as it met these data."""

from collections.abc import Container

from recapture.grammar import listed
from recapture.season.model.model import Model
from recapture.season.model.outline import Outline

# A sentence has the clauses whose priors were used, since a part uses only those that its data call for.
_SENTENCES = {
    "A site's seasons share {}.": {
        "season_size": "the shape of the run",
        "capture_pattern": "a pattern in capture through the year",
        "share_pattern": "a pattern in the groups' shares",
    },
    "Each season has its own {}, about those of its site.": {
        "season_size": "run size",
        "season_tilt": "tilt to early or late passage",
        "capture_season": "capture level",
        "season_flow": "slope on flow",
    },
    "The {} wanders from year to year, so seasons that are close in time are more alike.": {
        "capture_years": "capture level"
    },
    "Each site has its own {}, drawn about values that the sites have in common. They share every sd.": {
        "site_capture": "capture level",
        "site_flow": "slope on flow",
        "site_size": "run size",
        "site_shape": "shape of run",
    },
}


def description(model: Model, priors: Container[str], outline: Outline) -> str:
    """`priors` names those that were used, and `outline` is of every season that was."""
    sentences = []
    for role, part in model.parts().items():
        sentences.append(part.describe())
        if role == "trials":
            sentences += _trials(model, outline)
    if outline.grouping.unassigned.any():
        sentences.append("Fish that were not classed are dealt out among the groups by their shares.")
    for sentence, clauses in _SENTENCES.items():
        if used := [clause for name, clause in clauses.items() if name in priors]:
            sentences.append(sentence.format(listed(used)))
    return " ".join(filter(None, sentences))


def _trials(model: Model, outline: Outline) -> list[str]:
    sentences = []
    if model.trials and model.trials.flood and not outline.has_travel:
        sentences.append(
            f"A trial has a chance of {model.trials.flood:g} of having met a flood, which lowers capture for "
            "the unmarked fish too."
        )
    if outline.exposure_names:
        sentences.append(
            "Where the trap fished only part of a stratum, the share of marks that could pass while it was "
            "out is estimated."
        )
    return [*sentences, *trial_effects(outline)]


def trial_effects(outline: Outline) -> list[str]:
    """A sentence for the categories of marks that have a rate of their own, and one for their other terms."""
    terms = [term for term in outline.trial_covariates if term not in outline.covariates]
    sentences = []
    if kinds := [f"“{term.replace('=', ': ', 1)}”" for term in terms if "=" in term]:
        sentences.append(
            f"Marks with {' or '.join(kinds)} have a recapture rate of their own, and the other marks "
            "stand for the unmarked fish."
        )
    if numbers := [term for term in terms if "=" not in term]:
        sentences.append(f"A trial's recapture rate also depends on its {listed(numbers, most=None)}.")
    return sentences
