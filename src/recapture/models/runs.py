"""The shape of the run: the simple forms. The default is in `smooth_run`."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from recapture.arrays import Integers, Mask
from recapture.data.survey import Survey
from recapture.models.field import Field, Linear
from recapture.models.groups import Census
from recapture.models.part import Part, prior
from recapture.models.priors import GammaPrecision, Normal, SdPrior
from recapture.models.splines import basis_size, spline


@dataclass(frozen=True, kw_only=True)
class IndependentRun(Part):
    """Each stratum's number U has the prior 1/U, so only strata with a counted catch can be estimated."""

    def describe(self) -> str:
        return (
            "The number passing in each stratum has its own prior, 1/U, and learns nothing from the others."
        )


@dataclass(frozen=True, kw_only=True)
class CurveRun(Part):
    """A run in which strata inform each other, except across a jump."""

    jump_after: tuple[str, ...] = ()
    # Draws of an unfished stratum's log size are cut off here.
    log_limit: ClassVar[float] = np.inf
    # Whether a season with no catch can be estimated from the others.
    borrows: ClassVar[bool] = False

    def log_sizes(self, field: Field, survey: Survey, census: Census, capture_noise: Linear) -> Linear:
        """New unknowns: the log expected number for each group in turn, in each stratum where it is.

        `capture_noise` is each stratum's logit of capture probability, less its trend.
        """
        raise NotImplementedError

    def _jumps(self, survey: Survey) -> Mask:
        """The strata that follow a jump."""
        after = [position + 1 for label in self.jump_after for position in survey.positions(label)]
        return np.isin(np.arange(len(survey)), after) & ~np.isin(np.arange(len(survey)), survey.starts)

    def _jumping(self) -> str:
        strata = "strata" if len(self.jump_after) > 1 else "stratum"
        return f" The run may jump after {strata} {', '.join(self.jump_after)}." if self.jump_after else ""


@dataclass(frozen=True, kw_only=True)
class SplineRun(CurveRun):
    """The P-spline of Bonner and Schwarz (2011), with the knots and priors of BTSPAS."""

    log_limit = 20.0
    run_anchor: Normal = prior(Normal(0, 1000), "each spline's first two coefficients")
    run_curve: SdPrior = prior(GammaPrecision(1, 0.05), "the sd of the coefficients' second differences")
    run_noise: SdPrior = prior(GammaPrecision(1, 0.05), "the sd of log run size about the spline")

    def describe(self) -> str:
        return (
            "Log run size is a P-spline with a knot every four strata, plus noise (Bonner and Schwarz 2011)."
            + self._jumping()
        )

    def log_sizes(self, field: Field, survey: Survey, census: Census, capture_noise: Linear) -> Linear:
        segment_of = np.cumsum(self._jumps(survey)) + survey.season_of
        curves = []
        for present in census.present:
            lengths = np.bincount(segment_of[present])
            for length in lengths[lengths > 0]:
                inner = _inner_knots(length, grouped=len(census.names) > 1, late=not present.all())
                knots = np.concatenate([np.zeros(4), inner / (length + 1), np.ones(4)])
                anchor, sd = field.use(self, "run_anchor"), field.sd(self, "run_curve")
                coefficients = field.second_order_walk(basis_size(knots), anchor, sd)
                curves.append(spline(coefficients, knots, np.arange(1, length + 1) / (length + 1)))
        return field.normal(Linear.join(curves), field.sd(self, "run_noise"))


def _inner_knots(length: int, grouped: bool, late: bool) -> Integers:
    if grouped:
        return np.arange(4, length + (not late), 4)
    return np.arange(5, length, 4) if length > 7 else np.array([(length + 1) / 2])
