"""The counts that the `smooth` model is fitted to, and the fish that a draw of its parameters implies."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from recapture import Model

from .season import Season
from .smooth import Falls, Smooth


@dataclass(frozen=True)
class Counts:
    """`log` has a row for each trial: the row `at` of its stratum, `marked`, `recaptured` and any covariates.

    Without one, the trials are those of the table. `columns` are the catch columns that are classed.
    """

    smooth: Smooth
    log: pd.DataFrame | None = None
    columns: tuple[str, ...] = ("unmarked",)

    @cached_property
    def classed(self) -> np.ndarray:
        """(stratum, column)"""
        return self.smooth.table[list(self.columns)].to_numpy(float)

    @cached_property
    def catch(self) -> np.ndarray:
        """NaN where it is not known."""
        return self.classed.sum(axis=1) + self.smooth.column("unassigned", 0)

    @cached_property
    def effort(self) -> np.ndarray:
        return np.where(np.isnan(self.catch), 0, self.smooth.column("effort", 1))

    @cached_property
    def exposure(self) -> np.ndarray:
        return self.effort * self.smooth.column("gear", 1)

    @cached_property
    def trials(self) -> pd.DataFrame:
        table = self.smooth.table.assign(at=np.arange(len(self.smooth)))
        trials = table if self.log is None else self.log
        trials = trials[
            (trials["marked"] > 0) & trials["recaptured"].notna() & (self.effort[trials["at"]] > 0)
        ]
        at = trials["at"].to_numpy()
        return trials.assign(
            gear=self.smooth.column("gear", 1)[at],
            unfished=1 - self.effort[at],
            site=self.smooth.sites.argmax(axis=1)[at],
            season=self.smooth.seasons.argmax(axis=1)[at],
            flood=self.smooth.flood_chances()[at],
        )

    @property
    def learns_exposure(self) -> bool:
        return self.smooth.model.marks.exposed is None and bool(self.trials["unfished"].any())

    @cached_property
    def rough_logits(self) -> np.ndarray:
        """Starting values: each site's median trial."""
        trials = self.trials
        logits = logit((trials["recaptured"] + 0.5) / (trials["marked"] + 1))
        by_site = logits.groupby(trials["site"]).median().reindex(range(self.smooth.sites.shape[1]))
        return self.smooth.sites @ by_site.fillna(logits.median()).to_numpy()

    @cached_property
    def rough_log_catch(self) -> np.ndarray:
        rates = pd.Series(np.log((self.catch + 1) / np.where(self.effort > 0, self.exposure, np.nan)))
        return rates.interpolate(limit_direction="both").to_numpy()

    def passage(
        self, logits: np.ndarray, log_catch: np.ndarray, falls: Falls, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """p, and the fish that were not counted, as (chain, draw, stratum). `log_catch` is log(run * p)."""
        p = falls.capture(logits, self.trials["at"].to_numpy())
        luck = self.smooth.unfished_luck(p.shape, random)
        uncounted = self.effort - self.exposure * p + (1 - self.effort) * np.where(self.effort > 0, luck, 1)
        return p, random.poisson(np.minimum(np.exp(log_catch) / p * uncounted, 1e15))

    def by_group(
        self, missed: np.ndarray, shares: np.ndarray, written: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """Fish as (chain, draw, stratum, group). `written` (column, group) is its share in each column."""
        fish = random.multinomial(missed + self.smooth.column("unassigned", 0).astype(int), shares)
        for counts, own in zip(np.nan_to_num(self.classed).astype(int).T, written, strict=True):
            weights = own * shares + 1e-300
            fish += random.multinomial(counts, weights / weights.sum(axis=-1, keepdims=True))
        return fish


def default_counts(season: Season) -> Counts:
    """A season with one catch column and no lags, under the default model."""
    table = season.table.reset_index(drop=True).assign(
        stratum=np.arange(season.size) + 1,
        marked=season.marked,
        recaptured=season.recaptured[:, 0],
        unmarked=season.catch[0],
    )
    model = Model()
    run = replace(model.run, jump_after=tuple(map(str, season.jumps)))
    capture = replace(model.capture, covariates=("log(flow)",) if "flow" in table else ())
    return Counts(Smooth(table, replace(model, run=run, capture=capture), season.days))
