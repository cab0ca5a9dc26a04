"""Everything that a `Model` is built from."""

from recapture.models.capture import BetaCapture, LogitCapture
from recapture.models.groups import Groups
from recapture.models.model import Marks
from recapture.models.priors import (
    Beta,
    Exponential,
    Fixed,
    GammaInverseSd,
    GammaPrecision,
    HalfNormal,
    Normal,
)
from recapture.models.runs import IndependentRun, SplineRun
from recapture.models.smooth_run import SmoothRun
from recapture.models.travel import FreeTravel, LogNormalTravel

__all__ = [
    "Beta",
    "BetaCapture",
    "Exponential",
    "Fixed",
    "FreeTravel",
    "GammaInverseSd",
    "GammaPrecision",
    "Groups",
    "HalfNormal",
    "IndependentRun",
    "LogNormalTravel",
    "LogitCapture",
    "Marks",
    "Normal",
    "SmoothRun",
    "SplineRun",
]
