"""Formulas of a fit's totals: `fry + 1.7 * smolt`, `fry[2016] / fry[2015]`, `fry[Mill] + fry[Deer]`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.grammar import listed
from recapture.inference.arithmetic import Arithmetic, Term
from recapture.season.answers.broods import Broods
from recapture.season.answers.stretches import Stretch, by_site, in_range, of_seasons
from recapture.season.data.labels import Label
from recapture.season.data.season import Season
from recapture.season.data.years import year_in
from recapture.season.model.outline import Outline
from recapture.season.results.uncounted import is_uncounted

EVERY_SEASON = "all"
# A site and a season. Either is None where the totals name their own.
Place = tuple[str | None, object]


class Case(NamedTuple):
    """One value of a formula. Its site, or its season, is None where every total names its own."""

    site: str | None
    season: object
    stretches: Mapping[Term, Stretch]


class Gap(NamedTuple):
    """A site or season that a formula leaves out, though some of its totals are there."""

    site: str | None
    season: object
    reason: str


class Formula:
    """Numbers, + - * /, brackets, and totals: `unmarked`, `population` or a group's name.

    A total may be narrowed, as in `wild[2016]`, `wild[Mill]`, `wild[10..20]` or `wild[Mill:2016:10..20]`, or
    summed over a site's seasons, as in `wild[all]`. What it leaves open, the formula has a case for.
    What was not counted is never taken for 0: the formula has a gap there.
    """

    def __init__(self, text: str, outline: Outline) -> None:
        self.text = text
        self.outline = outline
        self.arithmetic = Arithmetic(text, ("unmarked", "population", *outline.groups))
        self.gaps: list[Gap] = []
        self._seasons = outline.trapping.seasons
        self._broods = Broods(outline)
        self._choices = {term: self._stretches(term.within) for term in self.arithmetic.terms}
        sites = outline.trapping.sites
        in_order = sorted(self._seasons, key=lambda season: time_order(season.name))
        places = dict.fromkeys(map(self._place, in_order))
        cases = map(self._case, sorted(places, key=lambda place: sites.index(place[0]) if place[0] else 0))
        self.cases = [case for case in cases if case]
        if not self.cases:
            raise self._refusal(f"Cannot work out '{text}'", self.gaps)

    def only_case(self, scope: object = None) -> Case:
        """`scope` gives what the formula leaves open: a season, a site or both."""
        first = self.cases[0]
        if first.site is None and first.season is None:
            return first
        trapping = self.outline.trapping
        titles = {self._place(self._seasons[n]): trapping.titles[n] for n in trapping.season_numbers(scope)}
        cases = [case for case in self.cases if (case.site, case.season) in titles]
        if not cases:
            gaps = [gap for gap in self.gaps if {(gap.site, gap.season), (gap.site, None)} & titles.keys()]
            raise self._refusal(f"Season {scope} lacks some of the totals in '{self.text}'", gaps)
        if len(cases) > 1:
            example = titles[cases[0].site, cases[0].season]
            raise InputError(
                f"'{self.text}' has a value for several seasons. Say which one is meant, as in {example}."
            )
        return cases[0]

    def draws(self, draws: Mapping[str, Floats], case: Case) -> Floats:
        """The (chain, draw) values."""
        return self.arithmetic.value(lambda term: case.stretches[term].total(self.outline, draws, term.name))

    def moments(self, case: Case) -> float:
        """How many moments the totals behind a value are known to have."""
        return min(stretch.moments(self.outline) for stretch in case.stretches.values())

    def seasons(self, case: Case) -> tuple[object, ...]:
        """The names of the seasons that a value is made from."""
        names = self._names(number for stretch in case.stretches.values() for number in stretch.seasons)
        return tuple(name for name in names if name is not None)

    def _names(self, numbers: Iterable[int]) -> list[object]:
        return sorted(dict.fromkeys(self._seasons[number].name for number in numbers), key=time_order)

    def _place(self, season: Season) -> Place:
        places = [next(iter(choices)) for choices in self._choices.values()]
        is_by_site, is_by_season = (
            any(part is not None for part in parts) for parts in zip(*places, strict=True)
        )
        return season.site if is_by_site else None, season.name if is_by_season else None

    def _case(self, place: Place) -> Case | None:
        """None if some total does not exist there. Either way, `gaps` gains what was left out."""
        site, name = place
        chosen = {
            term: stretch
            for term, choices in self._choices.items()
            for (own_site, own_name), stretch in choices.items()
            if own_site in (None, site) and own_name in (None, name)
        }
        if missing := [term for term in self._choices if term not in chosen]:
            if any((None, None) not in self._choices[term] for term in chosen):
                self.gaps.append(Gap(site, name, _absent(missing[0])))
            return None
        kept = {}
        for term, stretch in chosen.items():
            if self._is_whole_brood(term):
                numbers = self._of_brood(term, stretch, place)
            else:
                numbers = self._shared(term, chosen, place)
            kept[term] = stretch.only(self.outline.trapping, numbers)
        return Case(site, name, kept) if all(stretch.seasons for stretch in kept.values()) else None

    def _is_whole_brood(self, term: Term) -> bool:
        return term.name in self._broods and _label(term.within).stratum == EVERY_SEASON

    def _of_brood(self, term: Term, stretch: Stretch, place: Place) -> list[int]:
        """The seasons of a whole brood year; none if it may be incomplete."""
        if lacking := self._broods.lacking(term.name, stretch.seasons):
            self._leave_out(*place, f"{typed(term)} may be incomplete, with no count in {listed(lacking)}")
            return []
        return [number for number in stretch.seasons if self._broods.is_in(term.name, number)]

    def _shared(self, term: Term, chosen: Mapping[Term, Stretch], place: Place) -> list[int]:
        """The seasons in which this total was counted, as were all that are summed over the same time."""
        time = self._summed_over(term)
        partners = [other for other in chosen if other == term or (time and self._summed_over(other) == time)]
        shared = []
        for number in chosen[term].seasons:
            reasons = (self._lack(other, chosen[other], number, time) for other in partners)
            if reason := next(filter(None, reasons), None):
                self._leave_out(place[0], self._seasons[number].name if time else place[1], reason)
            else:
                shared.append(number)
        return shared

    def _summed_over(self, term: Term) -> str | None:
        """`all`, or a range of dates, for a total that may reach across seasons."""
        label = _label(term.within)
        of_one_season = label.scope is not None and label.scope not in self.outline.trapping.sites
        if of_one_season or self._is_whole_brood(term) or not self._settles_time(label):
            return None
        return "..".join(label.ends) or EVERY_SEASON

    def _lack(self, term: Term, stretch: Stretch, number: int, time: str | None) -> str | None:
        """Why a total has nothing to set beside this season."""
        season = self._seasons[number]
        beside = [n for n in stretch.seasons if self._seasons[n].name == season.name]
        if not beside and time != EVERY_SEASON:
            # Sites may give the same days to seasons of different names.
            beside = [n for n in stretch.seasons if _overlap(self._seasons[n], season)]
        if not beside:
            return _absent(term)
        if all(
            is_uncounted(self.outline, n, term.name) and self._broods.may_pass(term.name, n) for n in beside
        ):
            return f"{typed(term)} was not counted"
        return None

    def _leave_out(self, site: str | None, season: object, reason: str) -> None:
        if not any((gap.site, gap.season) == (site, season) for gap in self.gaps):
            self.gaps.append(Gap(site, season, reason))

    def _refusal(self, problem: str, gaps: list[Gap]) -> InputError:
        uncounted = dict.fromkeys(gap.reason for gap in gaps if gap.reason not in map(_absent, self._choices))
        reasons = listed(uncounted, most=3) or "its totals have no season in common"
        has_brood = any(map(self._is_whole_brood, self._choices))
        advice = " For a part of a brood year, name its seasons in place of 'all'." if has_brood else ""
        return InputError(f"{problem}: {reasons}.{advice}")

    def _settles_time(self, label: Label) -> bool:
        is_range = ".." in label.stratum and any(label.ends)
        return label.stratum == EVERY_SEASON or (self.outline.trapping.dated and is_range)

    def _stretches(self, within: str | None) -> dict[Place, Stretch]:
        """What a total may stand for, by site and season. Each is None where the total settles it."""
        trapping, seasons = self.outline.trapping, self._seasons
        text, label = (within or "").strip(), _label(within)
        scope, last = label.scope or "", label.stratum
        if ".." in last:
            found = in_range(trapping, text)
        elif last == EVERY_SEASON:
            numbers = trapping.season_numbers(scope or None)
            found = [of_seasons(trapping, own) for own in by_site(trapping, numbers)]
        else:
            scope = text
            found = [of_seasons(trapping, [number]) for number in trapping.season_numbers(text or None)]
        settles_time = self._settles_time(label)

        def key(stretch: Stretch) -> Place:
            season = seasons[stretch.seasons[0]]
            has_site = len(trapping.sites) == 1 or scope in (season.site, season.title)
            has_season = len(seasons) == 1 or settles_time or scope in (str(season.name), season.title)
            return None if has_site else season.site, None if has_season else season.name

        return {key(stretch): stretch for stretch in found}


def typed(term: Term) -> str:
    return term.name if term.within is None else f"{term.name}[{term.within.strip()}]"


def time_order(name: object) -> int:
    """Sorts the names of seasons. Those with no year keep their order."""
    if isinstance(name, int):
        return name
    return named.year if (named := year_in(str(name))) else 0


def _label(within: str | None) -> Label:
    return Label.parse(within or "")


def _absent(term: Term) -> str:
    return f"there is no {typed(term)}"


def _overlap(one: Season, other: Season) -> bool:
    """Whether two dated seasons have a day in common."""
    return 0 in (one.axis.days_outside(other.axis.first_date), other.axis.days_outside(one.axis.first_date))
