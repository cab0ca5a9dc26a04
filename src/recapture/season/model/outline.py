"""What a fit is about, as plain data: all that its views need besides the draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recapture.arrays import Floats, Integers, Mask
from recapture.season.data.trapping import Trapping
from recapture.season.model.groups import Grouping
from recapture.season.model.model import SideStudy


class Covariate(NamedTuple):
    """A term's value in each stratum, and the value about which its slope turns.

    For one of a column's categories, `baseline` is the category that has no term.
    """

    values: Floats
    centre: float
    baseline: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Outline:
    """An array has an entry for each stratum of `trapping`, or for each trial of its `releases`.

    Attributes
    ----------
    trapping
        The seasons, after every drop.
    known_p
        Capture probability where it is known, and NaN elsewhere.
    tested
        Whether some trial measured the stratum's capture probability.
    released, stray_marks
        The marks that could arrive between the run's start and its end, and the rest.
    recovery, exposure
        (trial, lag column): where its marks can be recaptured, and what multiplies p there.
    at_risk
        By trial, the share of its exposure that is lost if its marks met the trap's outages.
    exposure_names
        By site, the name of the draws of the share that met them, where it is in doubt.
    trial_covariates
        By trial, how far each term is from its value for the unmarked fish.
    failure
        The chance that a new trial fails; None where every trial is taken to be exactly binomial.
    unevenness
        In a stratum that was fished in part, the relative variance of the fish that passed in the rest of it.
    side_studies
        Each season's, if some marks never come by.
    capture_units
        Where each capture probability is learnt on its own, which of them the stratum has.
    moments
        How many moments of the stratum's number of fish exist.
    fills_gaps, most_fish
        Whether strata with no catch are estimated, and where their draws are cut off.
    """

    trapping: Trapping
    grouping: Grouping
    known_p: Floats
    tested: Mask
    released: Floats
    stray_marks: Floats
    recovery: Integers
    exposure: Floats
    at_risk: Floats
    exposure_names: Mapping[str | None, str]
    covariates: Mapping[str, Covariate]
    trial_covariates: Mapping[str, Floats]
    failure: float | None
    unevenness: Floats
    side_studies: tuple[SideStudy, ...]
    has_travel: bool
    capture_units: Integers | None
    moments: Floats
    fills_gaps: bool
    most_fish: float

    @property
    def groups(self) -> tuple[str, ...]:
        """None where the catch is not split."""
        return self.grouping.names if len(self.grouping.names) > 1 else ()

    @cached_property
    def share_released(self) -> Floats:
        """Each stratum's share of its season's marks."""
        seasons = self.trapping.season_of
        return np.asarray(self.released / np.maximum(np.bincount(seasons, self.released), 1)[seasons])

    def meets_no_known_p(self, recovery: Integers) -> Mask:
        """For each release, given its (release, lag) strata of recovery. Only such a trial can fail."""
        return np.asarray(np.isnan(self.known_p[recovery]).all(axis=1))

    def share_beyond_rows(self, number: int) -> float:
        """The median share of the site's other seasons' catch that came before or after this one's rows."""
        trapping, span = self.trapping, self.trapping.span(number)
        early = (trapping.day < trapping.opening[span][0]) & ~self.grouping.opens[span].any()
        late = (trapping.day > trapping.closing[span][-1]) & ~self.grouping.closes[span].any()
        whole = np.bincount(trapping.season_of, self.grouping.total_catch)
        beyond = np.bincount(trapping.season_of, self.grouping.total_catch * (early | late))
        others = (whole > 0) & (trapping.site_of_season == trapping.site_of_season[number])
        others[number] = False
        return float(np.median(beyond[others] / whole[others])) if others.any() else 0.0

    def total_name(self, kind: str, season: int = 0) -> str:
        """`total_unmarked`, or `total_wild[2016]` among several seasons."""
        titles = self.trapping.titles
        return f"total_{kind}[{titles[season]}]" if len(titles) > 1 else f"total_{kind}"

    def of_seasons(self, numbers: Sequence[int]) -> "Outline":
        """The part that concerns these seasons, which must be in order."""
        kept = np.isin(self.trapping.season_of, numbers)
        trials, new_position = kept[self.trapping.releases.position], np.cumsum(kept) - 1
        names, *by_stratum = self.grouping
        return replace(
            self,
            trapping=Trapping(tuple(self.trapping.seasons[number] for number in numbers)),
            grouping=Grouping(names, *(np.asarray(values)[..., kept] for values in by_stratum)),
            known_p=self.known_p[kept],
            unevenness=self.unevenness[kept],
            tested=self.tested[kept],
            released=self.released[kept],
            stray_marks=self.stray_marks[kept],
            recovery=new_position[self.recovery[trials]],
            exposure=self.exposure[trials],
            at_risk=self.at_risk[trials],
            trial_covariates={name: values[trials] for name, values in self.trial_covariates.items()},
            covariates={
                name: term._replace(values=term.values[kept]) for name, term in self.covariates.items()
            },
            side_studies=tuple(self.side_studies[number] for number in numbers) if self.side_studies else (),
            capture_units=None if self.capture_units is None else self.capture_units[kept],
            moments=self.moments[kept],
        )
