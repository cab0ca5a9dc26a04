"""What a user must know before reporting the estimate."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from recapture.arrays import Floats
from recapture.display import words
from recapture.grammar import listed
from recapture.histories.closed.checks import Check
from recapture.histories.closed.design import Design
from recapture.histories.closed.limits import leaning_on_others
from recapture.histories.closed.study import Study
from recapture.histories.terms import Factor
from recapture.notices import Caution, caution, remedy
from recapture.options.closed import AbundanceOptions

POOR = 0.01
_FEW_RECAPTURES = 7
_LONGEST_DAYS = 365
# A response is told of if it passes this, in one direction, with this chance. The prior gives a quarter.
_LEAST_RESPONSE, _SURE = 0.1, 0.75


def cautions(
    study: Study,
    design: Design,
    checks: Mapping[str, Check],
    unlimited: Mapping[str, str],
    options: AbundanceOptions,
) -> Iterator[Caution]:
    yield from _limits(study, design, unlimited, options.level)
    failed = {name for name, check in checks.items() if check.p_value < POOR}
    yield from _failed(study, design, failed)
    histories, populations = study.histories, study.populations
    is_yearly = all(re.fullmatch(r"\D*(19|20)\d\d", visit) for visit in histories.visits)
    is_long = histories.dates and (max(histories.dates) - min(histories.dates)).days > _LONGEST_DAYS
    if (is_yearly or is_long) and not study.is_removal and "closure" not in failed:
        advice = [remedy("Estimate each year", by="year")] if is_long else []
        yield caution(
            "not_closed",
            "The visits span more than a year, in which animals come and go. The estimate may be too high.",
            *advice,
            remedy("Estimate survival", command="survival"),
        )
    if len(populations) > 1 and not (options.by or study.is_removal):
        yield caution("split", f"Each {listed(populations.columns)} is taken as a population of its own.")
    recaptures = study.totals(study.recaptured).sum()
    if 0 < recaptures < _FEW_RECAPTURES:
        yield caution(
            "few_recaptures", f"With so few recaptures ({recaptures:.0f}), the priors have a large say."
        )
    levels = study.looked.sum()
    if Factor("time") in (factor for term in design.terms.terms for factor in term) and levels > max(
        4, recaptures / 5
    ):
        yield caution(
            "many_visits",
            f"Each visit's uniform prior counts as about one more recapture. With {levels} visits and "
            f"{recaptures:.0f} recaptures, that pulls the estimate down.",
            remedy("Pool the visits partly", capture="default"),
        )
    empty = [
        label for label, new in zip(populations.labels, study.totals(study.new), strict=True) if not new.any()
    ]
    if empty:
        meaning = (
            "rests on capture elsewhere" if design.is_pooled else "is given as 0, though some may be there"
        )
        yield caution(
            "nothing_caught", f"Nothing was caught in {_named(study, empty)}, so the estimate {meaning}."
        )


def response_shown(draws: Floats | None) -> Iterator[Caution]:
    """Given the draws of the term `response`, if the model has it."""
    if draws is None:
        return
    middle = float(np.median(draws))
    if (np.sign(middle) * draws > _LEAST_RESPONSE).mean() > _SURE:
        manner, doubt = (
            ("harder", "It leans toward no response, so it may still be too high.")
            if middle < 0
            else ("easier", "But newcomers to the population would look the same, and make it far too high.")
        )
        yield caution(
            "responds_to_capture",
            f"Animals seem {manner} to catch once marked: their odds are about "
            f"{words.number(np.exp(middle), 2)} times what they were. The estimate allows for that. {doubt}",
            remedy("Give the response free rein", capture="default+behaviour"),
        )


def _named(study: Study, labels: Sequence[str]) -> str:
    """'site 4 and 7', since bare numbers would read as catches."""
    heading = ":".join(study.populations.columns).lower()
    return f"{heading} {listed(labels)}" if heading and labels[0][:1].isdecimal() else listed(labels)


def _limits(study: Study, design: Design, unlimited: Mapping[str, str], level: float) -> Iterator[Caution]:
    for reason in dict.fromkeys(unlimited.values()):
        names = [name[3:-1] for name, own in unlimited.items() if own == reason and name != "population"]
        is_apart = len(study.populations) > 1 and not design.is_pooled
        yield caution(
            "no_upper_limit",
            f"The data set no upper limit on {listed(names) or 'the population'}: {reason}. Report only the "
            "lower limit, since the median and the upper end come from the prior.",
            *(
                [remedy("Let populations share what is known of capture", capture="default")]
                if is_apart
                else []
            ),
        )
    if leaning := leaning_on_others(study, design, level):
        yield caution(
            "rests_on_others",
            f"Alone, the catches of {_named(study, leaning)} would set no upper limit. Theirs rests on "
            "capture being like that of the others.",
        )


def _failed(study: Study, design: Design, failed: set[str]) -> Iterator[Caution]:
    chance = f"(p < {words.number(POOR, 1)})"
    if "closure" in failed:
        yield caution(
            "not_closed",
            f"Each animal's captures are closer in time than chance would put them {chance}. If animals "
            "came, left or died during the study, the estimate is too high.",
            remedy("Keep to a shorter run of visits", visits=None),
            remedy("Estimate survival", command="survival"),
        )
    if failed & {"new", "recaptures", "times"}:
        advice = [] if design.is_default else [remedy("Use the default model", capture="default")]
        if design.is_default and not study.is_removal and not design.terms.has("behaviour"):
            advice.append(remedy("Allow for a response to capture", capture="default+behaviour"))
        yield caution(
            "poor_fit", f"The model does not explain the catches {chance}, so it may mislead.", *advice
        )
    if "mixing" in failed:
        yield caution(
            "poor_mixing",
            f"Marks are commoner in some places than in others {chance}. If the same places were fished "
            "harder on every visit, the estimate is too low.",
        )
    for trait in ("length", "sex"):
        if (
            any(name.startswith(trait) for name in failed)
            and study.histories.find(trait) not in design.covariates
        ):
            advice = [] if design.is_default else [remedy("Use the default model", capture="default")]
            yield caution(
                "selective", f"Capture depends on {trait} {chance}, which this model ignores.", *advice
            )
