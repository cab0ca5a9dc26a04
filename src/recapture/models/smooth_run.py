"""The default shape of the run, which stays sane where nobody fished."""

from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.data.survey import Survey
from recapture.models.field import Field, Linear
from recapture.models.groups import Census
from recapture.models.part import prior
from recapture.models.priors import Exponential, Normal, SdPrior
from recapture.models.runs import CurveRun
from recapture.models.splines import even_knots, spline

USUAL_SEASON_DAYS = 34 * 7
KNOT_DAYS = 21
KNOT_CORRELATION = 0.5
SEASON_CORRELATION = 0.5
TAPER_DAYS = 21


@dataclass(frozen=True, kw_only=True)
class SmoothRun(CurveRun):
    """Log fish a week: a hump and a curve that the seasons share, and each season's size, tilt and pulses.

    The pulses' sd has a floor, so that a swing in the catch is put down to the run before the trap.
    docs/smooth.md gives the formulas, and docs/accuracy.md the evidence.
    """

    borrows = True
    weekly_correlation: float = 0.6
    run_level: Normal = prior(Normal(5, 5), "log fish a week at mid-season")
    run_tilt: Normal = prior(Normal(0, 1), "log run size's rise from the middle to the end")
    run_hump: Normal = prior(Normal(-3, 1), "its quadratic change from the middle to an end")
    run_jump: Normal = prior(Normal(0, 3), "a jump in log run size")
    run_curve: SdPrior = prior(Exponential(2), "the sd of the spline about the quadratic")
    run_pulse: SdPrior = prior(Exponential(3, 0.6), "the sd of pulses that last a week or two")
    run_noise: SdPrior = prior(Exponential(1.5, 0.1), "the sd of log run size's noise")
    season_size: SdPrior = prior(Exponential(3), "the sd of log run size between seasons")
    season_tilt: SdPrior = prior(Exponential(3), "the sd of the tilt between seasons")

    def describe(self) -> str:
        return (
            "Log run size is a quadratic in time, plus three terms that fade where nobody fished: a cubic "
            f"spline with a knot every {KNOT_DAYS} days, autoregressive pulses (correlation "
            f"{self.weekly_correlation:g} a week apart), and noise.{self._jumping()} A passing dip in "
            "capture is taken to come with an equal rise in the run, as in a flood."
        )

    def log_sizes(self, field: Field, survey: Survey, census: Census, capture_noise: Linear) -> Linear:
        # Floods move fish and spoil the trap at once. So a passing dip in capture is not expected to show in
        # the catch: without this, totals come out low, with intervals that are too narrow.
        means = [self._mean(field, survey, present) - capture_noise[present] for present in census.present]
        offset = np.log(survey.stratum_days / 7 * _taper(survey, census))
        return field.normal(
            Linear.join(means) + offset[np.nonzero(census.present)[1]], field.sd(self, "run_noise")
        )

    def _mean(self, field: Field, survey: Survey, present: Mask) -> Linear:
        day, season, jumps = survey.day[present], survey.season_of[present], self._jumps(survey)[present]
        first, last = day.min() - survey.stratum_days / 2, day.max() + survey.stratum_days / 2
        # A short table is taken for part of a run, not for a whole one squeezed.
        half, days = max(last - first, USUAL_SEASON_DAYS) / 2, day - (first + last) / 2
        intervals = int(np.ceil((last - first) / KNOT_DAYS))
        knots = even_knots(-KNOT_DAYS * intervals / 2, KNOT_DAYS * intervals / 2, intervals)
        # With these coefficients a cubic spline is exactly the quadratic hump.
        time, squared = knots[2:-2] / half, (knots[2:-2] ** 2 - KNOT_DAYS**2 / 3) / half**2
        level, tilt, hump = (
            field.draw(field.use(self, name)) for name in ("run_level", "run_tilt", "run_hump")
        )
        coefficients = field.autoregression(
            np.full(len(time), KNOT_CORRELATION),
            field.sd(self, "run_curve"),
            level + tilt * time + hump * squared,
        )
        mean = spline(coefficients, knots, days)
        if len(survey.seasons) > 1:
            each = np.zeros(len(survey.seasons))
            mean += field.autoregression(each + SEASON_CORRELATION, field.sd(self, "season_size"))[season]
            mean += field.normal(each, field.sd(self, "season_tilt"))[season] * (days / half)

        continues = ~jumps & (np.diff(season, prepend=-1) == 0)
        pulses = field.autoregression(
            survey.correlations(self.weekly_correlation)[present] * continues, field.sd(self, "run_pulse")
        )
        return mean + pulses + self._steps(field, day, jumps, continues, len(survey.seasons) > 1)

    def _steps(self, field: Field, day: Floats, jumps: Mask, continues: Mask, several: bool) -> Linear:
        """The sum of the jumps before each stratum in its season. Seasons that jump together jump alike."""
        heights, usual = [Linear.of(0.0)], dict[int, Linear]()
        for start in np.flatnonzero(~continues):
            if not jumps[start]:
                heights.append(heights[0])
                continue
            if (when := round(day[start])) not in usual:
                usual[when] = field.draw(field.use(self, "run_jump"))
            height = heights[-1] + usual[when]
            heights.append(field.normal(height, field.sd(self, "season_size")) if several else height)
        return Linear.join(heights)[np.cumsum(~continues)]


def _taper(survey: Survey, census: Census) -> Floats:
    """A run rises from nothing at its declared start, and falls to nothing at its declared end.

    The ramp stops at the nearest counted catch: from there on the data say how many fish there were.
    """
    taper, counted = np.ones(len(survey)), survey.counted & census.present.any(axis=0)
    for edge in np.flatnonzero(census.opens | census.closes):
        span = survey.span(survey.season_of[edge])
        days = abs(survey.day[span] - survey.day[edge])
        if ramp := days[counted[span]].min(initial=TAPER_DAYS):
            taper[span] *= np.minimum((days + survey.stratum_days / 2) / ramp, 1) ** 2
    return taper
