"""Simulation-based calibration: truths drawn from the priors must rank uniformly among the posterior's draws.

python -m benchmarks.closed.calibration [REPEATS [WORD]]

The prior of N is 1/N from 10 to a million. Studies are kept if they catch from 40 to 400 animals, which
depends on the data alone. Half the animals are female, and their lengths are uniform.
"""

import sys
import time

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

import recapture

QUICK = {"chains": 4, "draws": 250, "burn_in": 150, "threads": 1}


def exponential(generator, bound):
    return generator.exponential(bound / np.log(20))


def captured(generator, chances):
    """N, and the captures and traits of those seen. `chances(animals)` is (first or later, animal, visit)."""

    def animals(size):
        sex, length = generator.choice([-0.5, 0.5], size), generator.uniform(-1.7, 1.7, size)
        return pd.DataFrame({"own": generator.standard_normal(size), "sex": sex, "length": length})

    share = 1 - (1 - chances(animals(4000))[0]).prod(axis=1).mean()
    for size in np.exp(generator.uniform(np.log(10), np.log(1e6), 200)).astype(int):
        if 15 < size * share < 900:
            everyone = animals(size)
            first, later = chances(everyone)
            seen = np.zeros((size, first.shape[1]), bool)
            for visit in range(seen.shape[1]):
                chance = np.where(seen.any(axis=1), later[:, visit], first[:, visit])
                seen[:, visit] = generator.random(size) < chance
            if 40 <= (found := seen.any(axis=1)).sum() <= 400:
                return size, seen[found], everyone[found]
    return None


def marked(terms, visits=4, layout="histories"):
    def simulate(generator):
        words = terms.split("+")
        level = generator.logistic(size=visits if "time" in words else 1) + np.zeros(visits)
        spread = generator.uniform(0, 5) if "individual" in words else 0
        if terms == "default":
            level += exponential(generator, 2) * generator.standard_normal(visits)
            spread = exponential(generator, 1) if visits > 2 else abs(generator.normal(0, 0.255))
        again = generator.logistic() + np.zeros(visits) if "behaviour" in words else level
        response = generator.normal(-0.2, 0.4) ** 3 if terms == "default" and visits > 2 else 0
        level = level - response
        sex, length = (generator.normal(0, 1.5) * (name in words) for name in ("sex", "length"))

        def chances(animals):
            own = (spread * animals["own"] + sex * animals["sex"] + length * animals["length"]).to_numpy()
            return expit(level + own[:, None]), expit(again + own[:, None])

        if (study := captured(generator, chances)) is None or study[1].any(axis=0).sum() < visits:
            return None
        size, seen, animals = study
        table = pd.DataFrame(seen.astype(int)).add_prefix("visit")
        if "length" in words:
            table["sex"], table["length"] = (
                np.where(animals["sex"] > 0, "M", "F"),
                300 + 50 * animals["length"].values,
            )
        if layout == "counts":
            table = pd.DataFrame(
                {"caught": seen.sum(axis=0), "recaptured": (seen & (seen.cumsum(axis=1) > 1)).sum(axis=0)}
            )
        if layout == "double tags":
            kept = generator.binomial(2, generator.uniform(), len(seen))
            codes = np.where(seen[:, 0], "1100", "0010").astype(object)
            both = seen.all(axis=1)
            codes[both] = np.array(["1100", "111X", "1111"])[kept[both]]
            table = pd.DataFrame({"ch": [*codes, *["0010"] * int((both & (kept == 0)).sum())]})
        others = {"individual_sd": spread, "response": response}
        options = {"capture": terms, "double_tags": layout == "double tags"}
        return (
            recapture.closed,
            table,
            options,
            {"population": size} | {name: value for name, value in others.items() if value},
        )

    return simulate


def removed(terms, reaches=1, effort=(1, 1, 1)):
    def simulate(generator):
        is_default, level, rows, sizes = terms == "default", generator.logistic(), [], []
        spread, noise, between = (exponential(generator, bound) * is_default for bound in (1, 0.3, 1.5))
        decline = generator.normal(0.2, 0.6) * is_default
        for _ in range(reaches):
            logits = level + generator.normal(0, between * (reaches > 1)) + generator.normal(0, noise, 3)
            logits -= decline * expit(logits[0]) * np.arange(3)

            def chances(animals, logits=logits):
                missed = expit(-logits - spread * animals["own"].to_numpy()[:, None])
                return 1 - missed ** (np.array(effort) / np.mean(effort)), np.zeros(missed.shape)

            if (study := captured(generator, chances)) is None:
                return None
            sizes.append(study[0])
            rows.append(study[1].sum(axis=0))
        truths = {"population": sum(sizes)} | (
            {"individual_sd": spread, "decline": decline} if is_default else {}
        )
        table = pd.DataFrame(rows, columns=["pass1", "pass2", "pass3"])
        return recapture.removal, table, {"capture": terms, "effort": effort}, truths

    return simulate


MODELS = {
    **{
        f"closed, {terms}": marked(terms)
        for terms in ("constant", "time", "behaviour", "individual", "default")
    },
    "closed, default, two visits": marked("default", 2),
    "closed, time+sex+length": marked("time+sex+length"),
    "closed, time, counts alone": marked("time", layout="counts"),
    "closed, time, double tags": marked("time", 2, "double tags"),
    "removal, constant, uneven effort": removed("constant", effort=(2, 1, 1.5)),
    "removal, default": removed("default"),
    "removal, default, four reaches": removed("default", 4),
}


def ranks(simulate, repeats, seed):
    """Each truth's rank among the draws, from 0 to 1, with ties broken at random."""
    generator, rows = np.random.default_rng([18, seed]), []
    while len(rows) < repeats:
        if (study := simulate(generator)) is not None:
            analysis, table, options, truths = study
            try:
                draws = analysis(table, seed=len(rows), **options, **QUICK).draws
            except recapture.InputError as error:
                if error.notice.kind != "other_kind":  # Every animal was caught on the first visit.
                    raise
                continue
            rows.append(
                {
                    name: (draws[name] < truth).mean() + generator.random() * (draws[name] == truth).mean()
                    for name, truth in truths.items()
                }
            )
    return pd.DataFrame(rows)


def main(repeats="200", word=""):
    print("| Model | 95% interval holds N | Uniform ranks, p |\n|---|---|---|")
    for seed, (name, simulate) in enumerate(MODELS.items()):
        if word in name:
            found = ranks(simulate, int(repeats), seed)
            tests = ", ".join(f"{key} {stats.kstest(found[key], 'uniform').pvalue:.3f}" for key in found)
            print(
                f"| {name} | {found['population'].between(0.025, 0.975).mean():.1%} | {tests} |", flush=True
            )
    print(f"{repeats} of each; {time.process_time():.0f} CPU seconds.")


if __name__ == "__main__":
    main(*sys.argv[1:])
