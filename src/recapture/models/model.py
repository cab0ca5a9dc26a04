"""A model: a combination of parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Self

from recapture.errors import unknown
from recapture.models.capture import BetaCapture, LogitCapture
from recapture.models.groups import Groups
from recapture.models.part import Part, prior
from recapture.models.priors import Beta, Prior, parse_prior
from recapture.models.runs import CurveRun, IndependentRun
from recapture.models.smooth_run import SmoothRun
from recapture.models.travel import FreeTravel, Travel


@dataclass(frozen=True, kw_only=True)
class Marks(Part):
    """What is known of the trials and the trap. `known_p` pairs strata with their capture probabilities."""

    exposed: bool = False
    known_p: tuple[tuple[str, float], ...] = ()
    available: Beta | None = prior(None, "the share of marked fish that come by the trap")

    def describe(self) -> str:
        facts = ["Marked fish may pass while the trap is not fishing."] if self.exposed else []
        if self.available:
            facts.append("Only a share of the marked fish come by the trap.")
        facts += [f"Capture probability is {p:g} in stratum {stratum}." for stratum, p in self.known_p]
        return " ".join(facts)


@dataclass(frozen=True, kw_only=True)
class Model:
    """Any run goes with any capture and any travel. The defaults make `smooth`.

    `travel` is used only where the table has more than one lag column.

    Examples
    --------
    >>> model = Model(run=SplineRun(), capture=LogitCapture(covariates=("log(flow)",)))
    >>> print(model.with_priors({"capture_noise": "half_normal(0.5)"}))
    """

    name: str = "custom"
    run: IndependentRun | CurveRun = field(default_factory=SmoothRun)
    capture: BetaCapture | LogitCapture = field(default_factory=LogitCapture)
    travel: Travel | None = field(default_factory=FreeTravel)
    marks: Marks = field(default_factory=Marks)
    groups: Groups = field(default_factory=Groups)

    def parts(self) -> dict[str, Part]:
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, Part)}

    def describe(self) -> str:
        return " ".join(filter(None, (part.describe() for part in self.parts().values())))

    def priors(self) -> dict[str, tuple[Prior, str]]:
        """Each prior by name, with what it is the prior of. A fit lists those that it used."""
        return {name: entry for part in self.parts().values() for name, entry in part.priors().items()}

    def with_priors(self, changes: Mapping[str, Prior | str]) -> Self:
        for name in changes.keys() - self.priors().keys():
            raise unknown("prior named", name, self.priors())
        return self._changed(
            lambda name, old: parse_prior(name, str(changes[name]), old) if name in changes else old
        )

    def _changed(self, change: Callable[[str, Prior], Prior]) -> Self:
        return replace(
            self,
            **{
                role: replace(part, **{name: change(name, old) for name, (old, _) in part.priors().items()})  # type: ignore[arg-type]
                for role, part in self.parts().items()
            },
        )

    def __str__(self) -> str:
        lines = [f"  {name} ~ {value}: {meaning}" for name, (value, meaning) in self.priors().items()]
        return "\n".join([f"Model {self.name}. {self.describe()}", *lines])
