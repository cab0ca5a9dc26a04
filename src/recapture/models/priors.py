"""Prior distributions. Each prints as it is typed after `--prior NAME=`."""

import math
import re
from dataclasses import astuple, dataclass, fields, replace
from typing import ClassVar, Self

from recapture.errors import InputError


@dataclass(frozen=True)
class Prior:
    word: ClassVar[str]

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            allowed = {"mean": True, "least": value >= 0}.get(entry.name, value > 0)
            if not (allowed and abs(value) < 1e12):
                raise InputError(f"The prior {self} cannot have {value:g} as its {entry.name}.")

    def __str__(self) -> str:
        values = astuple(self)
        unsaid = fields(self)[-1].name == "least" and not values[-1]
        return f"{self.word}({', '.join(f'{value:.4g}' for value in values[: len(values) - unsaid])})"

    def widened(self, factor: float) -> Self:
        """The same belief, held `factor` times more loosely."""
        raise NotImplementedError


@dataclass(frozen=True)
class Normal(Prior):
    word = "normal"
    mean: float
    sd: float

    def widened(self, factor: float) -> Self:
        return replace(self, sd=self.sd * factor)


@dataclass(frozen=True)
class Beta(Prior):
    word = "beta"
    a: float
    b: float

    def widened(self, factor: float) -> Self:
        return replace(self, a=self.a / factor, b=self.b / factor)


@dataclass(frozen=True)
class SdPrior(Prior):
    """The prior of a standard deviation."""

    def terms(self) -> tuple[float, float, float, float, float]:
        """The log density's coefficients of log sd, sd^-2, sd^-1, sd and sd^2."""
        raise NotImplementedError

    @property
    def lower(self) -> float:
        return float(getattr(self, "least", 0))

    @property
    def typical(self) -> float:
        return 0.5


@dataclass(frozen=True)
class Exponential(SdPrior):
    """The sd is `least` plus an exponential that has 5% of its mass above `bound`."""

    word = "exponential"
    bound: float
    least: float = 0

    def terms(self) -> tuple[float, float, float, float, float]:
        return 0, 0, 0, math.log(0.05) / self.bound, 0

    @property
    def typical(self) -> float:
        return self.least + self.bound / 3

    def widened(self, factor: float) -> Self:
        return replace(self, bound=self.bound * factor, least=self.least / max(factor, 1))


@dataclass(frozen=True)
class HalfNormal(SdPrior):
    """The sd is Normal(0, scale), cut off below `least`."""

    word = "half_normal"
    scale: float
    least: float = 0

    def terms(self) -> tuple[float, float, float, float, float]:
        return 0, 0, 0, 0, -0.5 / self.scale**2

    @property
    def typical(self) -> float:
        return self.least + 0.7 * self.scale

    def widened(self, factor: float) -> Self:
        return replace(self, scale=self.scale * factor, least=self.least / max(factor, 1))


@dataclass(frozen=True)
class GammaPrecision(SdPrior):
    """1/sd^2 is Gamma(shape, rate), with the sd cut off below `least`."""

    word = "gamma_precision"
    shape: float
    rate: float
    least: float = 0

    def terms(self) -> tuple[float, float, float, float, float]:
        return -2 * self.shape - 1, -self.rate, 0, 0, 0

    def widened(self, factor: float) -> Self:
        return replace(self, rate=self.rate * factor**2)


@dataclass(frozen=True)
class GammaInverseSd(SdPrior):
    """1/sd is Gamma(shape, rate)."""

    word = "gamma_inverse_sd"
    shape: float
    rate: float

    def terms(self) -> tuple[float, float, float, float, float]:
        return -self.shape - 1, 0, -self.rate, 0, 0

    def widened(self, factor: float) -> Self:
        return replace(self, rate=self.rate * factor)


@dataclass(frozen=True)
class Fixed(SdPrior):
    """The sd is known."""

    word = "fixed"
    sd: float

    def widened(self, factor: float) -> Self:
        return replace(self, sd=self.sd * factor)


def parse_prior(name: str, text: str, like: Prior) -> Prior:
    """Read a prior to take the place of `like`."""
    kinds = SdPrior.__subclasses__() if isinstance(like, SdPrior) else [type(like)]
    found = re.fullmatch(r"\s*([\w-]+)\s*\((.*)\)\s*", text.lower())
    for kind in kinds:
        if found and found[1].replace("-", "").replace("_", "") == kind.word.replace("_", ""):
            try:
                return kind(*map(float, found[2].split(",")))
            except InputError:
                raise
            except (TypeError, ValueError):
                break
    forms = " or ".join(f"{kind.word}({', '.join(f.name for f in fields(kind))})" for kind in kinds)
    raise InputError(f"Cannot use '{text}' as the prior of {name}. Write {forms}; it is now {like}.")
