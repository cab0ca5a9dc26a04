"""How capture probability varies from stratum to stratum."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from recapture.arrays import Floats, Integers
from recapture.models.builder import Builder, Linear
from recapture.models.part import Part, prior
from recapture.models.priors import Beta, Exponential, Normal, SdPrior
from recapture.models.runs import check_correlation
from recapture.season.data.trapping import Trapping
from recapture.season.model.flow import is_log_flow
from recapture.season.model.sharing import (
    OF_SEASON,
    OF_SITE,
    by_site,
    has_years,
    less_site_mean,
    yearly_correlations,
    yearly_pattern,
)

PATTERN_CORRELATION = 0.5
YEARLY_CORRELATION = 0.9


class CaptureLogits(NamedTuple):
    """Each stratum's logit, its noise, and how the log of the catch is expected to move with capture.

    Floods move fish and spoil the trap at once. If the catch were expected to fall with every passing dip in
    capture, totals would come out low. So `on_catch` has only the slow terms, and flow's effect on the catch.
    It is linear in them, since with p itself the catch's dips are best explained by a p near 1.
    """

    logits: Linear
    noise: Linear
    on_catch: Linear | None = None


@dataclass(frozen=True, kw_only=True)
class BetaCapture(Part):
    """One capture probability for each season if `pooled`, or else one for each stratum, each on its own."""

    pooled: bool
    covariates: ClassVar[tuple[str, ...]] = ()
    capture_flow: ClassVar[None] = None
    capture: Beta = prior(Beta(1, 1), "capture probability")

    def describe(self) -> str:
        if self.pooled:
            return "Capture probability is the same all season."
        return "Each stratum has its own capture probability, learnt from its own trial alone."

    def logits(self, builder: Builder, trapping: Trapping, covariates: dict[str, Floats]) -> CaptureLogits:
        """Of p as a share of its ceiling."""
        _, first, units = np.unique(self.units(trapping), return_index=True, return_inverse=True)
        logits = builder.logit_beta(builder.use(self, "capture"), self.ceilings(trapping)[first])[units]
        return CaptureLogits(logits, Linear.of(np.zeros(len(trapping))))

    def ceilings(self, trapping: Trapping) -> Floats:
        """Where each p's prior is cut off, so that gear times p stays a probability."""
        most = np.ones(len(trapping))
        np.maximum.at(most, self.units(trapping), trapping.gear)
        return 1 / most[self.units(trapping)]

    def units(self, trapping: Trapping) -> Integers:
        """Which of the capture probabilities each stratum has."""
        return trapping.season_of if self.pooled else np.arange(len(trapping))


