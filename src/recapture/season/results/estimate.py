"""A fit as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.errors import InputError, unknown
from recapture.inference.quantities import Quantity
from recapture.inference.result import Result
from recapture.options.fitting import FitOptions
from recapture.season.data.season import Season, Stratum
from recapture.season.data.trapping import Trapping
from recapture.season.model.model import Model
from recapture.season.model.outline import Outline
from recapture.season.model.setup import Setup
from recapture.season.results.quantities import add_up, every_quantity
from recapture.season.results.uncounted import is_uncounted, uncounted_groups

if TYPE_CHECKING:
    import xarray


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RunEstimate(Result):
    """Draws from the posterior of one or more seasons, with the data, model and options that gave them.

    Attributes
    ----------
    table
        The seasons as they were read, before anything was dropped.
    setup
        The model, and every season that it used, reported or not.
    outline
        Of the reported seasons.
    draws
        Arrays of (chain, draw, ...). Strata of several seasons lie end to end, as in `trapping`.
        `unmarked`, `capture_probability` and `capture_trend` (logit p less its noise) are by stratum,
        `group_unmarked` by group and stratum, `marks` by season, `travel` by stratum with a trial and by
        lag, and `trial_failure` and `trial_chance` (of recapture, but for its least error) by trial.
        The rest are single parameters.
    migrated
        Whether it was saved in an earlier format, when the same parts may have made another model.
    """

    options: FitOptions
    table: tuple[Season, ...]
    setup: Setup
    outline: Outline
    migrated: bool = False

    @property
    def model(self) -> Model:
        return self.setup.model

    @property
    def trapping(self) -> Trapping:
        """The reported seasons, after every drop."""
        return self.outline.trapping

    @property
    def groups(self) -> tuple[str, ...]:
        return self.outline.groups

    @property
    def headline(self) -> str:
        """Which total is the run: `population` with two sites, and otherwise `unmarked`."""
        return "population" if self.options.two_sites else "unmarked"

    @cached_property
    def quantities(self) -> Mapping[str, Quantity]:
        found = every_quantity(self.outline, self.draws)
        no_estimate = Quantity(np.full(self.draws["unmarked"].shape[:2], np.nan))
        for number in range(len(self.trapping.seasons)):
            labels = self.trapping.labels[self.trapping.span(number)]
            for group in uncounted_groups(self.outline, number):
                names = [self.outline.total_name(group, number), *(f"{group}[{label}]" for label in labels)]
                found |= dict.fromkeys(names, no_estimate)
        return found

    def season_number(self, season: object = None) -> int:
        """A season's place among those reported. It need not be named where there is only one."""
        if season is None and len(self.trapping.seasons) > 1:
            raise InputError("This fit has several seasons. Say which one is meant.")
        return 0 if season is None else self.trapping.season_number(season)

    def as_read(self, number: int = 0) -> Season:
        """A reported season before anything was dropped, with the same strata as in `trapping`."""
        used = self.trapping.seasons[number]
        read = next(season for season in self.table if season.title == used.title)
        return read.on(used.axis)

    def run_span(self, number: int = 0) -> tuple[Stratum, Stratum]:
        """The first and last stratum that a reported season's total covers."""
        present = self.outline.grouping.present[:, self.trapping.span(number)]
        strata, covered = self.trapping.seasons[number].strata, np.flatnonzero(present.any(axis=0))
        first, last = covered[[0, -1]] if len(covered) else (0, -1)
        return strata[first], strata[last]

    @property
    def fish_by_group(self) -> Floats:
        """Unmarked fish as (chain, draw, group, stratum), with one group where the table has none."""
        return self.draws["group_unmarked"] if self.groups else self.draws["unmarked"][:, :, None]

    def fish(self, group: str | None = None, season: object = None) -> Floats:
        """Unmarked fish of one season, and of one group or all, as (chain, draw, stratum).

        They are NaN where there is no estimate, as for a group that the season did not count.
        """
        number = self.season_number(season)
        span = self.trapping.span(number)
        if group is None:
            return self.draws["unmarked"][..., span]
        if group not in self.groups:
            raise unknown("group", group, self.groups)
        fish = self.draws["group_unmarked"][:, :, self.groups.index(group), span]
        return np.full(fish.shape, np.nan) if is_uncounted(self.outline, number, group) else fish

    def total(
        self, group: str | None = None, season: object = None, first: object = None, last: object = None
    ) -> Floats:
        """The (chain, draw) values of the unmarked fish from stratum `first` to `last`, both included.

        They are NaN if none of those strata has an estimate.
        """
        strata = self.trapping.seasons[self.season_number(season)]
        start, end = (
            0 if first is None else strata.index(first),
            len(strata) - 1 if last is None else strata.index(last),
        )
        if start > end:
            raise InputError(f"Stratum {first} comes after stratum {last}.")
        fish = self.fish(group, season)[..., start : end + 1]
        return fish[..., 0].copy() if np.isnan(fish[0, 0]).all() else add_up(fish)

    def share(self, weights: Floats | Mask, season: object = None) -> float:
        """The median share of a season's unmarked fish that these weights, one for each stratum, pick out."""
        fish = self.fish(season=season)
        chosen = add_up(fish * weights[self.trapping.span(self.season_number(season))])
        return float(np.median(chosen / np.maximum(add_up(fish), 1)))

    def share_not_fished(self, season: object = None, elapsed: int | None = None) -> float:
        """The share of the total that passed when the trap was out, or when its catch is not known.

        With `elapsed`, it is the share of the fish in that many strata from the start.
        """
        span = self.trapping.span(self.season_number(season))
        watched = (self.outline.grouping.seen * self.trapping.effort)[:, span]
        groups = [self.fish(group, season) for group in self.groups] or [self.fish(season=season)]
        unseen = (fish * (1 - share) for fish, share in zip(groups, watched, strict=True))
        missed = sum(add_up(fish[..., :elapsed]) for fish in unseen)
        return float(np.median(missed / np.maximum(add_up(self.fish(season=season)[..., :elapsed]), 1)))

    def share_without_trial(self, season: object = None) -> float:
        """The share of the total from strata whose capture probability was neither measured nor known."""
        return self.share(~self.outline.tested & np.isnan(self.outline.known_p), season)

    @cached_property
    def posterior(self) -> xarray.Dataset:
        """The draws, labelled, in ArviZ's layout."""
        from recapture.season.results.labelled import labelled

        return labelled(self.outline, self.draws)

    def with_draws(self, variables: Mapping[str, xarray.DataArray]) -> Self:
        from recapture.season.results.labelled import unlabelled

        draws = {name: unlabelled(name, variable, self.trapping) for name, variable in variables.items()}
        return replace(self, draws=draws)
