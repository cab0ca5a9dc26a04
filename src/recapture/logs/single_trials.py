"""The trials as a table with a row for each, and the flows that they met."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta

import numpy as np
import pandas as pd

from recapture.errors import InputError
from recapture.logs.exposure import Passage
from recapture.logs.hauls import OUTSIDE
from recapture.logs.log import Log
from recapture.logs.places import site_of
from recapture.logs.release_columns import origin_column
from recapture.logs.releases import Trial
from recapture.logs.strata import Key, Strata
from recapture.logs.tally import Tally, rounded
from recapture.logs.trials import Trials

_NO_READING = -999  # and below, in a gauge's log


def trial_table(
    trials: Trials, strata: Strata, watched: Collection[Trial], passage: Passage, shift: int
) -> pd.DataFrame:
    """A row for each batch, or for each day's tags. Each is credited `shift` days after its release."""
    lags = trials.options.lags
    rows: dict[object, dict[str, object]] = {}
    sums: dict[object, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    exposures: dict[Key, tuple[float, float]] = {}
    released: dict[object, list[int]] = defaultdict(list)
    for trial in _without_excess(trials):
        stratum = strata.first_day(trial.day + timedelta(shift))
        day = (trial.site, trial.day)
        key = (trial.site, stratum) if trials.is_guessed else day if trials.by_tag else trial
        rows.setdefault(key, {"site": trial.site, "stratum": stratum, "date": trial.day})
        released[key] += trial.rows
        sums[key]["marked"] += trial.marked
        for found in trial.recaptures:
            lag = (strata.first_day(found.day) - stratum).days // strata.length if lags and found.day else 0
            if found.count:
                sums[key][f"lag{lag}" if lags else "recaptured"] += found.count
        if day not in exposures:
            exposures[day] = passage.exposure(trial) if trial in watched else (np.nan, np.nan)
        effort, gear = exposures[day]
        sums[key]["effort"] += trial.marked * effort
        sums[key]["gear"] += trial.marked * effort * gear
    last = max((int(name[3:]) for own in sums.values() for name in own if name.startswith("lag")), default=0)
    counts = ["marked", *([f"lag{lag}" for lag in range(last + 1)] if lags else ["recaptured"])]
    records = [rows[key] | {name: sums[key][name] for name in [*counts, "effort", "gear"]} for key in rows]
    table = pd.DataFrame(records, columns=["site", "stratum", "date", *counts, "effort", "gear"])
    table["gear"] = rounded(table["gear"] / table["effort"].where(table["effort"] > 0))
    table["effort"] = rounded(table["effort"] / table["marked"].where(table["marked"] > 0))
    if trials.out and (name := origin_column(trials.out)):
        origins = np.asarray(trials.out.codes(name))
        table["origin"] = [_only_one(origins[released[key]]) for key in rows]
    return table[table["marked"] != 0].reset_index(drop=True)


def _only_one(codes: Iterable[str]) -> str | None:
    first, *others = set(codes)
    return first if first and not others else None


def _without_excess(trials: Trials) -> list[Trial]:
    """Where recaptures went to the latest release, those that it cannot hold are from the one before."""
    for site in {trial.site for trial in trials.all} if trials.is_guessed else ():
        own = [trial for trial in trials.all if trial.site == site]
        for later, earlier in zip(own[:0:-1], own[-2::-1], strict=True):
            if later.recaptured > later.marked:
                earlier.marked += later.marked
                earlier.recaptures += later.recaptures
                later.marked, later.recaptures = 0, []
        if own[0].recaptured > own[0].marked:
            place = trials.back.place(own[0].recaptures[-1].row)
            trials.inquiry.raise_questions()
            problem = f"The releases from {own[0].day} on have more recaptures than marks."
            raise InputError(problem, place.source, place.row)
    return trials.all


def daily_flows(log: Log, tally: Tally, sites: Collection[str]) -> dict[Key, float]:
    """The mean flow on each day in the table. A gauge with no column of sites serves them all."""
    flows = log.numbers(log.require("flow"))
    log.set_aside(~(flows > _NO_READING), "has no flow")
    readings = pd.DataFrame({"site": site_of(log), "day": log.days(), "flow": flows})[log.used]
    means = readings.groupby(["site", "day"], observed=True)["flow"].mean()
    daily = {
        (site, day.date()): float(flow)
        for (own, day), flow in zip(means.index, means, strict=True)
        for site in (
            [own] if own in sites else sites if means.index.get_level_values(0).nunique() == 1 else []
        )
        if tally.strata.of((site, day.date())) in tally.position
    }
    log.set_aside(~np.isin(log.days(), np.array([day for _, day in daily], dtype="datetime64[D]")), OUTSIDE)
    if not daily:
        log.inquiry.raise_questions()
        raise InputError("The gauge has no flow within the season. Check its dates.", log.sheets[0].source)
    return daily


def flows_met(trials: pd.DataFrame, daily: Mapping[Key, float], passage: Passage) -> list[float]:
    """The flow while each trial's marks passed."""
    means = []
    for site, day in zip(trials["site"], trials["date"], strict=True):
        nights = {(site, day + timedelta(delay)): share for delay, share in passage.shares.items()}
        known = {night: share for night, share in nights.items() if night in daily}
        total = sum(known.values())
        means.append(sum(daily[night] * share for night, share in known.items()) / total if total else np.nan)
    return rounded(means)