@dataclass(frozen=True, kw_only=True)
class LogitCapture(Part):
    """logit p is a level, plus covariate effects, a pattern through the year, a slow drift and noise.

    With `standardise`, the prior of a slope is for one standard deviation of its covariate. Slopes are always
    reported per unit. Log flow has priors of its own; without `capture_flow` it is used only if it is named,
    and as any other covariate. `found_flow` says that nobody named it: it was found in the table.
    docs/smooth.md gives the formulas.
    """

    covariates: tuple[str, ...] = ()
    found_flow: bool = False
    standardise: bool = True
    weekly_correlation: float = 0.85
    capture_level: Normal = prior(Normal(-2.3, 2), "the usual logit of capture probability")
    capture_slope: Normal = prior(Normal(0, 0.5), "a covariate's effect on the capture logit")
    capture_flow: Normal | None = prior(Normal(-0.4, 0.5), "log flow's effect on the capture logit")
    catch_flow: Normal = prior(Normal(0, 1), "log flow's effect on the log of the catch")
    season_flow: SdPrior = prior(Exponential(0.5), "the sd of flow's effect on capture between seasons")
    capture_years: SdPrior | None = prior(Exponential(1.5), "the sd of the capture logit's wander over years")
    capture_season: SdPrior = prior(Exponential(1), "the sd of the capture logit between seasons")
    capture_pattern: SdPrior | None = prior(Exponential(1), "the sd of its pattern through the year")
    capture_drift: SdPrior | None = prior(Exponential(1.3, 0.05), "the sd of the capture logit's drift")
    capture_noise: SdPrior = prior(Exponential(0.5), "the sd of the capture logit's noise")
    site_capture: SdPrior = prior(Exponential(2.5, 0.6), "the sd of the capture logit between sites")
    site_flow: SdPrior = prior(Exponential(1, 0.1), "the sd of flow's effect on capture between sites")

    def describe(self) -> str:
        text = "The logit of capture probability varies from stratum to stratum about a common level"
        if self.capture_drift:
            text += f", and drifts through the season (correlation {self.weekly_correlation:g} a week apart)"
        if flow := self._flow_term():
            text += f". It depends on {flow}"
            text += ", which is used by default where a table has flow" if self.found_flow else ""
        if others := [term for term in self.covariates if term != flow]:
            scale = "per standard deviation" if self.standardise else "per unit"
            text += f". It depends on {', '.join(others)}, centred, with the slopes' prior {scale}"
        return text + "."

    def ceilings(self, trapping: Trapping) -> Floats:
        return np.ones(len(trapping))

    def units(self, trapping: Trapping) -> None:
        """No two strata have the very same capture probability, and none stands alone."""

    def logits(self, builder: Builder, trapping: Trapping, covariates: dict[str, Floats]) -> CaptureLogits:
        check_correlation(self.weekly_correlation)
        with builder.tier(OF_SITE):
            trend, flow_on_capture, flow_on_catch = self._shared_terms(builder, trapping, covariates)
        if self.capture_drift:
            sd = builder.sd(self, "capture_drift")
            trend = builder.autoregression(trapping.correlations(self.weekly_correlation), sd, trend)
        expected = builder.by_stratum["capture_trend"] = trend + flow_on_capture
        logits = builder.normal(expected, builder.sd(self, "capture_noise"))
        return CaptureLogits(logits, logits - expected, trend + flow_on_catch)

    def _shared_terms(
        self, builder: Builder, trapping: Trapping, covariates: dict[str, Floats]
    ) -> tuple[Linear, Linear, Linear]:
        """In each stratum: the trend without its drift, and flow's effects on capture and on the catch."""
        trend = self._levels(builder, trapping)[trapping.season_of]
        if self.capture_pattern and has_years(trapping):
            trend += yearly_pattern(
                builder, trapping, builder.sd(self, "capture_pattern"), PATTERN_CORRELATION
            )
        flow_on_capture = flow_on_catch = Linear.of(np.zeros(len(trapping)))
        for name, values in covariates.items():
            if name == self._flow_term():
                flow = less_site_mean(values, trapping)
                flow_on_capture = self._flow_slopes(builder, trapping, name)[trapping.season_of] * flow
                slopes = builder.draw(builder.use(self, "catch_flow"), len(trapping.sites))
                flow_on_catch = slopes[trapping.site_of] * flow
                continue
            scale = values.std() if self.standardise and "=" not in name else 1
            slope = builder.draw(builder.use(self, "capture_slope")) * (1 / scale)
            builder.reported[f"slope[{name}]"] = slope
            trend += slope * (values - values.mean())
        return trend, flow_on_capture, flow_on_catch

    def _flow_term(self) -> str | None:
        return next(filter(is_log_flow, self.covariates), None) if self.capture_flow else None

    def _levels(self, builder: Builder, trapping: Trapping) -> Linear:
        """Each season's."""
        common = builder.draw(builder.use(self, "capture_level"))
        levels = self._by_site(builder, trapping, "capture_level", common, "site_capture")
        if not has_years(trapping):
            return levels
        with builder.tier(OF_SEASON):
            if self.capture_years:
                correlations = yearly_correlations(trapping, YEARLY_CORRELATION)
                levels = builder.autoregression(correlations, builder.sd(self, "capture_years"), levels)
            return builder.normal(levels, builder.sd(self, "capture_season"))

    def _flow_slopes(self, builder: Builder, trapping: Trapping, name: str) -> Linear:
        """Each season's."""
        common = builder.draw(builder.use(self, "capture_flow"))
        slopes = self._by_site(builder, trapping, f"slope[{name}]", common, "site_flow")
        with builder.tier(OF_SEASON):
            return builder.normal(slopes, builder.sd(self, "season_flow")) if has_years(trapping) else slopes

    def _by_site(self, builder: Builder, trapping: Trapping, name: str, common: Linear, sd: str) -> Linear:
        """Reports the common value and each site's, and gives each season its site's."""
        values = by_site(builder, trapping, common, self, sd)
        builder.reported[name] = common
        if len(trapping.sites) > 1:
            builder.reported |= {
                f"{name}[{site}]": values[place] for place, site in enumerate(trapping.sites)
            }
        return values[trapping.site_of_season]
