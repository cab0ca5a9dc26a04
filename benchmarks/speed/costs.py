"""How a default fit's cost grows with days, lags, groups, seasons and sites, as ratios of CPU seconds."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import recapture
from benchmarks.speed import tables
from benchmarks.speed.measure import DATA, DESIGNS, KNIGHTS, MILL, SIX_SITES, TRINITY, Run, command


class Cost(NamedTuple):
    seconds: float
    converged: bool


def _cost(source: object, seeds: int = 3, per_stratum: bool = False, **options: object) -> Cost:
    """The median CPU seconds of a whole fit, and whether every seed converged."""
    seconds, converged = [], []
    for seed in range(1, seeds + 1):
        began = time.process_time()
        fit = recapture.fit(source, seed=seed, **options)
        seconds.append((time.process_time() - began) / (len(fit.trapping) if per_stratum else 1))
        converged.append(fit.converged)
    return Cost(float(np.median(seconds)), all(converged))


def _ratio(this: str, cost: Cost, against: str, base: Cost) -> dict[str, str]:
    failed = "" if cost.converged and base.converged else " (not converged)"
    return {"this": this, "against": against, "times the CPU": f"{cost.seconds / base.seconds:.1f}{failed}"}


def _in_groups(count: int) -> Cost:
    table, groups = tables.in_groups(count)
    return _cost(table, groups=groups, **DESIGNS[TRINITY])


def costs():
    daily = _cost(tables.knights_landing_by_day(), per_stratum=True)
    weekly = _cost(DATA / KNIGHTS, per_stratum=True)
    few_lags, many_lags = (_cost(tables.with_lags(columns), seeds=1) for columns in (4, 40))
    firm, vague = (_cost(DATA / "fallback-adults.csv", 5, available=study) for study in ("40/66", "2/3"))
    yield [
        _ratio("A stratum of 5 daily seasons at Knights Landing", daily, "one of its 30 weekly", weekly),
        _ratio("40 lag columns", many_lags, "4", few_lags),
        _ratio("`--available 2/3`", vague, "`40/66`", firm),
        _ratio("12 groups", _in_groups(12), "2", _in_groups(2)),
    ]

    uppers = [recapture.fit(DATA / MILL, seed=seed)["total_unmarked"].upper for seed in range(1, 6)]
    yield [{"Mill Creek's upper limit, range over 5 seeds": f"{np.ptp(uppers) / np.median(uppers):.0%}"}]


def _sized(name: str, run: Run) -> dict[str, object]:
    figures = {"seconds": f"{run.seconds:.1f}", "MB": f"{run.megabytes:.0f}"}
    return {
        "table": name,
        **figures,
        "result": {0: "converged", 2: "refused", 3: "not converged"}[run.status],
    }


def large():
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "seasons.csv")

        def fitted(table: pd.DataFrame, refused: bool = False) -> Run:
            table.to_csv(path, index=False)
            return command("fit", path, "--seed", 1, refused=refused)

        sites = pd.read_csv(DATA / SIX_SITES)
        together = fitted(sites)
        yield [_sized("119 seasons at six sites", together)]
        alone = [fitted(table.drop(columns="site")) for _, table in sites.groupby("site")]
        joint = Cost(together.cpu_seconds, not together.status)
        apart = Cost(sum(run.cpu_seconds for run in alone), not any(run.status for run in alone))
        yield [_ratio("Six sites together", joint, "one by one", apart)]
        yield [_sized("300 seasons", fitted(tables.knights_landing_repeated(10)))]
        yield [_sized("1,800 seasons", fitted(tables.knights_landing_repeated(60), refused=True))]
