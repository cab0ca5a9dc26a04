"""Lists and plurals, for the sentences of every layer."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int | None = 6) -> str:
    """'a, b and c', cut short where there are over `most`."""
    words = [str(item) for item in items]
    if most is not None and len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def plural(noun: str, count: float) -> str:
    """The form of a noun that goes with this count."""
    if count == 1:
        return noun
    return "strata" if noun == "stratum" else f"{noun}s"


def number_of(count: int, noun: str) -> str:
    """'1 trial', '1,200 strata'."""
    return f"{count:,} {plural(noun, count)}"
