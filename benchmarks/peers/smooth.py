"""The `smooth` model of docs/smooth.md, as matrices that multiply independent normals.

JAGS, PyMC and the calibration's simulator all build on this. A `Model` is read only for its settings.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import expit
from scipy.stats import rankdata

from recapture import Model

from .priors import basis

KNOT_DAYS, USUAL_DAYS = 21, 238
KNOT_CORRELATION, SEASON_CORRELATION, YEAR_CORRELATION, SHARE_KNOT_CORRELATION = 0.5, 0.5, 0.9, 0.8
LEAST_ERROR = 0.16
ERROR_MEAN = -(LEAST_ERROR**2) / 2
FAILURE_SHAPE, FAILURE_SCALE = 3.0, 0.9
RISING, RISE_SCALE = 0.2, 0.6
LEAST_FLOOD, DEEPEST_FLOOD = 0.7, 2.7

# For each prior, by name: the columns that its normals multiply. A normal prior is that of each column's
# coefficient. The prior of an sd is that of the sd of coefficients whose mean is 0.
Terms = dict[str, np.ndarray]


def autoregression(correlation: float, times: np.ndarray) -> np.ndarray:
    """The matrix that makes a stationary AR(1) at these times out of independent normals."""
    return np.linalg.cholesky(correlation ** abs(times[:, None] - times))


def chained(correlations: np.ndarray) -> np.ndarray:
    """The same, from each value's correlation with the one before."""
    steps = np.eye(len(correlations)) - np.diag(correlations[1:], -1)
    return np.linalg.solve(steps, np.diag(np.sqrt(1 - correlations**2)))


def indicators(labels: object) -> np.ndarray:
    codes, names = pd.factorize(labels)
    return np.eye(len(names))[codes]


