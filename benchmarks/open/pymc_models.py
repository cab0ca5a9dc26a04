"""The default models in PyMC, sampled by nutpie. Run as a script, under an interpreter that has both.

Effects that the data pin are centred, and the rest are not.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt

RATE = -np.log(0.05)


def recaptures(data, phi, p, older=lambda reached: reached):
    """`phi` and `p` are (..., interval). Burnham's binomials. `older` moves each age to the next."""
    reached, density = 0, 0
    for t in reversed(range(data["released"].shape[-1] - 1)):
        from_here = p[..., t]
        if not isinstance(reached, int):
            from_here += (1 - p[..., t]) * older(reached)
            density += binomial(
                data["recaptured"][..., t + 1], data["passed"][..., t + 1], p[..., t] / from_here
            )
        reached = phi[..., t] * from_here
        density += binomial(data["again"][..., t], data["released"][..., t], reached)
    pm.Potential("recaptures", density)


def binomial(hits, trials, chance):
    return pt.sum(hits * pt.log(chance) + (trials - hits) * pt.log1p(-chance))


def lemhi(data):
    count = len(data["released"]) - 2
    means = pm.math.logit(pm.Uniform("means", 0, 1, shape=2))
    survival_sd, capture_sd = pm.Exponential("survival_sd", RATE / 3), pm.Exponential("capture_sd", RATE / 3)
    phi = pm.Deterministic("survival", pm.math.sigmoid(means[0] + survival_sd * pm.Normal("z", shape=count)))
    p = pm.Deterministic(
        "detection", pm.math.sigmoid(pm.Normal("logit_p", means[1], capture_sd, shape=count))
    )
    pm.Deterministic("cumulative", pt.cumprod(phi))
    product = pm.Uniform("product", 0, 1)
    pm.Potential("of_two_uniforms", pt.log(-pt.log(product)))
    recaptures(data, pt.concatenate([phi, [product]]), pt.concatenate([p, [1.0]]))
    return ["survival", "detection", "cumulative", "product", "survival_sd", "capture_sd"]


def rate(name, data, count, bound, ageing, ages):
    """As (class, age, time)."""
    fading = np.linalg.cholesky(0.6 ** abs(np.subtract.outer(np.arange(count), np.arange(count))))
    drift = pm.Exponential(f"{name}_drift", RATE / bound) * pt.dot(
        fading, pm.Normal(f"{name}_z", shape=count)
    )
    drift += pm.Normal(f"{name}_trend") * np.linspace(-0.5, 0.5, count)
    level = pm.math.logit(pm.Uniform(f"{name}_mean", 0, 1, shape=2))[data["male"]]
    level += pm.Normal(f"{name}_length") * data["size"]
    fall = pm.Normal(f"{name}_ageing", ageing, 0.2) * np.array(ages)[:, None]
    return pm.math.sigmoid(level[:, None, None] - fall + drift)


def american(data):
    classes, visits = data["first"].shape
    phi = rate("survival", data, visits - 1, 1, 0.25, [-2 / 3, 0, 1, 2])
    p = rate("capture", data, visits, 1.5, 0.05, [0, 1, 2, 3])
    recaptures(data, phi[:, 1:], p[:, 1:, 1:], lambda reached: reached[:, [1, 2, 2]])

    coefficients, bend = pm.Flat("coefficients", shape=11), pm.Exponential("arrival_curve", RATE / 3)
    pm.Potential("start", pm.logp(pm.Normal.dist(3, 5), coefficients[:2]).sum())
    pm.Potential("bends", pm.logp(pm.Normal.dist(0, bend), pt.diff(coefficients, 2)).sum())
    curve = pt.dot(data["basis"], coefficients) + pm.Normal("waiting", 0, 1.5) * (np.arange(visits) == 0)
    noise_sd = pm.Deterministic("arrival_noise", 0.05 + pm.Exponential("above_floor", RATE))
    log_run = curve + noise_sd * pm.Normal("noise", shape=visits)
    usual = int(data["commonest"])
    share = pm.Normal("share", -0.5, 2, shape=classes) * (np.arange(classes) != usual)
    slope = (
        pm.Normal("sex_timing", 0, 0.5, shape=2)[data["male"]]
        + pm.Normal("length_timing", 0, 0.5) * data["size"]
    )
    gross = pt.exp(log_run + share[:, None] + (slope - slope[usual])[:, None] * data["time"])
    net = gross[:, 1:] * (phi[:, 0] - 1) / pt.log(phi[:, 0])
    moves, lying = np.eye(3)[[0, 1, 2, 2]], [gross[:, :1] * np.eye(4)[0]]
    for t in range(visits - 1):
        older = pt.dot(lying[-1] * (1 - p[..., t]), moves) * phi[:, 1:, t]
        lying.append(pt.concatenate([net[:, t, None], older], axis=1))
    found = (pt.stack(lying, axis=2) * p).sum(axis=1)
    counts = pt.sum(data["first"] * pt.log(found)) + pt.sum(data["chops"] * pt.log(found.sum(axis=0)))
    pm.Potential("first_finds", counts - found.sum())
    pm.Deterministic("escapement", gross.sum() - found.sum() + data["first"].sum() + data["chops"].sum())
    pm.Deterministic("persistence", pt.dot(data["weight"], phi[:, 1]))
    pm.Deterministic("capture", pt.dot(data["weight"], p[:, 0]))
    effects = ["survival_length", "capture_length", "survival_drift", "capture_drift", "arrival_noise"]
    return ["escapement", "persistence", "capture", *effects, "survival_ageing", "capture_ageing"]


def sample(folder, models):
    settings = json.loads((folder / "settings.json").read_text())
    with pm.Model() as model:
        names = models[settings.pop("problem")](dict(np.load(folder / "data.npz")))
    compiled = nutpie.compile_pymc_model(model, var_names=names)

    def timed(**changes):
        start = time.process_time()
        trace = nutpie.sample(
            compiled, cores=1, progress_bar=False, return_raw_trace=True, **settings | changes
        )
        return trace, time.process_time() - start

    # At its usual step about 1% of the Lemhi's draws diverge, which biases them. It agrees with us at
    # target_accept=0.97, but is timed as it comes.
    # nutpie does not time its phases, so the same warm-up is run alone and subtracted.
    for matrix in ("diagonal", "low rank"):
        _, warm_up = timed(draws=1, low_rank_modified_mass_matrix=matrix == "low rank")
        trace, whole = timed(low_rank_modified_mass_matrix=matrix == "low rank")
        chains = trace.get_arrow_trace()[0]
        values = {
            name: np.array([own[name].to_pylist()[settings["tune"] :] for own in chains]) for name in names
        }
        np.savez(folder / f"{matrix}.npz", cpu_seconds=whole - warm_up, **values)


if __name__ == "__main__":
    sample(Path(sys.argv[1]), {"lemhi": lemhi, "american": american})
