"""Settling the model: the default terms, or the textbook's, and the priors that go with them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recapture.errors import InputError
from recapture.grammar import listed
from recapture.histories.closed.study import Study
from recapture.histories.predictors import TermPriors
from recapture.histories.terms import Factor, Term, Terms, parse_terms
from recapture.models.priors import Exponential, HalfNormal, Normal, SdPrior
from recapture.notices import Setting, remedy
from recapture.options.closed import AbundanceOptions

# These are no columns of the linear predictor, and so cannot be multiplied by others.
WHOLE = ("individual", "decline", "response")
BUILT_IN = {"time", "behaviour", "population", "pass", "marks", *WHOLE}
# With less than this, the prior of a trait's effects would do more to the estimate than the data.
_FEWEST_TELLING = 20
_MOST_CURVES = 60

_MARK_PRIORS = TermPriors(effect=Normal(0, 0.7), smooth=HalfNormal(0.6), interaction=HalfNormal(0.3))
# A depletion says less of capture than recaptures do, and passes follow one another closely.
_PASS_PRIORS = TermPriors(
    effect=Normal(0, 0.6), pooled=Exponential(1.5), interaction=Exponential(0.3), smooth=Exponential(0.6)
)


@dataclass(frozen=True)
class Design:
    """
    Attributes
    ----------
    terms
        With the file's names for its columns.
    individual_sd
        The prior of the sd between animals, or None for the textbook's uniform one.
    is_pooled
        Whether populations learn from each other.
    tag_retention
        Where it is known.
    """

    name: str
    terms: Terms
    priors: TermPriors
    individual_sd: SdPrior | None
    is_default: bool
    is_pooled: bool
    tag_retention: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def covariates(self) -> list[str]:
        return sorted(self.terms.names - BUILT_IN)

    def follows_animals(self, study: Study) -> bool:
        """Whether the likelihood is that of whole histories, or only of the counts on each visit."""
        return study.is_linked and not (study.is_removal or loses_tags(study) or self.tag_retention)


def loses_tags(study: Study) -> bool:
    """With many visits and no tag lost, whole histories are worth more than allowing for a loss."""
    tags = study.double_tags
    return tags is not None and (tags.kept_one > 0 or len(study.histories.visits) == 2)


def design_of(study: Study, options: AbundanceOptions) -> Design:
    asked = parse_terms(options.capture or "default")
    is_default = asked.has("default")
    terms = _resolved(asked.without("default"), study)
    is_pooled = is_default or terms.has("population")
    notes: list[str] = []
    if is_default:
        usual = _default_terms(study, notes)
        terms = (usual.without("response") if terms.has("behaviour") else usual) + terms
    elif len(study.populations) > 1 and not is_pooled:
        own = Factor("population")
        terms = Terms(((own,), *(term if _is_whole(term) else (own, *term) for term in terms.terms)))
    if len(study.populations) == 1:
        terms = terms.without("population")
    retention = getattr(options, "tag_retention", None)
    if retention is not None and study.double_tags:
        raise InputError("The double tags measure retention. Leave out " + Setting("tag_retention") + ".")
    priors = TermPriors() if not is_default else _PASS_PRIORS if study.is_removal else _MARK_PRIORS
    design = Design(str(asked), terms, priors, None, is_default, is_pooled, retention, tuple(notes))
    if options.individual_sd is not None and not terms.has("individual"):
        raise InputError(Setting("individual_sd") + " has no effect without the term 'individual'.")
    is_measured = design.follows_animals(study) and study.looked.sum(axis=1).max() > 2
    if not (is_measured or study.is_removal):
        # Two visits, or counts alone, cannot measure it. A long tail would only let other faults pass for it.
        return replace(design, individual_sd=HalfNormal(round((options.individual_sd or 0.5) / 1.96, 3)))
    if is_default or study.is_removal or options.individual_sd:
        return replace(design, individual_sd=Exponential(options.individual_sd or 1))
    return design


def _is_whole(term: Term) -> bool:
    return term[0].name in WHOLE


def _resolved(terms: Terms, study: Study) -> Terms:
    """With each column under the file's name, and any that tells populations apart as `population`."""

    def resolve(factor: Factor) -> Factor:
        if factor.name in BUILT_IN:
            return factor
        name = study.histories.column(factor.name)
        return replace(factor, name="population" if (name,) == study.populations.columns else name)

    terms.require_alone(*WHOLE)
    for term in terms.terms:
        for factor in term:
            if study.is_removal and factor in (Factor("time"), Factor("behaviour"), Factor("response")):
                raise InputError(
                    f"Removals cannot tell the term '{factor.name}' from the size of the population.",
                    remedies=[remedy("Let capture fall from pass to pass", capture="decline")],
                    kind="bad_terms",
                )
    return Terms(tuple(tuple(map(resolve, term)) for term in terms.terms))


