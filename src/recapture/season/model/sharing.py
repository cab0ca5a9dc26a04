"""Terms that the seasons of a site, and the sites of a programme, have in common."""

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.models.builder import Builder, Linear, Sd
from recapture.models.part import Part
from recapture.models.splines import even_knots, spline
from recapture.season.data.trapping import Trapping
from recapture.season.data.years import year_in

KNOT_DAYS = 21
# The tiers of a season's own terms, and of those that its site's seasons share.
OF_SEASON, OF_SITE = 1, 2


def by_site(builder: Builder, trapping: Trapping, common: Linear, part: Part, sd: str) -> Linear:
    """A value for each site, drawn about the common one with the named sd. A lone site has that one."""
    if len(trapping.sites) == 1:
        return common
    return builder.normal(common + np.zeros(len(trapping.sites)), builder.sd(part, sd))


def has_years(trapping: Trapping) -> bool:
    """Whether some site has several seasons."""
    return len(trapping.seasons) > len(trapping.sites)


def less_site_mean(values: Floats, trapping: Trapping) -> Floats:
    means = [values[trapping.site_of == site].mean() for site in range(len(trapping.sites))]
    return np.asarray(values - np.array(means)[trapping.site_of])


def follows(trapping: Trapping) -> Mask:
    """The seasons that come after another of the same site."""
    return np.asarray(np.diff(trapping.site_of_season, prepend=-1) == 0)


def yearly_correlations(trapping: Trapping, yearly: float) -> Floats:
    """Each season's correlation with the one before. Seasons with no year are taken to be a year apart."""
    years = np.full(len(trapping.seasons), np.nan)
    for number, season in enumerate(trapping.seasons):
        if season.axis.dated:
            years[number] = season.axis.first_date.toordinal() / 365.25
        elif named := year_in(str(season.name)):
            years[number] = named.year
    gaps = np.nan_to_num(abs(np.diff(years, prepend=np.nan)), nan=1)
    return np.asarray(yearly ** np.maximum(gaps, 0.5) * follows(trapping))


def knots_over(first: float, last: float) -> Floats:
    """For a cubic spline that covers these days, counted from their middle."""
    intervals = int(np.ceil((last - first) / KNOT_DAYS))
    return even_knots(-KNOT_DAYS * intervals / 2, KNOT_DAYS * intervals / 2, intervals)


def yearly_pattern(builder: Builder, trapping: Trapping, sd: Sd, correlation: float) -> Linear:
    """In each stratum, a curve through the year that its site's seasons share, with coefficients about 0."""
    curves = []
    for site in range(len(trapping.sites)):
        here = trapping.site_of == site
        first, last = trapping.opening[here].min(), trapping.closing[here].max()
        knots = knots_over(first, last)
        with builder.tier(OF_SITE):
            coefficients = builder.autoregression(np.full(len(knots) - 4, correlation), sd)
        curves.append(spline(coefficients, knots, trapping.day[here] - (first + last) / 2))
    return Linear.join(curves)
