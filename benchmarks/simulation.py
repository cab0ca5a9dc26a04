"""Estimate the totals of simulated seasons, whose truth is known.

    python -m benchmarks.simulation --jobs 4

Prints the table of docs/accuracy.md, which describes the scenarios.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.studies import markdown, quick_fit
from recapture import Scenario, simulate
from recapture.classical.seasons import season_estimates

USUAL = Scenario(trial_strata=tuple(range(1, 30, 2)))
SCENARIOS = {
    "smooth run": replace(USUAL, pulses=0.1, capture_drift=0, capture_noise=0.1, trial_strata=None),
    "sharp pulses": replace(USUAL, pulses=1.5),
    "drifting capture": replace(USUAL, capture_drift=0.7, trial_strata=tuple(range(1, 14, 2))),
    "flow": replace(USUAL, flow_on_run=0.8, flow_on_capture=-0.5),
    "outage at the peak": replace(USUAL, effort=((12, 0), (13, 0), (14, 0))),
    "few trials": replace(USUAL, trial_strata=(7, 13, 19), marks=200),
    "daily strata": replace(USUAL, strata=90, stratum_days=1, trial_strata=tuple(range(3, 90, 7))),
}
MODELS = ("smooth", "btspas", "hierarchical")
CLASSICAL = {"chapman": "pooled Chapman", "stratified_chapman": "stratified Chapman"}


def run_season(name: str, seed: int, models: tuple[str, ...] = MODELS) -> list[dict[str, object]]:
    """Each method's lower limit, estimate and upper limit, over the true total."""
    truth = simulate(SCENARIOS[name], np.random.SeedSequence([list(SCENARIOS).index(name), seed]))
    fits = {f"`{model}`": quick_fit((truth.season,), seed, model=model) for model in models}
    if SCENARIOS[name].flow_on_capture:
        fits["`smooth`, log(flow)"] = quick_fit((truth.season,), seed, covariate="log(flow)")
    answers = {method: np.quantile(fit.total(), [0.025, 0.5, 0.975]) for method, fit in fits.items()}
    found = season_estimates(truth.season).unmarked
    answers |= {
        method: np.array([found[key].lower, found[key].estimate, found[key].upper], float)
        for key, method in CLASSICAL.items()
        if key in found
    }
    return [
        {"scenario": name, "method": method, "converged": method not in fits or fits[method].converged}
        | dict(zip(("lower", "estimate", "upper"), answer / truth.unmarked.sum(), strict=True))
        for method, answer in answers.items()
    ]


def table(results: pd.DataFrame) -> str:
    def figures(rows: pd.DataFrame) -> pd.Series:
        error = rows["estimate"] - 1
        return pd.Series(
            {
                "bias": f"{error.mean():+.1%}",
                "error": f"{np.sqrt((error**2).mean()):.1%}",
                "cover": f"{((rows['lower'] <= 1) & (rows['upper'] >= 1)).mean():.1%}",
                "width": f"{(rows['upper'] - rows['lower']).median():.0%}",
            }
        )

    return markdown(results.groupby(["scenario", "method"], sort=False).apply(figures).reset_index())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seasons", type=int, default=1000, help="for each scenario")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--jobs", type=int, default=1, help="processes to use")
    parser.add_argument("--seed", type=int, default=1, help="of the first season; the rest count up from it")
    given = parser.parse_args()
    done = Parallel(given.jobs, verbose=1)(
        delayed(run_season)(name, given.seed + number, tuple(given.models))
        for name in SCENARIOS
        for number in range(given.seasons)
    )
    results = pd.DataFrame([row for rows in done for row in rows])
    print(table(results))
    print(f"\n{(~results['converged']).sum()} fits stopped short of the goal.")


if __name__ == "__main__":
    main()
