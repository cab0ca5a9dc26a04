"""What a fit says beyond its totals: timing, the trend, and whatever else the user asked."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from recapture.errors import InputError, unknown
from recapture.options.results import Questions
from recapture.results.across import Trend
from recapture.results.fit import Fit
from recapture.results.formulas import Formula, ranges
from recapture.results.quantities import Catalogue
from recapture.results.timing import SHARES, When, check_share, check_target
from recapture.summary import Summary

NO_QUESTIONS = Questions()


@dataclass(frozen=True)
class Passing:
    """When a share of the unmarked fish had passed. In all these rows, a `group` of None is all the fish."""

    season: object
    group: str | None
    share: float
    passed: When


@dataclass(frozen=True)
class Reaching:
    season: object
    group: str | None
    count: float
    chance: float
    reached: When


@dataclass(frozen=True)
class Subtotal:
    season: object
    group: str | None
    first: object
    last: object
    unmarked: Summary


@dataclass(frozen=True)
class Derived:
    name: str
    season: object
    formula: str
    value: Summary


class Answers(NamedTuple):
    timing: list[Passing]
    targets: list[Reaching]
    between: list[Subtotal]
    derived: list[Derived]
    trend: Trend | None


class Asked:
    """Questions that have been read and checked against the data, which needs no draws."""

    def __init__(self, questions: Questions, catalogue: Catalogue) -> None:
        self.shares = [_share(text) for text in questions.timing] or list(SHARES)
        self.targets = [_target(text, catalogue.groups) for text in questions.target]
        self.ranges = [pair for text in questions.between for pair in ranges(catalogue.survey, text).items()]
        self.formulas = [(name, Formula(text, catalogue)) for name, text in questions.derive]


def answers(fit: Fit, questions: Questions = NO_QUESTIONS) -> Answers:
    asked, survey = Asked(questions, fit.catalogue), fit.survey
    names, groups = [season.name for season in survey.seasons], (None, *fit.groups)
    timing = [
        Passing(name, group, share, passed)
        for name in names
        for group in groups
        for share, passed in fit.timing(asked.shares, group, name).items()
    ]
    targets = [
        Reaching(name, group, **vars(fit.target(count, group, name)))
        for group, count in asked.targets
        for name in names
    ]
    between = []
    for number, span in asked.ranges:
        strata, start = survey.seasons[number].strata, survey.starts[number]
        ends, moments = (
            (strata[span.start - start], strata[span.stop - 1 - start]),
            fit.catalogue.moments[span],
        )
        for group in groups:
            total = fit.summarise(fit.total(group, names[number], *ends), moments.min())
            between.append(Subtotal(names[number], group, *ends, total))
    derived = [
        Derived(
            name,
            None if number is None else names[number],
            formula.text,
            fit.summarise(formula.draws(fit.draws, number), formula.moments(number)),
        )
        for name, formula in asked.formulas
        for number in formula.seasons
    ]
    trend = None
    with suppress(InputError):  # There are too few seasons, or they have no years.
        trend = fit.trend()
    return Answers(timing, targets, between, derived, trend)


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"--timing takes shares, such as 0.5 or 50%, not '{text}'.") from None
    return check_share(share)


def _target(text: str, groups: tuple[str, ...]) -> tuple[str | None, float]:
    group, _, digits = (part.strip() for part in text.rpartition("="))
    if group and group not in groups:
        raise unknown("group", group, groups)
    # 50.000 is fifty thousand in much of the world, so no point is allowed.
    if not re.fullmatch(r"\d+|\d{1,3}(,\d{3})+|\d(\.\d+)?e\+?\d+", digits):
        raise InputError(f"--target takes one whole number, such as 50000, not '{text}'. Repeat it for more.")
    return group or None, check_target(float(digits.replace(",", "")))
