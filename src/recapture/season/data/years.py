"""The years in the names of groups and seasons."""

import re
from typing import NamedTuple

_FULL_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# Two digits are a year only after a word that says so: `fry_21` and `fry_by_50mm` may be lengths.
_SHORT_YEAR = re.compile(
    r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
    r"(?:[bwm]y|yc|brood(?:[ _.-]?(?:year|yr))?|year[ _.-]?class|cohort)[\W_]{0,2}"
    r"(?P<year>\d\d)(?!\d|[ _]?[mc]m)",
    re.IGNORECASE,
)
FIRST_OF_LAST_CENTURY = 69  # as in POSIX


class NamedYear(NamedTuple):
    """A name that holds a year, cut at it.

    Examples
    --------
    >>> year_in("spring_BY99").year, year_in("spring_BY99").renamed(2000)
    (1999, 'spring_BY00')
    """

    before: str
    digits: str
    after: str

    @property
    def year(self) -> int:
        return full_year(int(self.digits))

    @property
    def run(self) -> str:
        """What the broods of one run have in common, however their names are spaced."""
        return re.sub(r"[\W_]", "", self.before + self.after).casefold()

    def renamed(self, year: int) -> str:
        return self.before + str(year)[-len(self.digits) :] + self.after


def year_in(name: str) -> NamedYear | None:
    if found := _FULL_YEAR.search(name):
        start, end = found.span()
    elif found := _SHORT_YEAR.search(name):
        start, end = found.span("year")
    else:
        return None
    return NamedYear(name[:start], name[start:end], name[end:])


def full_year(year: int) -> int:
    if year >= 100:
        return year
    return year + (1900 if year >= FIRST_OF_LAST_CENTURY else 2000)
