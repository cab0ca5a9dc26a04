"""What can make a trial differ from the capture probability that unmarked fish met."""

from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats, Integers
from recapture.errors import InputError
from recapture.models.part import Part, prior
from recapture.models.priors import Exponential, Normal, SdPrior
from recapture.season.model.faults import LEAST_ERROR

# A flood's chance goes as this power of the flow's rank, so that most of it is in the highest fifth of flows.
FLOOD_POWER = 4


@dataclass(frozen=True, kw_only=True)
class FallibleTrials(Part):
    """A trial has an error of its own, and now and then comes out far too low, or too high.

    That is a `failure`, which says nothing of unmarked fish, or a `flood`, which they met too: each is given
    as its chance. `covariates` are those that only the trials have, such as their fish's origin.
    """

    failure: float = 0.12
    flood: float = 0.012
    covariates: tuple[str, ...] = ()
    trial_error: SdPrior = prior(Exponential(0.35), f"the sd of a trial's own error, beyond {LEAST_ERROR}")
    trial_slope: Normal = prior(Normal(0, 0.5), "the effect of a trial's own covariate on its logit")

    def __post_init__(self) -> None:
        if not (0 <= self.failure <= 0.5 and 0 <= self.flood <= 0.05):
            raise InputError("A trial's chance of failure must be 0 to 0.5, and that of a flood 0 to 0.05.")

    def describe(self) -> str:
        return f"Each trial has an error of its own, and a chance of {self.failure:g} of having failed."

    def flood_chances(self, log_flow: Floats | None, site_of: Integers) -> Floats:
        """In each stratum. The higher the flow is for its site, the likelier a flood."""
        chances = np.full(len(site_of), self.flood, float)
        if log_flow is None:
            return chances
        for site in np.unique(site_of):
            flows = log_flow[site_of == site]
            if np.ptp(flows) > 0:
                below = [np.sort(flows).searchsorted(flows, side) for side in ("left", "right")]
                ranks = np.mean(below, axis=0) / len(flows)
                chances[site_of == site] *= (FLOOD_POWER + 1) * ranks**FLOOD_POWER
        return chances
