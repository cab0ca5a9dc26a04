"""Saying how the classical estimates treated a season's gaps, effort, gear and groups."""

from itertools import compress

import numpy as np

from recapture.arrays import Mask
from recapture.classical.result import ClassicalResult
from recapture.grammar import listed
from recapture.notices import Remedy, caution, remedy
from recapture.season.data.season import Season

FIT = remedy("Estimate them with a model", command="fit")


def explain(result: ClassicalResult, season: Season, trials: Mask, travels: bool) -> None:
    """`trials` are those that were used, and `travels` says whether marks came back in later strata."""
    fished = season.counted

    def warn(kind: str, strata: Mask, problem: str, *remedies: Remedy) -> None:
        if labels := [str(stratum) for stratum in compress(season.strata, strata)]:
            result.warnings.append(caution(kind, problem.format(listed(labels)), *remedies, strata=labels))

    warn(
        "trial_set_aside",
        season.trials & ~trials,
        "The trap was not fishing in {}, so those trials are set aside.",
    )
    partial = fished & np.isnan([catch for catch in season.catch.values() if not np.isnan(catch).all()]).any(
        axis=0
    )
    warn("group_not_counted", partial, "Some groups were not counted in {}, and are left out there.")
    if blank := [name for name, catch in season.catch.items() if np.isnan(catch).all()]:
        result.notes.append(f"Not counted, and so not in the total: {listed(blank)}.")
    if any(name.startswith("clipped") for name in season.catch):
        result.notes.append("Groups are the columns as counted: unclipped fish include hatchery fish.")
    if season.unassigned is not None and np.nansum(season.unassigned):
        result.notes.append(
            "Unassigned fish are in the total, and are shared among the groups like the classed fish of "
            "their stratum, where it has any. The groups' intervals take those shares as known."
        )
    if travels:
        # Marking often starts before recovery does, and then those fish are not left out.
        early = np.cumsum(fished) == 0
        early &= season.trials[early].any()
        outage = (
            "The trap was out for all or part of {}. These estimates allow for the fish that passed then "
            "only if marks were as common among them as at other times. If not, they are too low or too high."
        )
        warn("outage", (~fished | (season.effort < 1)) & ~early, outage, FIT)
        effort = (
            "The pooled estimates allow for the effort and gear that fish and marks met, "
            "and take that as known. Darroch's estimate and the tests use the counts as they are."
        )
    else:
        outage = "No catch was observed in {}. These estimates leave out the fish that passed then."
        warn("outage", ~fished, outage, FIT)
        effort = (
            "Catches are expanded to full effort and the usual gear. The intervals take that expansion "
            "as known, and the tests use the counts as they are."
        )
    uneven = (season.effort != 1) | (season.gear != 1)
    if uneven[fished if travels else fished | trials].any():
        result.notes.append(effort)