@dataclass(frozen=True)
class Smooth:
    """The model laid over a table, which has a row for each stratum, in order of site, season and time.

    Strata are numbered, and each is `days` long. `site`, `season`, `effort`, `gear` and `flow` are optional.
    """

    table: pd.DataFrame
    model: Model
    days: float = 7

    def column(self, name: str, default: float) -> np.ndarray:
        return (
            self.table[name].fillna(default).to_numpy() if name in self.table else np.full(len(self), default)
        )

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def sites(self) -> np.ndarray:
        """(stratum, site): 1 or 0."""
        return indicators(self.column("site", 0))

    @cached_property
    def seasons(self) -> np.ndarray:
        """(stratum, season of a site): 1 or 0."""
        return indicators(pd.MultiIndex.from_arrays([self.column("site", 0), self.column("season", 0)]))

    @property
    def several_sites(self) -> bool:
        return self.sites.shape[1] > 1

    @property
    def several_seasons(self) -> bool:
        return self.seasons.shape[1] > self.sites.shape[1]

    @cached_property
    def flow(self) -> np.ndarray | None:
        """Log flow, less its site's mean."""
        if "log(flow)" not in self.model.capture.covariates or not self.model.capture.capture_flow:
            return None
        logs = np.log(self.table["flow"].to_numpy(float))
        return logs - self.sites @ (logs @ self.sites / self.sites.sum(axis=0))

    @cached_property
    def covariates(self) -> pd.DataFrame:
        """Those other than flow, as they stand."""
        names = [name for name in self.model.capture.covariates if self.flow is None or name != "log(flow)"]
        return pd.DataFrame({name: self.table.eval(name) for name in names}, index=self.table.index)

    @cached_property
    def jumps(self) -> np.ndarray:
        """(stratum, jump): whether it has happened."""
        after = np.array(getattr(self.model.run, "jump_after", ()), int)
        return 1.0 * (self.table["stratum"].to_numpy()[:, None] > after)

    def correlations(self, weekly: float, *, across_jumps: bool = True) -> np.ndarray:
        """Each stratum's correlation with the one before."""
        spells = self.seasons if across_jumps else np.c_[self.seasons, self.jumps]
        continues = np.r_[False, (spells[1:] == spells[:-1]).all(axis=1)]
        return weekly ** (self.days / 7) * continues

    def trend_terms(self) -> Terms:
        """Of the slow part of logit p, which the catch follows."""
        drift = chained(self.correlations(self.model.capture.weekly_correlation))
        terms = {"capture_level": np.ones((len(self), 1)), "capture_drift": drift}
        if self.covariates.size:
            standard = (self.covariates - self.covariates.mean()) / self.covariates.std(ddof=0)
            terms["capture_slope"] = standard.to_numpy()
        if self.several_sites:
            terms["site_capture"] = self.sites
        if self.several_seasons:
            terms["capture_season"] = self.seasons
            terms["capture_years"] = self._across_years(YEAR_CORRELATION)
            terms["capture_pattern"] = self.spline(KNOT_CORRELATION)
        return self._used(terms)

    def run_terms(self) -> Terms:
        """Of the log of a week's catch, but for the run's pulses and the trend in capture."""
        time = self._time[:, None]
        terms = {"run_level": time**0, "run_tilt": time, "run_hump": time**2, "run_early": self._early()}
        terms |= {"run_curve": self.spline(KNOT_CORRELATION), "run_noise": np.eye(len(self))}
        if self.flow is not None:
            terms["catch_flow"] = self.sites * self.flow[:, None]
        if self.jumps.size:
            assert self.seasons.shape[1] == 1, "The peers have jumps in a single season only."
            terms["run_jump"] = self.jumps
        if self.several_sites:
            terms["site_size"] = self.sites
            terms["site_shape"] = np.c_[self.sites * time, self.sites * time**2]
        if self.several_seasons:
            terms["season_size"] = self._across_years(SEASON_CORRELATION)
            terms["season_tilt"] = self.seasons * time
        return self._used(terms)

    def share_terms(self) -> Terms:
        """Of the logit of one group's share of what the groups before it leave, but for its drift."""
        terms = {"share_level": self.sites, "share_noise": np.eye(len(self))}
        if self.several_seasons:
            terms["share_pattern"] = self.spline(SHARE_KNOT_CORRELATION)
        return terms

    def flood_chances(self) -> np.ndarray:
        """That a trial in each stratum met a flood."""
        chances = np.full(len(self), self.model.trials.flood)
        if self.flow is not None:
            for own in self.sites.T == 1:
                chances[own] *= 5 * ((rankdata(self.flow[own]) - 0.5) / own.sum()) ** 4
        return chances

    def spline(self, correlation: float) -> np.ndarray:
        """A curve for each site, whose coefficients are an AR(1)."""
        bases = [basis(day, knots) for day, knots in self._calendars]
        return block_diag(*(one @ autoregression(correlation, np.arange(one.shape[1])) for one in bases))

    def _used(self, terms: Terms) -> Terms:
        return {name: columns for name, columns in terms.items() if name in self.model.priors()}

    def passing_terms(self) -> Terms:
        """Of the rest of logit p, which leaves the catch as it was."""
        terms = {"capture_noise": np.eye(len(self))}
        if self.flow is not None:
            terms["capture_flow"] = flow = self.flow[:, None]
            if self.several_sites:
                terms["site_flow"] = self.sites * flow
            if self.several_seasons:
                terms["season_flow"] = self.seasons * flow
        return terms

    def _across_years(self, correlation: float) -> np.ndarray:
        years = [np.unique(self.column("season", 0)[own]) for own in self.sites.T == 1]
        return self.seasons @ block_diag(*(autoregression(correlation, own) for own in years))

    @cached_property
    def _calendars(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each site: its strata's days, and its knots, both from the middle of its span."""
        calendars = []
        for own in self.sites.T == 1:
            strata = self.table["stratum"].to_numpy()[own]
            intervals = int(np.ceil((np.ptp(strata) + 1) * self.days / KNOT_DAYS))
            knots = KNOT_DAYS * (np.arange(-3, intervals + 4) - intervals / 2)
            calendars.append((self.days * (strata - (strata.min() + strata.max()) / 2), knots))
        return calendars

    def _half_span(self, day: np.ndarray) -> float:
        return max(np.ptp(day) + self.days, USUAL_DAYS) / 2

    @cached_property
    def _time(self) -> np.ndarray:
        return np.concatenate([day / self._half_span(day) for day, _ in self._calendars])

    def _early(self) -> np.ndarray:
        curves = [
            basis(day, knots) @ np.minimum(knots[2:-2] / self._half_span(day), 0) ** 2
            for day, knots in self._calendars
        ]
        return self.sites * np.concatenate(curves)[:, None]

    def unfished_luck(self, shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
        """Passage on a stratum's unfished days, over that on its fished ones. The last axis is strata."""
        effort = self.column("effort", 1)
        days = np.maximum(np.array([effort, 1 - effort]) * self.days, 1)
        variance = np.maximum(self.model.run.daily_variation**2 * (1 / days).sum(axis=0), 1e-12)
        return np.where((effort > 0) & (effort < 1), random.gamma(1 / variance, variance, shape), 1)


class Falls(NamedTuple):
    """As (..., trial): how far each trial's logit fell, and whether in a flood."""

    depth: np.ndarray
    in_flood: np.ndarray

    def capture(self, logits: np.ndarray, at: np.ndarray) -> np.ndarray:
        """p, where the trials are in the strata `at`. A flood is as deep as its stratum's least fall."""
        lowered = logits.copy()
        for stratum in np.unique(at):
            own = at == stratum
            least = self.depth[..., own].min(axis=-1).clip(0)
            lowered[..., stratum] -= least * self.in_flood[..., own].any(axis=-1)
        return expit(lowered)


def broken_stick(parts: np.ndarray) -> np.ndarray:
    """Shares (..., group), from the part that each group but the last takes of what is left."""
    ones = np.ones((*parts.shape[:-1], 1))
    left = np.concatenate([ones, np.cumprod(1 - parts, axis=-1)], axis=-1)
    return left * np.concatenate([parts, ones], axis=-1)
