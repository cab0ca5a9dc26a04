"""A river simulated day by day, on assumptions that no fitted model shares.

Fish come in schools, in a skewed run. Floods rise overnight and fall away. The trap's share is a power of the
flow, and changes in steps when the crew moves it. A trial meets the trap as it is on two nights, not as it is
on average over the week. The crew's table is weekly.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Integers, Mask

WEEKS = 30
DAYS = np.arange(7 * WEEKS)
RECESSION_DAYS = 4
# The shares of a release that pass on its first and second nights.
NIGHTS = (0.7, 0.3)
# The weeks in which most fish pass, from which failed and flooded trials are picked.
MID_RUN = range(7, 18)


@dataclass(frozen=True, kw_only=True)
class River:
    """A river and its crew. Weeks count from 0.

    Attributes
    ----------
    peak_week
        When the run peaks.
    schooling
        The coefficient of variation of a day's passage.
    floods
        How many come in a season, on average.
    flow_on_run, flow_on_capture
        Passage and capture go as these powers of the flow.
    moves, nightly
        The most that moving the trap, and that one night's luck, changes capture, as a share of it.
    failed_trials
        So many trials in mid-run lose 85% to 100% of their marks.
    high_trials
        So many others recapture 4 to 10 times their share.
    flooded_trial
        Eight times the usual flow lasts all through the week of a trial in mid-run.
    outages
        `none`; `some` weeks lose two to five days; or the trap fishes on `weekdays` only.
    exposed
        Marks go out every day of a trial's week, whether or not the trap is fishing.
    first_week
        The trap goes in then. The table starts at week 0 all the same.
    daily
        The table is daily instead, and a seventh of `marks` go out every day. Nothing else befalls them.
    groups
        Fry give way to smolts, and the crew classes at most 150 fish a week.
    """

    total: int = 200_000
    peak_week: float = 12
    schooling: float = 0.7
    floods: float = 3
    flow_on_run: float = 0.5
    flow_on_capture: float = -0.5
    flow_recorded: bool = True
    capture: float = 0.06
    moves: float = 0.25
    nightly: float = 0.3
    marks: int = 300
    trial_weeks: tuple[int, ...] = tuple(range(1, WEEKS, 2))
    failed_trials: int = 0
    high_trials: int = 0
    flooded_trial: bool = False
    outages: str = "none"
    exposed: bool = False
    first_week: int = 0
    daily: bool = False
    groups: bool = False


def simulate_river(river: River, random: np.random.Generator) -> tuple[pd.DataFrame, dict[str, int]]:
    """The crew's table, and the true totals: `unmarked`, and that of each group."""
    in_mid_run = random.permutation([week for week in river.trial_weeks if week in MID_RUN])
    flow = _flow(river, in_mid_run[0] if river.flooded_trial else None, random)
    fish = _passage(river, flow, random)
    capture = _capture(river, flow, random)
    fishing = _fishing(river, random)
    if river.daily:
        return _daily_table(river, flow, fish, capture * fishing, random), {"unmarked": int(fish.sum())}
    effort = _weekly(fishing) / 7

    marked = np.where(np.isin(np.arange(WEEKS), river.trial_weeks) & (effort > 0), river.marks, 0)
    chances = np.array([_chance(river, week, capture, fishing, random) for week in range(WEEKS)])
    failed = in_mid_run[: river.failed_trials].astype(int)
    chances[failed] *= random.uniform(0, 0.15, len(failed))
    high = in_mid_run[river.failed_trials :][: river.high_trials].astype(int)
    chances[high] *= random.uniform(4, 10, len(high))
    table = {
        "stratum": np.arange(WEEKS) + 1,
        "marked": marked,
        "recaptured": random.binomial(marked, chances),
    }

    truth = {"unmarked": int(fish.sum())}
    if river.groups:
        smolts = random.binomial(fish, np.clip((DAYS / 7 - river.peak_week) / 10 + 0.1, 0.01, 0.97))
        truth |= {"fry": int((fish - smolts).sum()), "smolt": int(smolts.sum())}
        caught = [_weekly(random.binomial(group, capture * fishing)) for group in (fish - smolts, smolts)]
        catch = _classed(*caught, random)
    else:
        catch = {"unmarked": _weekly(random.binomial(fish, capture * fishing))}
    table |= {name: np.where(effort > 0, counts, np.nan) for name, counts in catch.items()}
    table["effort"] = effort
    if river.flow_recorded:
        table["flow"] = np.round(800 * _weekly(flow) / 7)
    return pd.DataFrame(table), truth


