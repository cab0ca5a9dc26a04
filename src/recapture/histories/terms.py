"""TERMS: what a probability depends on, as in `time*sex + smooth(length)`."""

import re
from dataclasses import dataclass
from itertools import combinations

from recapture.errors import InputError

_WRAPPED = re.compile(r"(smooth|pooled|drift)\s*\((.+)\)", re.IGNORECASE)
_POWER = re.compile(r"(.+?)\s*\^\s*([23])")
_NAME = re.compile(r"[^()^+*:~]+(\([^()]*\))?")
_WORDS = {"behavior": "behaviour", "visit": "time", "aging": "ageing", "1": "constant", ".": "constant"} | {
    word: word for word in ("constant", "time", "behaviour", "individual", "decline", "response", "ageing")
}
_MOST_FACTORS = 4


@dataclass(frozen=True, order=True)
class Factor:
    """A variable, and how it enters: `kind` is plain, smooth, pooled or drift."""

    name: str
    kind: str = "plain"
    power: int = 1

    def __str__(self) -> str:
        if self.kind != "plain":
            return f"{self.kind}({self.name})"
        return self.name if self.power == 1 else f"{self.name}^{self.power}"


Term = tuple[Factor, ...]


@dataclass(frozen=True)
class Terms:
    """A sum of products of factors. The constant is always there, and is not listed."""

    terms: tuple[Term, ...] = ()

    def __str__(self) -> str:
        return " + ".join(map(label_of, self.terms)) or "constant"

    def __add__(self, other: "Terms") -> "Terms":
        unique: dict[frozenset[Factor], Term] = {}
        for term in (*self.terms, *other.terms):
            unique.setdefault(frozenset(term), term)
        return Terms(tuple(unique.values()))

    @property
    def names(self) -> set[str]:
        return {factor.name for term in self.terms for factor in term}

    def has(self, name: str) -> bool:
        return name in self.names

    def without(self, *names: str) -> "Terms":
        """Without every term in which one of these takes part."""
        return Terms(tuple(term for term in self.terms if not any(factor.name in names for factor in term)))

    def require_alone(self, *names: str) -> None:
        for term in self.terms:
            for factor in term:
                if factor.name in names and term != (Factor(factor.name),):
                    raise InputError(
                        f"The term '{factor.name}' must stand alone, added with +.", kind="bad_terms"
                    )


def label_of(term: Term) -> str:
    return ":".join(map(str, term))


def parse_terms(text: str) -> Terms:
    """Read terms joined by `+`. `a:b` is an interaction alone, and `a*b` is `a + b + a:b`.

    Examples
    --------
    >>> print(parse_terms("time*sex + length^2"))
    time + sex + time:sex + length^2
    """
    found = Terms()
    for product in text.strip().removeprefix("~").split("+"):
        parts = [[_factor(word.strip(), text) for word in part.split(":")] for part in product.split("*")]
        if sum(map(len, parts)) > _MOST_FACTORS:
            raise InputError(
                f"'{product.strip()}' multiplies more than {_MOST_FACTORS} terms.", kind="bad_terms"
            )
        for size in range(1, len(parts) + 1):
            for chosen in combinations(parts, size):
                factors = dict.fromkeys(
                    factor for part in chosen for factor in part if factor.name != "constant"
                )
                found += Terms((tuple(factors),) if factors else ())
    return found


def _factor(word: str, text: str) -> Factor:
    kind, power = "plain", 1
    if found := _WRAPPED.fullmatch(word):
        kind, word = found[1].lower(), found[2].strip()
    elif found := _POWER.fullmatch(word):
        word, power = found[1], int(found[2])
    if not _NAME.fullmatch(word):
        raise InputError(
            f"Cannot read the terms '{text}'. Join names with + or *, as in time*sex + length + length^2, or "
            "time + smooth(length).",
            kind="bad_terms",
        )
    return Factor(_WORDS.get(word.lower(), word), kind, power)
