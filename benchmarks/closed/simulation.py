"""How often the intervals hold the true size of simulated lakes and streams.

python -m benchmarks.closed.simulation [REPEATS [WORD]]
"""

import sys
import time

import numpy as np
import pandas as pd

import recapture
from benchmarks.closed.waters import catches, lake, stream
from recapture.classical.removal import carle_strub

QUICK = {"chains": 4, "draws": 400, "burn_in": 150, "threads": 1}


def a_lake(
    visits, columns=("tag", "visit", "length", "sex", "died"), measured=None, share=(0.25, 0.6), **how
):
    def simulate(generator):
        size = int(generator.uniform(800, 4000))
        fish = lake(generator, size, visits, generator.uniform(*share) / visits, **how)
        if measured:
            fish["length"] = fish["length"].where(generator.random(len(fish)) < measured)
        counts = fish.groupby("visit").agg(caught=("tag", "size"), recaptured=("recap", "sum"))
        classical = recapture.classical_estimates(counts.reset_index(drop=True)).population[
            "schnabel_chapman"
        ]
        return size, recapture.closed, fish[list(columns)], {}, classical

    return simulate


def a_pond(**how):
    """Fished so hard that most of its fish are caught."""
    return a_lake(6, ("tag", "visit"), share=(1.2, 2), **how)


def a_stream(passes=3, falls=(1, 1), reaches=1, first=(0.4, 0.7), **how):
    def simulate(generator):
        sizes = np.exp(generator.uniform(np.log(50), np.log(600 if reaches == 1 else 200), reaches)).astype(
            int
        )
        usual, fall = generator.uniform(*first), generator.uniform(*falls)
        firsts = usual + generator.uniform(-0.1, 0.1, reaches) * (reaches > 1)
        fish = [
            stream(generator, size, passes, first, fall, **how)
            for size, first in zip(sizes, firsts, strict=True)
        ]
        table = pd.DataFrame([catches(own, passes) for own in fish]).rename(columns=lambda k: f"pass{k + 1}")
        classical = carle_strub(table.sum().tolist())
        if how.get("selective"):
            return sizes.sum(), recapture.removal, fish[0], {"passes": passes}, classical
        return sizes.sum(), recapture.removal, table, {}, classical

    return simulate


SCENARIOS = {
    "lake, 2 visits, no selectivity": a_lake(2),
    "lake, 2 visits, rising selectivity": a_lake(2, selectivity="rising"),
    "lake, 2 visits, domed selectivity": a_lake(2, selectivity="domed"),
    "lake, 2 visits, rising, a third measured": a_lake(2, measured=0.33, selectivity="rising"),
    "lake, 2 visits, none, a tenth measured": a_lake(2, measured=0.1),
    "lake, 2 visits, none, about 10 recaptures": a_lake(2, share=(0.13, 0.16)),
    "lake, 4 visits, domed, fish differ, 5% die": a_lake(4, selectivity="domed", spread=0.5, dying=0.05),
    "lake, 4 visits, small fish all but uncatchable": a_lake(4, selectivity="steep"),
    "lake, 4 visits, rising, no lengths": a_lake(4, ("tag", "visit"), selectivity="rising"),
    "lake, 4 visits, rising, batch marks": a_lake(4, ("recap", "visit", "length"), selectivity="rising"),
    "lake, 4 visits, fish shy after capture": a_lake(4, ("tag", "visit"), shy=0.5),
    "stream, constant catchability": a_stream(),
    "stream, falling 5-30% a pass": a_stream(falls=(0.7, 0.95)),
    "stream, 2 passes, falling 5-30%": a_stream(2, falls=(0.7, 0.95)),
    "stream, first pass 20-40%, falling 0-20%": a_stream(falls=(0.8, 1), first=(0.2, 0.4)),
    "stream, fish differ": a_stream(spread=0.8),
    "stream, size selective, falling 0-20%": a_stream(falls=(0.8, 1), selective=True),
    "stream, 10 reaches, constant": a_stream(reaches=10),
    "stream, 10 reaches, falling 5-30%": a_stream(falls=(0.7, 0.95), reaches=10),
    "lake, 4 visits, fish alike": a_lake(4, ("tag", "visit")),
    "lake, 4 visits, fish bold after capture": a_lake(4, ("tag", "visit"), shy=-0.5),
    "lake, 4 visits, very shy": a_lake(4, ("tag", "visit"), shy=1),
    "lake, 2 visits, shy": a_lake(2, ("tag", "visit"), shy=0.5),
    "pond, 6 visits, fish alike": a_pond(),
    "pond, 6 visits, shy": a_pond(shy=0.5),
    "pond, 6 visits, very shy": a_pond(shy=1),
    "pond, 6 visits, bold": a_pond(shy=-0.5),
}


def scored(simulate, seed):
    size, analysis, data, options, classical = simulate(np.random.default_rng([17, seed]))
    found = analysis(data, seed=seed, **options, **QUICK).population
    row = {
        "covers": found.lower <= size <= found.upper,
        "ratio": found.median / size,
        "width": found.upper / found.lower,
    }
    lower, upper = next(iter(classical.intervals.values()))
    return row | {"classical covers": lower <= size <= upper, "classical ratio": classical.estimate / size}


def main(repeats="100", word=""):
    print("| Water | Default covers | Median / truth | Upper / lower | Classical covers | Estimate / truth |")
    print("|---|---|---|---|---|---|")
    for number, (name, simulate) in enumerate(SCENARIOS.items()):
        if word in name:
            rows = pd.DataFrame([scored(simulate, 10_000 * number + seed) for seed in range(int(repeats))])
            cells = [
                f"{rows[key].mean():.0%}" if "covers" in key else f"{rows[key].median():.2f}" for key in rows
            ]
            print(f"| {name.capitalize()} | {' | '.join(cells)} |", flush=True)
    print(f"{repeats} of each; {time.process_time():.0f} CPU seconds.")


if __name__ == "__main__":
    main(*sys.argv[1:])
