"""What a column looks like, whatever it is called."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Literal

from recapture.tables.values import HOURS_AND_MINUTES, date_readings, number_readings

Shape = Literal["empty", "yes_no", "shares", "hours", "whole", "numbers", "dates", "times", "codes", "text"]

YES = frozenset({"y", "yes", "t", "true", "x", "1", "oui", "ja", "si", "\N{CHECK MARK}"})
NO = frozenset({"n", "no", "f", "false", "0", "non", "nein", "nej", "nei"})

_MOST_CODES = 80
_SAMPLE = 200  # distinct values that are enough to tell a column's shape
_CLOCK = re.compile(r"\d{1,3}:\d\d(:\d\d)? ?([ap]m)?")
_FRACTION = re.compile(r"(\d+(?:\.\d+)?) ?(?:/|of|out of) ?([1-9]\d*) ?(?:d|days|nights|h|hrs|hours)?")
_WHOLE_TIMES = (7, 14, 24, 28, 29, 30, 31, 168)
_SURROUNDINGS = re.compile(
    r"\b(weather|wx|sky|cloud\w*|rain\w*|precip\w*|snow\w*|wind\w*|moon\w*|lunar|sun\w*|daylight|light|tide"
    r"|\w*temp|temps|temperature|air|(?<!in )water|h2o|celsius|degrees?|deg"
    r"|turb\w*|ntu|secchi|clarity|visibility"
    r"|oxygen|p ?h|conductivity|salinity|flow|discharge|cfs|cms|vel|velocity|depth|ga[u]?ge|level|debris"
    r"|crew\w*|staff|observers?|operators?|samplers?|personnel|tech|technicians?|initials|recorders?"
    r"|by(?! (weight|volume))"
    r"|team|biologist|taggers?|collectors?|who|agency|entered|photos?|comments?|notes?|remarks?"
    r"|lat|latitude|lon|longitude|weekday)\b"
)


def folded(text: str) -> str:
    """Text without case, accents, extra spaces or a closing stop, for comparing what people typed."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(bare.split()).rstrip(".,;")


def words_of(name: str) -> str:
    """A column's name as separate words: 'nReleased' and 'N_RELEASED' are both 'n released'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return " ".join(re.findall(r"[^\W_]+", folded(spaced)))


def is_percent(name: str) -> bool:
    return bool(re.search("%|percent|pct", name.casefold()))


def is_surroundings(name: str) -> bool:
    """Whether a name speaks of the weather, the water, the crew or their remarks."""
    return bool(_SURROUNDINGS.search(words_of(name)))


def fraction(text: str) -> tuple[float, float] | None:
    """The part and the whole in '5/7' or '3 of 7 days'."""
    found = _FRACTION.fullmatch(folded(text))
    if found and float(found[1]) <= float(found[2]):
        return float(found[1]), float(found[2])
    return None


def shares_in(texts: Iterable[str]) -> dict[str, float] | None:
    """The share that each text gives, if all are fractions. A bare 0 may stand among them."""
    shares = {}
    for text in texts:
        if found := fraction(text):
            shares[text] = found[0] / found[1]
        elif text == "0":
            shares[text] = 0.0
        else:
            return None
    return shares if any(shares.values()) else None


def are_parts_of_time(cells: Iterable[str | None]) -> bool:
    """Whether these are fractions of a day's hours, or of a week's or month's days. Dates have any whole."""
    texts = list(filter(None, cells))
    shares = shares_in(set(texts))
    if not shares or max(shares.values()) < 0.5:
        return False
    wholes = [found[1] for found in map(fraction, texts) if found]
    return 2 * sum(whole in _WHOLE_TIMES for whole in wholes) > len(wholes)


def shape_of(rows_with: Mapping[str, int]) -> Shape:
    """Judge a column by the number of rows that hold each value, blanks left out.

    Examples
    --------
    >>> shape_of({"1": 9, "0.5": 2, "0": 3}), shape_of({"24": 9, "11.5": 2}), shape_of({"Y": 4, "n": 1})
    ('shares', 'hours', 'yes_no')
    """
    if not rows_with:
        return "empty"
    sample = [folded(value) for value in list(rows_with)[:_SAMPLE]]
    if set(sample) <= YES | NO:
        return "yes_no"
    if all(_CLOCK.fullmatch(value) or HOURS_AND_MINUTES.fullmatch(value) for value in sample):
        return "times"
    readings = [number_readings(value) for value in sample]
    if all(readings):
        numbers = [next(iter(reading.values())) for reading in readings]
        return _shape_of_numbers(list(zip(numbers, rows_with.values(), strict=False)))
    if sum(bool(date_readings(value)) for value in sample) >= 0.8 * len(sample):
        return "dates"
    is_brief = all(len(value.split()) <= 8 for value in sample)
    return "codes" if is_brief and len(rows_with) <= _MOST_CODES else "text"


def _shape_of_numbers(tally: list[tuple[float, int]]) -> Shape:
    def share_at(*values: float) -> float:
        return sum(rows for number, rows in tally if number in values) / sum(rows for _, rows in tally)

    numbers = [number for number, _ in tally]
    if min(numbers) >= 0:
        if max(numbers) <= 1 and (share_at(1) >= 0.25 or share_at(0, 0.25, 0.5, 0.75, 1) == 1):
            return "shares"
        about_a_day = [number for number in numbers if 21 <= number <= 27]
        if max(numbers) <= 168 and (share_at(12, 24, 48, 72) >= 0.4 or share_at(*about_a_day) >= 0.7):
            return "hours"
        if all(number.is_integer() for number in numbers):
            return "whole"
    return "numbers"
