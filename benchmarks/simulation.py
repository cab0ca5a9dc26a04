"""Estimate the totals of simulated seasons, whose truth is known.

    python -m benchmarks.simulation --jobs 4
    python -m benchmarks.simulation --scenarios "failed trials" "four trials" --seasons 100 --methods smooth

Prints the table of docs/accuracy.md, which describes the scenarios.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.rivers import WEEKS, River, simulate_river
from benchmarks.studies import Rows, closing_line, markdown, quick_fit, run_cases, seed_of, study_parser
from recapture import Scenario, Season, read_seasons, simulate
from recapture.classical.seasons import season_estimates
from recapture.options.reading import ReadOptions

USUAL = Scenario(trial_strata=tuple(range(1, 30, 2)))
CALM = River(floods=0, flow_on_run=0, flow_on_capture=0, moves=0, nightly=0.1, flow_recorded=False)
DAILY = River(daily=True, marks=700, flooded_trial=True, flow_on_capture=-0.8, flow_recorded=False)
EVERY_WEEK = tuple(range(WEEKS))
SCENARIOS = {
    "smooth run": replace(USUAL, pulses=0.1, capture_drift=0, capture_noise=0.1, trial_strata=None),
    "sharp pulses": replace(USUAL, pulses=1.5),
    "drifting capture": replace(USUAL, capture_drift=0.7, trial_strata=tuple(range(1, 14, 2))),
    "flow": replace(USUAL, flow_on_run=0.8, flow_on_capture=-0.5),
    "outage at the peak": replace(USUAL, effort=((12, 0), (13, 0), (14, 0))),
    "few trials": replace(USUAL, trial_strata=(7, 13, 19), marks=200),
    "daily strata": replace(USUAL, strata=90, stratum_days=1, trial_strata=tuple(range(3, 90, 7))),
    "calm river": CALM,
    "ordinary river": River(),
    "four trials": replace(CALM, marks=100, trial_weeks=(5, 11, 17, 23)),
    "failed trials": River(failed_trials=2),
    "one high trial of three": River(high_trials=1, capture=0.02, marks=600, trial_weeks=(7, 12, 18)),
    "flood at a trial": River(flooded_trial=True, flow_on_capture=-0.8),
    "flood at a trial, no flow": River(flooded_trial=True, flow_on_capture=-0.8, flow_recorded=False),
    "daily trials": replace(DAILY, flooded_trial=False),
    "daily trials, a week's flood": DAILY,
    "daily trials of 10 fish": replace(CALM, daily=True, marks=70),
    "part weeks, exposed": River(outages="some", exposed=True, trial_weeks=EVERY_WEEK),
    "part weeks, not exposed": River(outages="some", trial_weeks=EVERY_WEEK),
    "weekdays, exposed": River(outages="weekdays", exposed=True),
    "weekdays, not exposed": River(outages="weekdays"),
    "run before the trap": River(peak_week=4, first_week=7),
    "groups": River(groups=True),
}
METHODS = {"smooth": "`smooth`", "btspas": "`btspas`", "chapman": "pooled Chapman"}


def simulated(name: str, seed: int) -> tuple[Season, dict[str, int]]:
    """A season, and its true totals."""
    scenario = SCENARIOS[name]
    if isinstance(scenario, Scenario):
        truth = simulate(scenario, seed_of(name, seed))
        return truth.season, {"unmarked": int(truth.unmarked.sum())}
    table, totals = simulate_river(scenario, np.random.default_rng(seed_of(name, seed)))
    groups = tuple(name for name in totals if name != "unmarked")
    return read_seasons(table, ReadOptions(groups=groups))[0], totals


def run_season(name: str, seed: int, method: str = "smooth", **options: object) -> Rows:
    """For each total: the lower limit, estimate and upper limit, over the truth."""
    season, truth = simulated(name, seed)
    converged = True
    if method == "chapman":
        found = season_estimates(season).unmarked[method]
        answers = {"unmarked": np.array([found.lower, found.estimate, found.upper], float)}
    else:
        fit = quick_fit((season,), seed, model=method, **options)
        converged = fit.converged
        draws = {"unmarked": fit.total()} | {group: fit.total(group) for group in fit.groups}
        answers = {total: np.quantile(values, [0.025, 0.5, 0.975]) for total, values in draws.items()}
    return [
        {"scenario": name if total == "unmarked" else f"{name}: {total}", "method": method}
        | dict(zip(("lower", "estimate", "upper"), answer / truth[total], strict=True))
        | {"converged": converged}
        for total, answer in answers.items()
    ]


def table(results: pd.DataFrame) -> str:
    def figures(rows: pd.DataFrame) -> pd.Series:
        error = rows["estimate"] - 1
        return pd.Series(
            {
                "seasons": str(len(rows)),
                "bias": f"{error.mean():+.1%} ± {100 * error.sem():.1f}",
                "error": f"{np.sqrt((error**2).mean()):.1%}",
                "cover": f"{((rows['lower'] <= 1) & (rows['upper'] >= 1)).mean():.1%}",
                "width": f"{(rows['upper'] - rows['lower']).median():.0%}",
            }
        )

    named = results.assign(method=results["method"].map(METHODS))
    return markdown(named.groupby(["scenario", "method"], sort=False).apply(figures).reset_index())


def main() -> None:
    parser = study_parser(__doc__)
    parser.add_argument("--seasons", type=int, default=400, help="for each scenario")
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--covariate", help="for `smooth`, as in `recapture fit`")
    parser.add_argument("--prior", action="append", help="for `smooth`, as in `recapture fit`")
    given = parser.parse_args()
    options = {"smooth": {"covariate": given.covariate, "prior": given.prior}}
    work = {
        f"{name} {method} {seed}": partial(run_season, name, seed, method, **options.get(method, {}))
        for name in given.scenarios
        for method in given.methods
        for seed in range(given.seed, given.seed + given.seasons)
        if method == "smooth" or name != "groups"
    }
    results = run_cases(work, given.results, given.jobs)
    print(table(results), closing_line(results), sep="\n\n")


if __name__ == "__main__":
    main()
