"""When the fish pass, taking them to be spread evenly within a stratum.

A position is a time counted in strata from the season's start: 2.5 is half-way through the third.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.season.data.season import Season
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.uncounted import is_uncounted

SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
Moment = float | date | None


@dataclass(frozen=True)
class When:
    """Dates, or stratum numbers in which 20.5 is half-way through stratum 20. None means never."""

    median: Moment
    lower: Moment
    upper: Moment


NEVER = When(None, None, None)


@dataclass(frozen=True)
class Target:
    """The chance of `count` fish in the season, and when. Draws that fall short count as never."""

    count: float
    chance: float
    reached: When


def cumulative(fish: Floats) -> Floats:
    """The fish that have passed at each position from 0 to the end, given (..., stratum) counts."""
    passed = np.zeros_like(fish, float, shape=(*fish.shape[:-1], fish.shape[-1] + 1))
    np.nancumsum(fish, axis=-1, out=passed[..., 1:])
    return passed


def position_of(passed: Floats, count: float | Floats) -> Floats:
    """In each draw of `cumulative` fish, the position at which `count` have passed; infinity if never."""
    counts = np.broadcast_to(count, passed.shape[:-1])[..., None]
    whole = np.clip((passed < counts).sum(axis=-1, keepdims=True) - 1, 0, passed.shape[-1] - 2)
    before, after = (np.take_along_axis(passed, whole + step, -1) for step in (0, 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(after < counts, np.inf, whole + (counts - before) / (after - before))[..., 0]


def spread_of(positions: Floats, level: float) -> Floats:
    """The median, lower end and upper end of draws of a position. Draws with no fish at all are left out."""
    if not (positions := positions[~np.isnan(positions)]).size:
        return np.full(3, np.nan)
    return np.quantile(positions, [0.5, (1 - level) / 2, (1 + level) / 2], method="inverted_cdf")


def when(season: Season, positions: Floats, level: float) -> When:
    return When(*(season.axis.moment(position) for position in spread_of(positions, level).tolist()))


def check_share(share: float) -> float:
    if not 0 < share <= 1:
        raise InputError(
            f"A share of the run must be above 0 and at most 1, not {share:g}: write 0.5 for 50%."
        )
    return share


def check_target(count: float) -> float:
    if not 0 < count < math.inf:
        raise InputError(f"A target is a number of fish above 0, not {count:g}.")
    return count


def check_counted(fit: RunEstimate, group: str | None, season: object) -> None:
    if is_uncounted(fit.outline, fit.season_number(season), group):
        where = "this season" if season is None else f"season {season}"
        raise InputError(
            f"{group} was not counted in {where}, so nothing is known of it.", kind="not_counted"
        )


def timing(
    fit: RunEstimate, shares: Iterable[float] = SHARES, group: str | None = None, season: object = None
) -> dict[float, When]:
    """When each share of the unmarked fish had passed."""
    check_counted(fit, group, season)
    passed, strata = cumulative(fit.fish(group, season)), fit.trapping.seasons[fit.season_number(season)]
    return {
        share: when(strata, position_of(passed, check_share(share) * passed[..., -1]), fit.options.level)
        for share in shares
    }


def run_passed(fit: RunEstimate, group: str | None = None, season: object = None) -> Floats:
    """The `cumulative` run. With two sites it includes the marked fish, each in its stratum of release."""
    check_counted(fit, group, season)
    fish, number = fit.fish(group, season), fit.season_number(season)
    if group is not None or fit.headline != "population":
        return cumulative(fish)
    shares = cumulative(fit.outline.share_released[fit.trapping.span(number)])
    return cumulative(fish) + fit.draws["marks"][..., number, None] * shares


def target(fit: RunEstimate, count: float, group: str | None = None, season: object = None) -> Target:
    """The chance that the run reaches a count, and when it does."""
    positions = position_of(run_passed(fit, group, season), check_target(count))
    strata = fit.trapping.seasons[fit.season_number(season)]
    return Target(count, float(np.isfinite(positions).mean()), when(strata, positions, fit.options.level))
