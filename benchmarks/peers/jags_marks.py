"""Snippets of JAGS for the recaptures: in the stratum of release, or after a travel time."""

import numpy as np

from .jags import Part
from .jags_parts import gamma_precision
from .season import Season


def recaptures(season: Season) -> Part:
    released = np.flatnonzero(season.marked)
    trials = Part(
        "for (i in 1:strata) { recovery[i] <- available * mark_exposure[i] * p[i] }",
        {
            "trials": len(released),
            "release": released + 1,
            "marked": season.marked[released],
            "mark_exposure": season.mark_exposure,
        },
    )
    counts = season.recaptured[released]
    if season.travel is None:
        code = "for (t in 1:trials) { recaptured[t] ~ dbin(recovery[release[t]], marked[t]) }"
        return trials + Part(code, {"recaptured": counts[:, 0]})
    travel = {"free": _free_travel, "lognormal": _lognormal_travel}[season.travel]
    return trials + _lagged(season, released) + travel(season)


def _lagged(season: Season, released: np.ndarray) -> Part:
    """A multinomial over the lags, then "seen later" (an observed zero), then "never seen"."""
    counts = season.recaptured[released]
    lags = counts.shape[1]
    arrival = released[:, None] + np.arange(lags)
    watched = (arrival < season.size) & ~np.isnan(counts)
    counts = np.nan_to_num(counts)
    return Part(
        """
        for (t in 1:trials) {
            for (k in 1:lags) { chance[t, k] <- watched[t, k] * share[t, k] * recovery[arrival[t, k]] }
            chance[t, lags + 1] <- later[t]
            chance[t, lags + 2] <- max(0, 1 - sum(chance[t, 1:(lags + 1)]))
            fate[t, ] ~ dmulti(chance[t, ], marked[t])
        }""",
        {
            "lags": lags,
            "watched": watched,
            "arrival": np.minimum(arrival + 1, season.size),
            "fate": np.c_[counts, np.zeros(len(counts)), season.marked[released] - counts.sum(axis=1)],
        },
    )


def _free_travel(season: Season) -> Part:
    return gamma_precision("travel", 0.1, 0.1) + Part(
        """
        for (k in 1:(lags - 1)) { travel_mean[k] ~ dnorm(0, 0.666) }
        for (t in 1:trials) {
            left[t, 1] <- 1
            for (k in 1:(lags - 1)) {
                travel_logit[t, k] ~ dnorm(travel_mean[k], travel_precision)
                share[t, k] <- left[t, k] * ilogit(travel_logit[t, k])
                left[t, k + 1] <- left[t, k] * ilogit(-travel_logit[t, k])
            }
            share[t, lags] <- left[t, lags]
        }""",
        {"later": np.zeros(np.count_nonzero(season.marked))},
        monitor=("travel_mean[]",),
    )


def _lognormal_travel(season: Season) -> Part:
    lags = season.recaptured.shape[1]
    remaining = season.size - np.flatnonzero(season.marked)
    inside = np.count_nonzero(remaining > lags)  # Trials whose last lag comes before the last stratum.
    priors = gamma_precision("travel_location", 1, 0.01) + gamma_precision("travel_scale", 1, 0.1)
    return priors + Part(
        f"""
        # Bounds at 10 sd keep these from the glm module, which would otherwise give up the spline's block.
        travel_location ~ dnorm(0, 1 / 16) T(-40, 40)
        travel_scale ~ dnorm(0, 1 / 16) T(-40, 40)
        for (t in 1:trials) {{
            location[t] ~ dnorm(travel_location, travel_location_precision)
            log_scale[t] ~ dnorm(travel_scale, travel_scale_precision)
            # Upper tails, since a difference of values near 1 would round a long lag's share to 0.
            slower[t, 1:(span[t] + 1)] <-
                pnorm((location[t] - edge[1:(span[t] + 1)]) / exp(log_scale[t]), 0, 1)
            share[t, 1:span[t]] <- slower[t, 1:span[t]] - slower[t, 2:(span[t] + 1)]
        }}
        for (t in 1:{inside}) {{
            later[t] <- inprod(share[t, (lags + 1):span[t]], recovery[(release[t] + lags):strata])
        }}
        for (t in {inside + 1}:trials) {{ later[t] <- 0 }}""",
        {
            "span": np.maximum(remaining, lags),
            "edge": np.r_[-1e10, np.log(np.arange(1, max(season.size, lags) + 1))],
        },
        {"travel_location": np.log(lags / 2), "travel_scale": -0.5},
        ("travel_location", "travel_scale"),
    )
