"""How users name strata and trials: `41`, `2016:41`, `Mill:2016:10..20`, and `41#2` for a second trial."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

_RANGE = re.compile(r"(.*)\.\.(.*)|(\d{1,3}) *- *(\d{1,3})")
_TRIAL = re.compile(r"(.*?) *#(\d{1,6})")


@dataclass(frozen=True)
class Label:
    """`scope` names a season, a site or both; `trial` counts the trials of one stratum from 1.

    Examples
    --------
    >>> label = Label.parse("Mill:2016:10..20")
    >>> label.scope, label.ends
    ('Mill:2016', ['10', '20'])
    """

    scope: str | None
    stratum: str
    trial: int | None = None

    @classmethod
    def parse(cls, text: object) -> Self:
        scope, colon, stratum = (part.strip() for part in str(text).rpartition(":"))
        if found := _TRIAL.fullmatch(stratum):
            return cls(scope if colon else None, found[1], int(found[2]))
        return cls(scope if colon else None, stratum)

    def __str__(self) -> str:
        scoped = self.stratum if self.scope is None else f"{self.scope}:{self.stratum}"
        return scoped if self.trial is None else f"{scoped}#{self.trial}"

    def within(self, site: str | None, season: str | None, sites: Container[str | None]) -> Self:
        """A bare number or range of numbers is of this season, and a label that names no site of this one."""
        numbered = "".join(self.ends or [self.stratum]).isdecimal()
        scope = self.scope or (season if numbered else None)
        if site is not None and (scope is None or (scope not in sites and ":" not in scope)):
            scope = f"{site}:{scope}" if scope else site
        return replace(self, scope=scope)

    @property
    def ends(self) -> list[str]:
        return range_ends(self.stratum)


def range_ends(text: str) -> list[str]:
    """The two ends of `3..5` or `3-5`, or none if it is not a range."""
    found = _RANGE.fullmatch(text.strip())
    return [end.strip() for end in found.groups() if end is not None] if found else []


def is_range(text: str) -> bool:
    return bool(Label.parse(text).ends)


def in_words(text: str) -> str:
    """`strata 6 to 9` for `6..9`, and `stratum 41 of 2016 at Mill` for `Mill:2016:41`."""
    label = Label.parse(text)
    if label.ends:
        first, last = label.ends
        words = f"strata {first or 'from the first'} to {last or 'the last'}"
    else:
        words = f"stratum {label.stratum}"
    if label.trial is not None:
        words = f"release {label.trial} in {words}"
    if label.scope is None:
        return words
    site, _, season = label.scope.rpartition(":")
    return f"{words} of {season} at {site}" if site else f"{words} of {season}"


def rejoined(pieces: Sequence[str], names: Iterable[str]) -> list[str]:
    """A list that was split at commas, with those pieces joined again that make one of `names`.

    Examples
    --------
    >>> rejoined(["Chinook", "fall", "coho"], ["Chinook, fall", "coho"])
    ['Chinook, fall', 'coho']
    """
    with_commas = {_bare(name): name for name in names if "," in name}
    found = []
    start = 0
    while start < len(pieces):
        ends = [
            end
            for end in range(len(pieces), start + 1, -1)
            if _bare(",".join(pieces[start:end])) in with_commas
        ]
        end = ends[0] if ends else start + 1
        found.append(with_commas[_bare(",".join(pieces[start:end]))] if ends else pieces[start])
        start = end
    return found


def _bare(name: str) -> str:
    return "".join(name.casefold().split())
