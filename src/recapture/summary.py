"""The statistics of one quantity's posterior."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Summary:
    """A posterior in a few numbers; None stands for what does not exist.

    `lower` and `upper` bound the equal-tailed interval, `hdi_lower` and `hdi_upper` the highest-density one.
    `ess` (bulk), `rhat` and `mcse` (the median's Monte Carlo error) exist only where there are draws.
    """

    mean: float | None = None
    sd: float | None = None
    median: float | None = None
    mode: float | None = None
    lower: float | None = None
    upper: float | None = None
    hdi_lower: float | None = None
    hdi_upper: float | None = None
    ess: float | None = None
    rhat: float | None = None
    mcse: float | None = None
