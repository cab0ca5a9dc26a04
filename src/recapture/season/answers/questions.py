"""What a fit says beyond its totals: timing, travel, the trend, and whatever else the user asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Any, NamedTuple

from recapture.errors import InputError, unknown
from recapture.grammar import listed
from recapture.notices import Setting
from recapture.options.results import Questions
from recapture.season.answers.broods import Broods
from recapture.season.answers.formulas import Case, Formula, typed
from recapture.season.answers.periods import periods
from recapture.season.answers.stretches import Stretch, by_site, in_range, of_seasons
from recapture.season.answers.timing import NEVER, SHARES, When, check_share, check_target, target, timing
from recapture.season.answers.totals import caught, caveats
from recapture.season.answers.travel_times import Journey, journeys
from recapture.season.answers.trend import Trend, trend_if_any
from recapture.season.data.years import year_in
from recapture.season.model.outline import Outline
from recapture.season.model.places import title_of
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.season_notes import LACKS_A_GROUP
from recapture.season.results.uncounted import is_uncounted
from recapture.summary import Summary

NO_QUESTIONS = Questions()


@dataclass(frozen=True)
class Passing:
    """When a share of the unmarked fish had passed. In all these rows, a `group` of None is all the fish."""

    site: str | None
    season: object
    group: str | None
    share: float
    passed: When


@dataclass(frozen=True)
class Reaching:
    """`chance` is None for a group that was not counted."""

    site: str | None
    season: object
    group: str | None
    count: float
    chance: float | None
    reached: When


@dataclass(frozen=True)
class Subtotal:
    """`season` is None where it spans several. `population` adds the marks, and is None for a group."""

    site: str | None
    season: object
    group: str | None
    first: object
    last: object
    unmarked: Summary
    population: Summary | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Period:
    site: str | None
    season: object
    first: object
    last: object
    unmarked: Summary
    population: Summary
    groups: Mapping[str, Summary]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class BroodYear:
    """A group whose name holds a year, summed over the `seasons` in which it was caught.

    It may be incomplete if it is `lacking` a count in seasons when it could have passed.
    """

    site: str | None
    group: str
    seasons: tuple[object, ...]
    unmarked: Summary
    lacking: tuple[object, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Derived:
    """`season` is None where the formula names its own. The value is made from `seasons`."""

    name: str
    site: str | None
    season: object
    formula: str
    value: Summary
    seasons: tuple[object, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class LeftOut:
    """A site or season that a formula passes over."""

    name: str
    site: str | None
    season: object
    formula: str
    reason: str


class Answers(NamedTuple):
    """`trend` is None among several sites, each of which has its own."""

    timing: list[Passing]
    targets: list[Reaching]
    between: list[Subtotal]
    periods: list[Period]
    brood_years: list[BroodYear]
    derived: list[Derived]
    left_out: list[LeftOut]
    trend: Trend | None
    travel: list[Journey]

    def renamed(self, names: Mapping[str, str], sites: Mapping[str, str] | None = None) -> "Answers":
        """With these groups, and these sites, called by other names."""

        def renamed_row(row: Any) -> Any:
            changes = {"site": (sites or {}).get(row.site, row.site)}
            if hasattr(row, "group"):
                changes["group"] = names.get(row.group, row.group)
            if hasattr(row, "groups"):
                changes["groups"] = {names.get(name, name): total for name, total in row.groups.items()}
            return replace(row, **changes)

        tables = {name: rows for name, rows in self._asdict().items() if name != "trend"}
        return Answers(
            trend=self.trend, **{name: list(map(renamed_row, rows)) for name, rows in tables.items()}
        )


class Asked:
    """Questions that have been read and checked against the data, which needs no draws."""

    def __init__(self, questions: Questions, outline: Outline) -> None:
        self.shares = [_share(text) for text in questions.timing] or list(SHARES)
        self.targets = [_target(text, outline.groups) for text in questions.target]
        self.ranges = [stretch for text in questions.between for stretch in in_range(outline.trapping, text)]
        self.periods = periods(outline.trapping, questions.periods)
        self.formulas = [(name, Formula(text, outline)) for name, text in questions.derive]
        self.names, self.site_names = _names(dict(questions.label), outline)


def answers(fit: RunEstimate, questions: Questions = NO_QUESTIONS, foreseen: bool = False) -> Answers:
    """Fish of which none were caught have no timing, unless they are `foreseen` from other seasons."""
    asked, seasons = Asked(questions, fit.outline), fit.trapping.seasons
    passing = []
    for number, season in enumerate(seasons):
        for group in (None, *fit.groups):
            times = dict.fromkeys(asked.shares, NEVER)
            if caught(fit, number, group) or (foreseen and not is_uncounted(fit.outline, number, group)):
                times = timing(fit, asked.shares, group, title_of(season))
            passing += [Passing(season.site, season.name, group, *pair) for pair in times.items()]
    targets = [
        _reaching(fit, number, group, count)
        for group, count in asked.targets
        for number in range(len(seasons))
    ]
    derived, left_out = worked_out(fit, asked.formulas)
    return Answers(
        timing=passing,
        targets=targets,
        between=[_subtotal(fit, stretch, group) for stretch in asked.ranges for group in (None, *fit.groups)],
        periods=[_period(fit, stretch) for stretch in asked.periods],
        brood_years=_brood_years(fit),
        derived=derived,
        left_out=left_out,
        trend=trend_if_any(fit),
        travel=journeys(fit),
    )


def worked_out(fit: RunEstimate, formulas: list[tuple[str, Formula]]) -> tuple[list[Derived], list[LeftOut]]:
    derived = [_derived(fit, name, formula, case) for name, formula in formulas for case in formula.cases]
    left_out = [
        LeftOut(name, gap.site, gap.season, formula.text, gap.reason)
        for name, formula in formulas
        for gap in formula.gaps
    ]
    return derived, left_out


def _reaching(fit: RunEstimate, number: int, group: str | None, count: float) -> Reaching:
    season = fit.trapping.seasons[number]
    if is_uncounted(fit.outline, number, group):
        return Reaching(season.site, season.name, group, count, None, NEVER)
    return Reaching(season.site, season.name, group, **vars(target(fit, count, group, title_of(season))))


def _total(fit: RunEstimate, stretch: Stretch, kind: str) -> Summary:
    if all(is_uncounted(fit.outline, number, kind) for number in stretch.seasons):
        return Summary()
    return fit.summarise(stretch.total(fit.outline, fit.draws, kind), stretch.moments(fit.outline))


def _place(fit: RunEstimate, stretch: Stretch) -> tuple[str | None, object]:
    season = fit.trapping.seasons[stretch.seasons[0]]
    return season.site, season.name if len(stretch.seasons) == 1 else None


def _subtotal(fit: RunEstimate, stretch: Stretch, group: str | None) -> Subtotal:
    unmarked = _total(fit, stretch, group or "unmarked")
    population = None if group else _total(fit, stretch, "population")
    notes = caveats(fit, stretch, group)
    return Subtotal(*_place(fit, stretch), group, stretch.first, stretch.last, unmarked, population, notes)


def _period(fit: RunEstimate, stretch: Stretch) -> Period:
    unmarked, population = _total(fit, stretch, "unmarked"), _total(fit, stretch, "population")
    groups = {group: _total(fit, stretch, group) for group in fit.groups}
    notes = caveats(fit, stretch)
    return Period(*_place(fit, stretch), stretch.first, stretch.last, unmarked, population, groups, notes)


def _derived(fit: RunEstimate, name: str, formula: Formula, case: Case) -> Derived:
    value = fit.summarise(formula.draws(fit.draws, case), formula.moments(case))
    noted: dict[str, list[str]] = {}
    for term, stretch in case.stretches.items():
        notes = caveats(fit, stretch, term.name)
        if term.name not in fit.groups and _lacks_a_group_of(fit, stretch, case):
            notes = (*(note for note in notes if not note.startswith(LACKS_A_GROUP)), LACKS_A_GROUP)
        for note in notes:
            noted.setdefault(note, []).append(typed(term))
    notes = tuple(
        note if len(terms) == len(case.stretches) else f"{listed(terms)}: {note}"
        for note, terms in noted.items()
    )
    if value.median is None:
        notes = (*notes, "no value in some draws: it divides by 0, or uses strata with no estimate")
    return Derived(name, case.site, case.season, formula.text, value, formula.seasons(case), notes)


def _lacks_a_group_of(fit: RunEstimate, stretch: Stretch, case: Case) -> bool:
    """Whether this total of all fish leaves out a group that was caught for another total in the formula."""
    others = [n for term, own in case.stretches.items() if term.name not in fit.groups for n in own.seasons]
    return any(
        all(is_uncounted(fit.outline, number, group) for number in stretch.seasons)
        and any(caught(fit, number, group) for number in others)
        for group in filterfalse(year_in, fit.groups)
    )


def _brood_years(fit: RunEstimate) -> list[BroodYear]:
    seasons, broods, found = fit.trapping.seasons, Broods(fit.outline), []
    for numbers in by_site(fit.trapping) if len(seasons) > 1 else ():
        for group in filter(year_in, fit.groups):
            if seen := [number for number in numbers if caught(fit, number, group)]:
                stretch, names = of_seasons(fit.trapping, seen), tuple(seasons[n].name for n in seen)
                lacking, notes = broods.lacking(group, numbers), caveats(fit, stretch, group)
                if lacking:
                    notes = (f"may be incomplete: no count in {listed(lacking)}", *notes)
                total = _total(fit, stretch, group)
                found.append(BroodYear(seasons[seen[0]].site, group, names, total, lacking, notes))
    return found


def _names(labels: dict[str, str], outline: Outline) -> tuple[dict[str, str], dict[str, str]]:
    """The new names of groups, and those of sites."""
    groups, sites = outline.groups, [site for site in outline.trapping.sites if site]
    for name in labels.keys() - {*groups, *sites}:
        raise unknown("group or site" if sites else "group", name, [*groups, *sites])
    seasons = {str(season.name) for season in outline.trapping.seasons}
    found = []
    for kind, old, taken in (("group", groups, {"unmarked", "population"}), ("site", sites, seasons)):
        renamed = {name: labels[name] for name in old if name in labels}
        names = {renamed.get(name, name) for name in old}
        if len(names) < len(old) or {"", *taken} & set(renamed.values()):
            raise InputError(Setting("label") + f" must give each {kind} a name of its own.")
        found.append(renamed)
    return found[0], found[1]


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(Setting("timing") + f" takes shares, such as 0.5 or 50%, not '{text}'.") from None
    return check_share(share)


def _target(text: str, groups: tuple[str, ...]) -> tuple[str | None, float]:
    group, _, digits = (part.strip() for part in text.rpartition("="))
    if group and group not in groups:
        raise unknown("group", group, groups)
    # 50.000 is fifty thousand in much of the world, so no point is allowed.
    if not re.fullmatch(r"\d+|\d{1,3}(,\d{3})+|\d(\.\d+)?e\+?\d+", digits):
        raise InputError(
            Setting("target") + f" takes one whole number, such as 50000, not '{text}'. Repeat it for more."
        )
    return group or None, check_target(float(digits.replace(",", "")))
