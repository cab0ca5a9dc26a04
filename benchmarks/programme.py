"""What a site gains by being fitted with the rest of its programme.

    python -m benchmarks.programme

Prints the tables of docs/accuracy.md, which states the protocol.
"""

from functools import partial

import pandas as pd

from benchmarks.accuracy import scores
from benchmarks.studies import (
    DATA,
    PROGRAMME,
    Rows,
    closing_line,
    markdown,
    quick_fit,
    run_cases,
    seed_of,
    study_parser,
)

ALONE, SHARED = "site alone", "with the other sites"


def after_first_two(table: pd.DataFrame, site: str) -> pd.Series:
    """Every trial but the first two in the site's whole record."""
    trial = (table["site"] == site) & (table["marked"] > 0)
    return trial & (trial.cumsum() > 2)


def later_halves(table: pd.DataFrame, parity: int) -> pd.Series:
    """At every site, the later half of the trials of each odd, or each even, season."""
    trial = table["marked"] > 0
    by_season = trial.groupby([table["site"], table["season"]])
    count = by_season.transform("sum")
    return trial & (by_season.cumsum() > count - count // 2) & (table["season"] % 2 == parity)


def run_fit(task: str, table: pd.DataFrame, hidden: pd.Series, seed: int, **options: object) -> Rows:
    """A row for each season that has hidden trials. The table may hold one site, or all."""
    model = SHARED if table["site"].nunique() > 1 else ALONE
    table = table.assign(hidden=hidden * table["marked"], truth=hidden * table["recaptured"])
    seen = table.assign(
        marked=table["marked"] - table["hidden"], recaptured=table["recaptured"] - table["truth"]
    )
    fit = quick_fit(seen.drop(columns=["hidden", "truth"]), seed, **options)
    rows = []
    for (site, season), strata in table.groupby(["site", "season"]):
        if strata["hidden"].any():
            draws = fit.predict_recaptures(strata["hidden"].to_numpy(), season=f"{site}:{season}")
            about = {"task": task, "site": site, "season": season, "model": model, "converged": fit.converged}
            rows.append(about | scores(draws.sum(axis=-1).ravel(), strata["truth"].sum()))
    return rows


def sharing(table: pd.DataFrame, seed: int) -> dict[str, partial]:
    work = {}

    def add(key: str, task: str, rows: pd.DataFrame, hidden: pd.Series, **options: object) -> None:
        work[key] = partial(run_fit, task, rows, hidden[rows.index], seed_of(key, seed), **options)

    for site, own in table.groupby("site"):
        add(f"new {site} alone", "a new site", own, after_first_two(table, site))
        add(f"new {site} shared", "a new site", table, after_first_two(table, site), site=site)
    for parity in (0, 1):
        hidden = later_halves(table, parity)
        add(f"stop {parity} shared", "trials stop", table, hidden)
        for site, own in table.groupby("site"):
            add(f"stop {parity} {site}", "trials stop", own, hidden)
    return work


def sharing_table(results: pd.DataFrame) -> str:
    def figures(rows: pd.DataFrame) -> pd.Series:
        score = rows.pivot(index=["site", "season"], columns="model", values="score")
        cover = rows.groupby("model")["cover"].mean()
        cells = {model: f"{score[model].mean():.3f} / {cover[model]:.0%}" for model in (ALONE, SHARED)}
        change = score[SHARED] - score[ALONE]
        return pd.Series(
            {"seasons": len(score), **cells, "change": f"{change.mean():+.3f} ± {change.sem():.3f}"}
        )

    both = pd.concat([results.assign(at=results["site"]), results.assign(at="all")])
    rows = both.groupby(["task", "at"], sort=False).apply(figures).reset_index()
    return markdown(rows.rename(columns={"at": "site"}).sort_values("task", kind="stable"))


def main() -> None:
    given = study_parser(__doc__).parse_args()
    results = run_cases(sharing(pd.read_csv(DATA / PROGRAMME), given.seed), given.results, given.jobs)
    print(sharing_table(results), closing_line(results), sep="\n\n")


if __name__ == "__main__":
    main()
