"""How often the 95% intervals hold the truth, in surveys that break the models' assumptions.

python -m benchmarks.open.coverage [--surveys N] [NAME ...]
"""

import argparse
from dataclasses import replace

import pandas as pd

import recapture
from benchmarks.open.rivers import Smolts, Spawning
from benchmarks.studies import markdown
from recapture.errors import NothingToEstimate

ALL_THREE = Spawning(trend=-1, crowding=0.6, weekly_sd=0.25, selectivity=0.7, subsampled=True)
DECAYING = Spawning(persistence=0.7, decay=0.5, tagged=0.5, only_fresh=True)
CARCASSES = {
    "steady": Spawning(),
    "drifting capture": Spawning(trend=-1.5, crowding=0.8, weekly_sd=0.3),
    "size selectivity": Spawning(selectivity=0.8),
    "subsampling": Spawning(subsampled=True),
    "all three": ALL_THREE,
    "all three, thin": replace(ALL_THREE, fish=500, visits=8, tagged=0.6),
    "all three, flood and two peaks": replace(ALL_THREE, flood=1.5, second_peak=0.35),
    "decay, with only the fresh tagged": DECAYING,
    "decay, and every recapture chopped": replace(DECAYING, chopped=1),
    "decay, with any age tagged": replace(DECAYING, tagged=0.3, only_fresh=False),
    "the old are harder to find": replace(DECAYING, decay=0, fading=0.3, capture=0.5, chopped=1),
    "decay, and the old are harder to find": replace(DECAYING, fading=0.3, capture=0.5),
}
SMOLTS = {
    "river": Smolts(),
    "river, selective and barged": Smolts(selectivity=0.6, barged=0.5),
    "river, thin": Smolts(fish=200),
    "river, five years": Smolts(fish=3000, years=5, yearly_sd=0.4),
}
CONSTANT = {"survival": "constant", "capture": "constant"}
SHORT = {"chains": 4, "draws": 250, "burn_in": 200, "threads": 1}


def judged(summary, truth):
    return {
        "covers": summary.lower <= truth <= summary.upper,
        "error": summary.median / truth - 1,
        "width": (summary.upper - summary.lower) / truth,
    }


def carcass_rows(spawning, seed):
    survey = spawning.survey(seed)
    for model, options in {"default": {}, "constant": CONSTANT | {"arrivals": "time"}}.items():
        fit = recapture.escapement(survey.histories, seed=seed, **survey.options(), **options, **SHORT)
        yield {"model": model, "of": "escapement", **judged(fit["escapement"], survey.escapement)}
        yield {"model": model, "of": "females", **judged(fit["by_sex[F]"], survey.females)}


def smolt_rows(smolts, seed):
    migration = smolts.migration(seed)
    models = {"default": {"by": "year"} if smolts.years > 1 else {}, "time": dict.fromkeys(CONSTANT, "time")}
    for model, options in models.items():
        fit = recapture.survival(migration.table, seed=seed, **options, **SHORT)
        for site in fit.stops[1:]:
            truth = migration.cumulative[smolts.sites.index(site) - 1]
            yield {"model": model, "of": "cumulative", **judged(fit[f"cumulative[{site}]"], truth)}


def study(name, surveys):
    rows_of, river = (carcass_rows, CARCASSES[name]) if name in CARCASSES else (smolt_rows, SMOLTS[name])
    place = list(CARCASSES).index(name) if name in CARCASSES else 8 + list(SMOLTS).index(name)
    rows, first = [], 1000 * place
    for seed in range(first, first + surveys):
        try:
            rows += rows_of(river, seed)
        except NothingToEstimate:
            print(f"{name}, seed {seed}: nothing was seen again")
    found = (
        pd.DataFrame(rows)
        .groupby(["of", "model"])
        .agg({"covers": "mean", "error": "median", "width": "median"})
    )
    return (100 * found).round(1).reset_index().assign(survey=name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--surveys", type=int, default=100)
    parser.add_argument("names", nargs="*", default=[*CARCASSES, *SMOLTS])
    arguments = parser.parse_args()
    for name in arguments.names:
        print(markdown(study(name, arguments.surveys)), flush=True)


if __name__ == "__main__":
    main()