def _default_terms(study: Study, notes: list[str]) -> Terms:
    time, population = Factor("time", "pooled"), Factor("population", "pooled")
    traits = [Factor(name, kind) for role, kind in (("sex", "plain"), ("length", "smooth"))
              if (name := _usable(study, role, notes))]  # fmt: skip
    terms: list[Term] = [(population,), (Factor("individual"),), *((trait,) for trait in traits)]
    if study.is_removal:
        # One population has no term of its own, so its passes are `time` within a single level.
        within = population if len(study.populations) > 1 else Factor("pass", "pooled")
        return Terms((*terms, (Factor("decline"),), (within, time)))
    if study.looked.sum() <= _MOST_CURVES:
        terms += [(time, trait) for trait in traits]
    if study.looked.sum(axis=1).max() > 2:
        # With two visits, a response to capture and the size of the population are one and the same.
        terms.append((Factor("response"),))
    if not study.is_linked and study.looked.sum(axis=1).max() > 2:
        # Patchy mixing scatters the marked share between visits, which would pass for heterogeneity.
        terms.append((time, Factor("marks", "pooled")))
    return Terms(((time,), *terms))


def _usable(study: Study, role: str, notes: list[str]) -> str | None:
    """A trait is used if it varies, and is known for enough of the animals."""
    name = study.histories.find(role)
    if name is None or name in study.populations.columns:
        return None
    values = study.histories.covariates[name]
    if role == "length" and not pd.api.types.is_float_dtype(values):
        notes.append(f"The column '{name}' does not hold numbers, so length is not used.")
        return None
    if role == "sex" and values.nunique() > 4:
        notes.append(
            f"The column '{name}' holds {listed(sorted(values.dropna().unique()))}, so sex is not used."
        )
        return None
    if values.nunique() < (2 if role == "sex" else 3):
        return None
    if known_share(study, [name]) * telling(study) < _FEWEST_TELLING:
        notes.append(
            f"Too few animals of known {role} tell of capture, so {role} is not used. If the gear selects by "
            "it, the estimate is somewhat low."
        )
        return None
    return name


def telling(study: Study) -> float:
    """How much the data tell of capture: the recaptures, or about what a depletion is worth in them."""
    return study.histories.animals / 3 if study.is_removal else float(study.totals(study.recaptured).sum())


def known_share(study: Study, names: list[str]) -> float:
    """The least share with these covariates known: of the recaptured, and of each large new catch."""
    count, new = study.histories.count, study.new
    known = study.histories.covariates[names].notna().all(axis=1).to_numpy()
    parts = np.c_[study.recaptured.any(axis=1), new[:, count @ new >= 0.2 * (count @ new).max()]]
    sizes = count @ parts
    return float((((count * known) @ parts)[sizes > 0] / sizes[sizes > 0]).min())


def described(design: Design, study: Study) -> str:
    visit = "pass" if study.is_removal else "visit"
    shown = str(design.terms).replace("pooled(pass):", "")
    sentences = [f"The logit of an animal's chance of capture on a {visit} has the terms: {shown}."]
    if len(study.populations) > 1:
        sentences.append(
            "Populations are partly pooled." if design.is_pooled else "Each population is fitted apart."
        )
    if (study.effort[study.looked] != 1).any():
        sentences.append("The chance of escaping a pass is raised to the power of its effort.")
    if loses_tags(study) or design.tag_retention:
        sentences.append("Tags are lost independently, soon after they are put on.")
    sentences.append("The prior of the population's size N is 1/N, and N is summed out.")
    return " ".join(sentences)
