"""Seasons simulated from a design's priors.

The simulation follows the manual's formulas. It shares no code with the models under test.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from benchmarks.designs import CLIP_SHARE, DRIFTING, KNOWN_AT, KNOWN_P, POOLED, STARTS_AFTER, Design
from benchmarks.peers import smooth
from benchmarks.peers.faults import floods_among
from benchmarks.peers.priors import basis
from recapture import Season, read_seasons
from recapture.options.reading import ReadOptions
from recapture.parts import Beta, Exponential, Fixed, GammaInverseSd, GammaPrecision, HalfNormal, Normal
from recapture.season.data.releases import Releases

EFFORT = np.array([1, 0.5, 1, 1, 0, 1, 0.7, 1, 0.3, 1])
GEAR = np.array([1, 1, 0.5, 1, 1, 0.75, 1, 0.5, 1, 1])
MARKED = np.array([60, 150, 30, 0, 0, 80, 200, 0, 120, 40])
FLOW = np.array([9, 14, 30, 22, 41, 18, 12, 7, 10, 5.0])
STRATA, FREE_LAGS, MOST_CLASSED = len(EFFORT), 3, 15
YEARS = (2001, 2002, 2004)


def fieldwork(design: Design) -> pd.DataFrame:
    """The table, less its counts. Each site starts two weeks after the last, and the third has no trials."""
    # Enough gear to cut off the pooled prior, since gear times p cannot pass 1.
    gear = GEAR * (3 if design.pooled else 1) if design.gear else 1
    seasons = [
        {"site": "abc"[site], "season": year, "stratum": np.arange(STRATA) + 1 + 2 * site}
        | {"marked": MARKED * (site < 2), "effort": EFFORT, "gear": gear}
        | {"flow": np.roll(FLOW, site + 3 * number) * (1 + site + 0.3 * number)}
        for site in range(design.sites)
        for number, year in enumerate(YEARS[: design.seasons])
    ]
    table = pd.concat(map(pd.DataFrame, seasons), ignore_index=True)
    return table if design.sites > 1 else table.drop(columns="site")


class OutsideModel(Exception):
    """With lags, a trial's error can take its chance of recapture past 1, where the model has no mass."""


