"""The default shape of the run, which stays sane where nobody fished."""

from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.models.builder import Builder, Linear
from recapture.models.part import prior
from recapture.models.priors import Exponential, Fixed, Normal, SdPrior
from recapture.models.runs import CurveRun, check_correlation
from recapture.models.splines import spline
from recapture.season.data.trapping import Trapping
from recapture.season.model.groups import Grouping
from recapture.season.model.sharing import (
    KNOT_DAYS,
    OF_SEASON,
    OF_SITE,
    by_site,
    has_years,
    knots_over,
    yearly_correlations,
)

USUAL_SEASON_DAYS = 34 * 7
KNOT_CORRELATION = 0.5
SEASON_CORRELATION = 0.5
TAPER_DAYS = 21


@dataclass(frozen=True, kw_only=True)
class SmoothRun(CurveRun):
    """Log fish a week: a hump and a curve that the seasons share, and each season's size, tilt and pulses.

    The pulses' sd has a floor, so that a swing in the catch is put down to the run before the trap.
    `daily_variation` is the coefficient of variation of passage between a stratum's days.
    docs/smooth.md gives the formulas, and docs/accuracy.md the evidence.
    """

    borrows = True
    forecasts = True
    gives_catch = True
    weekly_correlation: float = 0.8
    daily_variation: float = 0.8
    run_level: Normal = prior(Normal(5, 5), "log fish a week at mid-season")
    run_tilt: Normal = prior(Normal(-0.3, 1), "log run size's rise from the middle to the end")
    run_hump: Normal = prior(Normal(-3.5, 1), "its quadratic change from the middle to an end")
    run_jump: Normal = prior(Normal(0, 3), "a jump in log run size")
    run_early: SdPrior | None = prior(Fixed(2.5), "the sd of a further departure at the table's start")
    run_curve: SdPrior = prior(Exponential(2, 1.5), "the sd of the spline about the quadratic")
    run_pulse: SdPrior = prior(Exponential(3, 0.6), "the sd of pulses that last a week or two")
    run_noise: SdPrior = prior(Exponential(1.5, 0.1), "the sd of log run size's noise")
    season_size: SdPrior = prior(Exponential(3), "the sd of log run size between seasons")
    season_tilt: SdPrior = prior(Exponential(3), "the sd of the tilt between seasons")
    site_size: SdPrior = prior(Exponential(5, 1), "the sd of log run size between sites")
    site_shape: SdPrior = prior(Exponential(3, 0.5), "the sd of the tilt and the hump between sites")

    def describe(self) -> str:
        return (
            "Log run size is a quadratic in time, plus three terms that fade where nobody fished: a cubic "
            f"spline with a knot every {KNOT_DAYS} days, autoregressive pulses (correlation "
            f"{self.weekly_correlation:g} a week apart), and noise.{self._jumping()} The catch follows "
            "slow changes in capture. A passing dip is taken to come with a rise in the run, as in a flood."
        )

    def log_sizes(
        self, builder: Builder, trapping: Trapping, grouping: Grouping, capture_noise: Linear
    ) -> Linear:
        check_correlation(self.weekly_correlation)
        means = [
            self._mean(builder, trapping, present) - capture_noise[present] for present in grouping.present
        ]
        offset = np.log(trapping.days / 7 * _taper(trapping, grouping))
        return builder.normal(
            Linear.join(means) + offset[np.nonzero(grouping.present)[1]], builder.sd(self, "run_noise")
        )

    def _mean(self, builder: Builder, trapping: Trapping, present: Mask) -> Linear:
        season = trapping.season_of[present]
        with builder.tier(OF_SITE):
            mean, time = self._curves(builder, trapping, present)
        if has_years(trapping):
            correlations = yearly_correlations(trapping, SEASON_CORRELATION)
            with builder.tier(OF_SEASON):
                sizes = builder.autoregression(correlations, builder.sd(self, "season_size"))
                tilts = builder.normal(np.zeros(len(trapping.seasons)), builder.sd(self, "season_tilt"))
            mean += sizes[season] + tilts[season] * time

        jumps = trapping.following(self.jump_after)[present]
        continues = ~jumps & (np.diff(season, prepend=-1) == 0)
        correlations = trapping.correlations(self.weekly_correlation)[present] * continues
        pulses = builder.autoregression(correlations, builder.sd(self, "run_pulse"))
        moments = list(
            zip(trapping.site_of[present].tolist(), np.rint(trapping.day[present]).tolist(), strict=True)
        )
        return mean + pulses + self._steps(builder, moments, jumps, continues, has_years(trapping))

    def _curves(self, builder: Builder, trapping: Trapping, present: Mask) -> tuple[Linear, Floats]:
        """In each stratum with fish: its site's hump and curve, and the time from -1 to 1."""
        spreads = {"run_level": "site_size", "run_tilt": "site_shape", "run_hump": "site_shape"}
        level, tilt, hump = (
            by_site(builder, trapping, builder.draw(builder.use(self, name)), self, spread)
            for name, spread in spreads.items()
        )
        curves, times = [], []
        for site in np.unique(trapping.site_of[present]):
            here = present & (trapping.site_of == site)
            first, last = trapping.opening[here].min(), trapping.closing[here].max()
            # A short table is taken for part of a run, not for a whole one squeezed.
            half = max(last - first, USUAL_SEASON_DAYS) / 2
            days = trapping.day[here] - (first + last) / 2
            knots = knots_over(first, last)
            # With these coefficients a cubic spline is exactly the quadratic hump.
            time = knots[2:-2] / half
            squared = time**2 - (KNOT_DAYS / half) ** 2 / 3
            usual = level[site] + tilt[site] * time + hump[site] * squared
            if self.run_early:
                usual += builder.normal(0, builder.sd(self, "run_early")) * np.minimum(time, 0) ** 2
            correlations = np.full(len(time), KNOT_CORRELATION)
            coefficients = builder.autoregression(correlations, builder.sd(self, "run_curve"), usual)
            curves.append(spline(coefficients, knots, days))
            times.append(days / half)
        return Linear.join(curves), np.concatenate(times)

    def _steps(
        self, builder: Builder, moments: list[tuple[int, float]], jumps: Mask, continues: Mask, several: bool
    ) -> Linear:
        """The sum of the jumps before each stratum in its season. A site's seasons jump alike at one time."""
        heights, usual = [Linear.of(0.0)], dict[tuple[int, float], Linear]()
        for start in np.flatnonzero(~continues):
            if not jumps[start]:
                heights.append(heights[0])
                continue
            if (when := moments[start]) not in usual:
                with builder.tier(OF_SITE):
                    usual[when] = builder.draw(builder.use(self, "run_jump"))
            height = heights[-1] + usual[when]
            with builder.tier(OF_SEASON):
                heights.append(builder.normal(height, builder.sd(self, "season_size")) if several else height)
        return Linear.join(heights)[np.cumsum(~continues)]


def _taper(trapping: Trapping, grouping: Grouping) -> Floats:
    """A run rises from nothing at its declared start, and falls to nothing at its declared end.

    The ramp stops at the nearest counted catch: from there on the data say how many fish there were.
    """
    taper, counted = np.ones(len(trapping)), trapping.counted & grouping.present.any(axis=0)
    for edge in np.flatnonzero(grouping.opens | grouping.closes):
        span = trapping.span(trapping.season_of[edge])
        days = abs(trapping.day[span] - trapping.day[edge])
        if ramp := days[counted[span]].min(initial=TAPER_DAYS):
            taper[span] *= np.minimum((days + trapping.days[edge] / 2) / ramp, 1) ** 2
    return taper
