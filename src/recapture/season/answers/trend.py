"""The trend across seasons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.inference.statistics import summarise
from recapture.season.data.season import Season
from recapture.season.data.years import full_year, year_in
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.uncounted import is_uncounted, lacking_groups
from recapture.summary import Summary

FEWEST_SEASONS = 3
HALF_A_CENTURY = 50
# A trend says nothing once the ends of its interval for a year's growth are further apart than this factor.
VAGUE = 2
# A season whose rows or groups miss more of the usual run than this would pass for a poor year.
MOST_MISSED = 0.25


@dataclass(frozen=True)
class Trend:
    """The straight line through the log totals, as a change a year: -0.05 is a fall of 5%.

    Attributes
    ----------
    yearly_change
        Allows for the uncertainty of each total, and for independent scatter of runs about the line.
    chance_of_decline
        The probability that `yearly_change` is below 0.
    yearly_change_in_these_seasons
        Allows only for the uncertainty of each total: it describes what happened, and says nothing of chance.
    seasons, left_out
        The seasons on the line, and those with no count or whose rows or groups miss much of the run.
    middle_year, middle_total
        A point on the median line.
    """

    yearly_change: Summary
    chance_of_decline: float
    yearly_change_in_these_seasons: Summary
    seasons: tuple[object, ...]
    left_out: tuple[object, ...]
    middle_year: float
    middle_total: float

    @property
    def is_informative(self) -> bool:
        lower, upper = self.yearly_change.lower, self.yearly_change.upper
        return lower is not None and upper is not None and 1 + upper <= VAGUE * (1 + lower)


def years_of(seasons: Sequence[Season]) -> Floats | None:
    """Each season's year, from its name or else its dates; None where neither tells them apart."""
    names = [str(season.name) for season in seasons]
    years = [int(name) for name in names if name.isdecimal()]
    if (np.diff(sorted(years)) > HALF_A_CENTURY).any():
        # 98, 99, 00 and 01 are four years in a row.
        years = list(map(full_year, years))
    if len(years) < len(names):
        years = [named.year for name in names if (named := year_in(name))]
    if len(set(years)) < len(seasons):
        years = [year for season in seasons if (year := season.axis.year)]
    return np.array(years, float) if len(set(years)) == len(seasons) else None


def season_totals(fit: RunEstimate, numbers: Sequence[int], group: str | None = None) -> Floats:
    """The run of each of these seasons, or one group of it, as (chain, draw, season)."""
    names = (fit.outline.total_name(group or fit.headline, number) for number in numbers)
    return np.stack([fit.quantity(name) for name in names], axis=-1)


def trend_if_any(fit: RunEstimate, group: str | None = None, site: str | None = None) -> Trend | None:
    """None where the seasons are too few, have no years, or are of several sites."""
    try:
        return trend(fit, group, site)
    except InputError:
        return None


def trend(fit: RunEstimate, group: str | None = None, site: str | None = None) -> Trend:
    """Regress each draw's log totals on the year."""
    if site is None and len(fit.trapping.sites) > 1:
        raise InputError("This fit has several sites, each with a trend of its own. Say which one is meant.")
    numbers = fit.trapping.season_numbers(site)
    seasons = [fit.trapping.seasons[number] for number in numbers]
    fished = np.array([season.counted.any() for season in seasons])
    missed = np.array([fit.outline.share_beyond_rows(number) for number in numbers])
    if group is None:
        missed += [sum(lacking_groups(fit.outline, n, fit.setup.trapping).values()) for n in numbers]
    uncounted = np.array([is_uncounted(fit.outline, number, group) for number in numbers])
    usable = fished & ~uncounted & (missed <= MOST_MISSED)
    if usable.sum() < FEWEST_SEASONS:
        raise InputError(
            f"A trend needs at least {FEWEST_SEASONS} seasons in which the trap fished, "
            "with rows for most of the run."
        )
    if (years := years_of(seasons)) is None:
        raise InputError("A trend needs each season's year. Name the seasons by year, as in 2016 or 2015-16.")
    time = years[usable] - years[usable].mean()
    logs = np.log(np.maximum(season_totals(fit, numbers, group)[..., usable], 1))
    middle, slope = logs.mean(axis=-1), logs @ time / (time @ time)
    residuals, freedom = logs - middle[..., None] - slope[..., None] * time, len(time) - 2
    # Given the totals, the line's slope is Student's t under the usual flat priors.
    error = np.sqrt((residuals**2).sum(axis=-1) / freedom / (time @ time))
    underlying = slope + error * np.random.default_rng(fit.options.seed).standard_t(freedom, slope.shape)
    return Trend(
        yearly_change=summarise(np.expm1(np.minimum(underlying, 100)), fit.options.level, moments=0),
        chance_of_decline=float((underlying < 0).mean()),
        yearly_change_in_these_seasons=summarise(np.expm1(slope), fit.options.level),
        seasons=tuple(season.name for season, used in zip(seasons, usable, strict=True) if used),
        left_out=tuple(season.name for season, used in zip(seasons, usable, strict=True) if not used),
        middle_year=float(years[usable].mean()),
        middle_total=float(np.exp(np.median(middle))),
    )