class PriorDraw:
    """One draw of the parameters and of the data. `truth` has the names that a fit's summary has.

    `log` has a row for each trial, with the row `at` of its stratum in `table`.
    """

    def __init__(self, design: Design, random: np.random.Generator) -> None:
        self.design, self.model, self.random = design, design.model, random
        self.table = fieldwork(design)
        self.layout = smooth.Smooth(self.table.copy(), self.model)
        self.effort, self.gear = self.table["effort"].to_numpy(), self.table["gear"].to_numpy()
        self.known = (self.table["stratum"].to_numpy() == KNOWN_AT) & design.known_p
        logits = self._logits()
        while (expit(logits) * self.gear > 1).any():
            logits = self._logits()
        self.log = self._releases()
        p = self._recapture(logits)
        # A flood moves as many more fish as the trap misses.
        fish = self._catch(self._runs(logits) * (expit(logits) / p)[:, None], p)
        self._record(fish, p)

    def seasons(self, days: int = 7) -> tuple[Season, ...]:
        seasons = read_seasons(self.table, ReadOptions(groups=self.design.columns, stratum_days=days))
        if not self.design.trial_log:
            return seasons
        log = Releases.plain(self.log["at"], self.log["marked"], self.log[["recaptured"]])
        log = replace(log, covariates={"origin": self.log["origin"].to_numpy(object)})
        return (replace(seasons[0], trial_log=log),)

    def draw(self, prior: object) -> float:
        match prior:
            case Normal(mean, sd):
                return self.random.normal(mean, sd)
            case Beta(a, b):
                return self.random.beta(a, b)
            case Fixed(sd):
                return sd
            case Exponential(bound, least):
                return least + self.random.exponential(bound / np.log(20))
            case HalfNormal(scale, least):
                sd = abs(self.random.normal(0, scale))
                return sd if sd > least else self.draw(prior)
            case GammaPrecision(shape, rate, 0):
                return self.random.gamma(shape, 1 / rate) ** -0.5
            case GammaInverseSd(shape, rate):
                return 1 / self.random.gamma(shape, 1 / rate)
        raise ValueError(f"Cannot draw from {prior}.")

    def parameter(self, name: str) -> float:
        """Drawn when first asked for."""
        prior = self.priors[name][0]
        return prior.sd if isinstance(prior, Fixed) else self.truth.setdefault(name, self.draw(prior))

    def normals(self, name: str, count: int | tuple[int, ...]) -> np.ndarray:
        """From the normal prior of this name, or with the sd of this name."""
        prior = self.priors[name][0]
        mean, sd = (prior.mean, prior.sd) if isinstance(prior, Normal) else (0, self.parameter(name))
        return self.random.normal(mean, sd, count)

    def summed(self, terms: smooth.Terms) -> np.ndarray:
        drawn = {name: self.normals(name, columns.shape[1]) for name, columns in terms.items()}
        self.coefficients |= drawn
        return sum(columns @ drawn[name] for name, columns in terms.items())

    def drift(self, name: str, weekly_correlation: float) -> np.ndarray:
        return smooth.chained(self.layout.correlations(weekly_correlation)) @ self.normals(
            name, len(self.table)
        )

    def _logits(self) -> np.ndarray:
        self.priors, self.truth, self.coefficients = self.model.priors(), {}, {}
        if self.design.pooled:
            return np.full(len(self.table), logit(self.draw(POOLED)))
        self.trend = self.summed(self.layout.trend_terms())
        logits = self.trend + self.summed(self.layout.passing_terms())
        self.truth["capture_level"] = self.coefficients["capture_level"][0]
        if "capture_flow" in self.coefficients:
            self.truth["slope[log(flow)]"] = self.coefficients["capture_flow"][0]
        elif self.design.covariate:
            self.truth["slope[log(flow)]"] = self.coefficients["capture_slope"][0] / np.log(FLOW).std()
        return np.where(self.known, logit(KNOWN_P), logits)

    def _runs(self, logits: np.ndarray) -> np.ndarray:
        """Expected fish, as (stratum, group)."""
        late = np.array([name == "hatchery" for name in self.design.names])
        if not self.design.smooth:
            seasons = range(self.layout.seasons.shape[1])
            return np.transpose(
                [np.concatenate([self._spline(STARTS_AFTER * each) for _ in seasons]) for each in late]
            )
        usual = np.median(expit(logits[~self.known]))
        trend = np.where(self.known, np.log(KNOWN_P / (1 - usual)), self.trend)
        run = self.summed(self.layout.run_terms()) + trend - np.log(expit(logits))
        run += self.drift("run_pulse", self.model.run.weekly_correlation)
        taken = np.zeros((len(run), len(late) - 1))
        for group, part in enumerate(taken.T):
            shares = self.summed(self.layout.share_terms())
            shares += self.drift("share_drift", self.model.composition.weekly_correlation)
            part += expit(shares) * (self.table["stratum"].to_numpy() > STARTS_AFTER * late[group])
        return np.exp(run)[:, None] * smooth.broken_stick(taken)

    def _spline(self, first: int) -> np.ndarray:
        size, grouped = STRATA - first, len(self.design.names) > 1
        inner = np.arange(4, size + (size == STRATA), 4) if grouped else np.arange(5, size, 4)
        design = basis(np.arange(1, size + 1), np.r_[[0] * 4, inner, [size + 1] * 4].astype(float))
        coefficients = list(self.normals("run_anchor", 2))
        for bend in self.normals("run_curve", design.shape[1] - 2):
            coefficients.append(2 * coefficients[-1] - coefficients[-2] + bend)
        return np.r_[np.zeros(first), np.exp(design @ coefficients + self.normals("run_noise", size))]

    def _catch(self, runs: np.ndarray, p: np.ndarray) -> np.ndarray:
        """Write the catch in the table, and return the fish as (stratum, group)."""
        luck = self.layout.unfished_luck(p.shape, self.random) if self.design.smooth else 1
        met = self.random.poisson(runs * self.effort[:, None])
        passed_unwatched = self.random.poisson(runs * ((1 - self.effort) * luck)[:, None])
        caught = self.random.binomial(met, (self.gear * p)[:, None])
        catch = {}
        if self.design.unassigned:
            handled = np.minimum(caught.sum(axis=1), MOST_CLASSED)
            catch["unassigned"] = caught.sum(axis=1) - handled
            caught = np.array(list(map(self.random.multivariate_hypergeometric, caught, handled)))
        catch |= dict(zip(self.design.names, caught.T, strict=True))
        if self.design.clips:
            catch["clipped"] = self.random.binomial(catch["hatchery"], CLIP_SHARE)
            catch["unclipped"] = catch.pop("wild") + catch.pop("hatchery") - catch["clipped"]
        self.table = self.table.assign(
            **{name: np.where(self.effort > 0, fish, np.nan) for name, fish in catch.items()}
        )
        return met + passed_unwatched

    def _releases(self) -> pd.DataFrame:
        log = self.table.assign(at=self.table.index).query("marked > 0")
        if self.design.trial_log:
            log = pd.concat([log.assign(origin="wild"), log.iloc[::2].assign(origin="hatchery")]).sort_values(
                "at", kind="stable"
            )
        return log.drop(columns=["effort", "gear", "flow"]).reset_index(drop=True)

    def _recapture(self, logits: np.ndarray) -> np.ndarray:
        """Write the recaptures and the marks that came by, and return p as the trials' floods leave it."""
        at, marked = self.log["at"].to_numpy(), self.log["marked"].to_numpy()
        travel = self._travel(at)
        lags = np.arange(travel.shape[1])
        in_season = at[:, None] % STRATA + lags < STRATA
        arrival = np.where(in_season, at[:, None] + lags, at[:, None])
        fallible = self.design.fallible & ~self.known[arrival].any(axis=1)
        own = np.zeros(len(at))
        if self.design.fallible:
            own += self.normals("trial_error", len(at)) * fallible
        if self.design.trial_log:
            self.truth["slope[origin=hatchery]"] = slope = self.draw(self.priors["trial_slope"][0])
            own += slope * (self.log["origin"] == "hatchery").to_numpy()
        available = self.parameter("available") if self.design.available else 1
        reach = self.gear * (1 - self._exposed() * (1 - self.effort))
        if self.design.travel:
            met = expit(logits[arrival]) * np.exp(own[:, None])
        else:
            met = expit(logits[arrival] + own[:, None])
        chances = available * travel * in_season * reach[arrival] * met
        chance = chances.sum(axis=1)
        if (chance > 1).any():
            raise OutsideModel
        falls = self._falls(at, fallible)
        change = fallible * self.random.normal(smooth.ERROR_MEAN, smooth.LEAST_ERROR, len(at)) - falls.depth
        recaptured = self.random.binomial(marked, expit(logit(chance) + change))
        self.log["came"] = recaptured + self.random.binomial(
            marked - recaptured, np.maximum(available - chance, 0) / (1 - chance)
        )
        by_lag = self.random.multinomial(recaptured, chances / chance[:, None])
        if self.design.travel == "lognormal":
            by_lag = by_lag[:, : max([1, *by_lag.nonzero()[1]]) + 1]
        names = [f"lag{lag}" for lag in range(by_lag.shape[1])] if self.design.travel else ["recaptured"]
        self.log[names] = by_lag
        sums = self.log.groupby("at")[["marked", *names]].sum()
        self.table[sums.columns] = sums.reindex(self.table.index, fill_value=0)
        if not self.design.travel:
            return falls.capture(logits, at)
        met = (travel * in_season * reach[arrival])[:, : by_lag.shape[1]]
        due = np.array(
            [np.bincount(*cells, len(logits)) for cells in zip(arrival[:, : met.shape[1]], met, strict=True)]
        )
        more = np.expm1(falls.depth * falls.in_flood) @ due / (due.sum(axis=0) + 1e-300)
        return expit(logits - np.log1p(more))

    def _exposed(self) -> float | np.ndarray:
        """The share of marks that pass whether or not the trap is fishing."""
        if self.design.travel or self.design.exposed is not None:
            return float(bool(self.design.travel or self.design.exposed))
        shares = expit(self.normals("marks_exposed", self.design.sites))
        self.truth["marks_exposed" if self.design.sites == 1 else "marks_exposed[a]"] = shares[0]
        return self.layout.sites @ shares

    def _falls(self, at: np.ndarray, fallible: np.ndarray) -> smooth.Falls:
        if not fallible.any():
            return smooth.Falls(np.zeros(len(at)), fallible)
        luck = self.random.random(len(at))
        failed = fallible & (luck < self.model.trials.failure)
        flood = self.layout.flood_chances()[at] * fallible
        flooded = 1 - luck < flood
        rises = self.random.random(len(at)) < smooth.RISING
        loss = self.random.gamma(smooth.FAILURE_SHAPE, size=len(at))
        loss *= np.where(rises, -smooth.RISE_SCALE, smooth.FAILURE_SCALE)
        depth = self.random.uniform(smooth.LEAST_FLOOD, smooth.DEEPEST_FLOOD, len(at))
        depth, season = failed * loss + flooded * depth, self.layout.seasons.argmax(axis=1)[at]
        return floods_among(depth, flood, self.model.trials.failure, season, self.random)

    def _travel(self, at: np.ndarray) -> np.ndarray:
        """(trial, lag): the share of marks that arrive then."""
        if self.design.travel is None:
            return np.ones((len(at), 1))
        drift = self.drift("travel_drift", DRIFTING["weekly_correlation"])[at]
        if self.design.travel == "lognormal":
            median = self.parameter("travel_median") + drift + self.normals("travel_median_noise", len(at))
            spread = np.exp(self.parameter("travel_spread") + self.normals("travel_spread_noise", len(at)))
            arrived = ndtr((np.log(np.arange(1, STRATA + 1)) - median[:, None]) / spread[:, None])
            return np.diff(arrived, prepend=0)
        usual = self.normals("travel_level", FREE_LAGS - 1)
        self.truth |= {f"travel_level[{lag}]": level for lag, level in enumerate(usual)}
        logits = usual + drift[:, None] + self.normals("travel_noise", (len(at), FREE_LAGS - 1))
        return smooth.broken_stick(expit(logits))

    def _record(self, fish: np.ndarray, p: np.ndarray) -> None:
        came = np.bincount(self.log["at"], self.log["came"], len(p))
        totals = dict(zip(self.design.names, fish.T, strict=True))
        totals |= {"unmarked": fish.sum(axis=1), "population": fish.sum(axis=1) + came}
        scope = [
            name for name in ("site", "season") if self.layout.seasons.shape[1] > 1 and name in self.table
        ]
        titles = [":".join(row) for row in self.table[scope].to_numpy().astype(str)]
        for first in range(0, len(p), STRATA):
            season = f"[{titles[first]}]" if scope else ""
            self.truth |= {
                f"total_{name}{season}": own[first : first + STRATA].sum() for name, own in totals.items()
            }
        for i, stratum in enumerate(self.table["stratum"]):
            label = f"{titles[i]}:{stratum}" if scope else stratum
            self.truth |= {f"unmarked[{label}]": fish[i].sum(), f"capture_probability[{label}]": p[i]}