def _daily_table(
    river: River, flow: Floats, fish: Integers, capture: Floats, random: np.random.Generator
) -> pd.DataFrame:
    marked = np.where(capture > 0, river.marks // 7, 0)
    table = {
        "stratum": pd.date_range("2021-01-04", periods=len(DAYS)).strftime("%Y-%m-%d"),
        "marked": marked,
        "recaptured": random.binomial(marked, capture),
        "unmarked": np.where(capture > 0, random.binomial(fish, capture), np.nan),
    }
    return pd.DataFrame(table | ({"flow": np.round(800 * flow)} if river.flow_recorded else {}))


def _weekly(daily: np.ndarray) -> np.ndarray:
    return daily.reshape(WEEKS, 7).sum(axis=1)


def _flow(river: River, flooded_week: int | None, random: np.random.Generator) -> Floats:
    """As a multiple of the usual flow."""
    flow = 1 + 0.2 * np.sin(2 * np.pi * (DAYS / len(DAYS) + random.random()))
    for day in random.choice(DAYS, random.poisson(river.floods)):
        flow[day:] += random.exponential(3) * np.exp(-(DAYS[day:] - day) / RECESSION_DAYS)
    if flooded_week is not None:
        flow[7 * flooded_week : 7 * flooded_week + 7] = 8
    return flow


def _passage(river: River, flow: Floats, random: np.random.Generator) -> Integers:
    late = (DAYS / 7 - river.peak_week - random.uniform(-1, 1)) / 3.5
    gumbel = np.exp(-late - np.exp(-late))
    schools = random.gamma(river.schooling**-2, size=len(DAYS))
    shape = gumbel * schools * flow**river.flow_on_run
    return random.multinomial(river.total, shape / shape.sum())


def _capture(river: River, flow: Floats, random: np.random.Generator) -> Floats:
    placings = np.cumsum(random.random(len(DAYS)) < 1 / 40)
    placed = 1 + random.uniform(-river.moves, river.moves, placings[-1] + 1)[placings]
    luck = 1 + random.uniform(-river.nightly, river.nightly, len(DAYS))
    return river.capture * flow**river.flow_on_capture * placed * luck


def _fishing(river: River, random: np.random.Generator) -> Mask:
    fishing = np.ones((WEEKS, 7), bool)
    if river.outages == "weekdays":
        fishing[:, 5:] = False
    if river.outages == "some":
        for week in np.flatnonzero(random.random(WEEKS) < 0.5):
            fishing[week] = np.roll(np.arange(7) >= random.integers(2, 6), random.integers(7))
    fishing[: river.first_week] = False
    return fishing.ravel()


def _chance(river: River, week: int, capture: Floats, fishing: Mask, random: np.random.Generator) -> float:
    """That a fish marked in this week is recaptured."""
    days = DAYS[7 * week : 7 * week + 7]
    if river.exposed or not fishing[days].any():
        return float(np.mean(capture[days] * fishing[days]))
    fished = days[fishing[days]]
    first = random.integers(len(fished) - 1)
    return float(capture[fished[first : first + 2]] @ NIGHTS)


def _classed(fry: Integers, smolts: Integers, random: np.random.Generator) -> dict[str, Integers]:
    handled = np.minimum(fry + smolts, 150)
    classed_fry = random.hypergeometric(fry, smolts, handled)
    return {"fry": classed_fry, "smolt": handled - classed_fry, "unassigned": fry + smolts - handled}
