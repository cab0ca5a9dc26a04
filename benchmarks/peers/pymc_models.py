"""Our models in PyMC, sampled by nutpie. `nutpie_peer` runs this file under an interpreter that has both."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt


def normal(name, mean, sd, start, centred):
    """Normal(mean, sd), sampled as it is or as a standard normal."""
    if centred:
        return pm.Normal(name, mean, sd, shape=len(start), initval=start)
    return mean + sd * pm.Normal(name, 0, 1, shape=len(start))


def gamma_precision(name, shape, rate, limit=np.inf):
    """The sd whose precision is Gamma(shape, rate), truncated above at `limit`."""
    precision = pm.HalfFlat(name) if limit == np.inf else pm.Uniform(name, 0, limit)
    pm.Potential(f"{name}_prior", (shape - 1) * pt.log(precision) - rate * precision)
    return pm.Deterministic(f"{name}_sd", precision**-0.5)


def observe(data, log_p, log_catch):
    """Recaptures and catches. The run is sampled as log(run * p), which the catch pins."""
    p = pm.Deterministic("p", pt.exp(log_p))
    trials, fished = np.flatnonzero(data["marked"]), np.flatnonzero(~np.isnan(data["catch"]))
    chance = data["mark_exposure"][trials] * p[trials]
    pm.Binomial("recaptured", data["marked"][trials], chance, observed=data["recaptured"][trials])
    pm.Deterministic("log_run", log_catch - log_p)
    mean = data["exposure"][fished] * pt.exp(log_catch[fished])
    pm.Poisson("catch", mean, observed=data["catch"][fished])


def split_normal(name, mean, sd, start, centred):
    """Normal(mean, sd), centred where the array `centred` is true."""
    mean = pt.broadcast_to(mean, start.shape)
    halves = [
        normal(f"{name}_{choice}", mean[where], sd, start[where], choice)
        for choice in (True, False)
        if len(where := np.flatnonzero(centred == choice))
    ]
    return (
        halves[0] if len(halves) == 1 else pt.concatenate(halves)[np.argsort(~centred, stable=True).argsort()]
    )


def btspas(data, centred):
    mean, sd = data["intercept_prior"]
    expected = intercept = pm.Normal("intercept", mean, sd)
    if count := data["covariates"].shape[1]:
        expected = intercept + data["covariates"] @ pm.Normal("slopes", 0, 10, shape=count)
    capture_sd = gamma_precision("capture", 0.001, 0.001, float(data["capture_precision_limit"]))
    pinned = (data["recaptured"] >= 5) & ("capture" in centred)
    logit_p = split_normal("logit_p", expected, capture_sd, data["logit_p"], pinned)

    lines, bends = data["lines"], data["bends"]
    start = np.linalg.lstsq(lines, data["log_catch"] - mean)[0]
    line = pm.Normal("line", 0, 1000, shape=len(start), initval=start)
    bend = normal(
        "bend", 0, gamma_precision("spline", 1, 0.05), np.zeros(bends.shape[1]), "spline" in centred
    )
    # An exact change of variables: `line` becomes the trend of the whole curve, which bends then leave alone.
    trend = np.linalg.lstsq(lines, bends)[0]
    pm.Potential("line_prior", (pt.sum(line**2) - pt.sum((line - trend @ bend) ** 2)) / (2 * 1000**2))
    curve = lines @ line + (bends - lines @ trend) @ bend
    # Centring suits only the strata whose catch says something.
    pinned, log_p = (data["catch"] >= 1) & ("run" in centred), -pt.softplus(-logit_p)
    run_sd = gamma_precision("run", 1, 0.05)
    observe(data, log_p, split_normal("log_catch", curve + log_p, run_sd, data["log_catch"], pinned))


def smooth(data, centred):
    """Where logit p or the run is centred, its AR(1), whose sd has a floor, is what the rest leave over."""

    def sd(name):
        bound, floor = data[f"{name}_sd"]
        return pm.Deterministic(f"{name}_sd", floor + pm.Exponential(name, np.log(20) / bound))

    def scaled(name, size):
        return sd(name) * pm.Normal(f"{name}_values", shape=size)

    def plus_autoregression(name, mean, start, is_centred):
        if not is_centred:
            return mean + data[name] @ scaled(name, len(start))
        total = pm.Flat(f"{name}_total", shape=len(start), initval=start)
        root, scale = data[name], sd(name)
        left = total - mean
        steps = left[1:] - np.diag(root, -1) / np.diag(root)[:-1] * left[:-1]
        innovations = pt.concatenate([left[:1], steps]) / np.diag(root)
        pm.Potential(f"{name}_prior", pm.logp(pm.Normal.dist(0, scale), innovations).sum())
        return total

    size = len(data["catch"])
    effects = pm.Normal("effects", *data["capture_prior"].T)
    pm.Deterministic("intercept", effects[0])
    if data["covariates"].size:
        pm.Deterministic("slopes", effects[1:])
    noise = scaled("capture_noise", size)
    mean = data["capture_fixed"] @ effects + noise
    log_p = -pt.softplus(-plus_autoregression("capture_drift", mean, data["logit_p"], "capture" in centred))

    mean = data["run_fixed"] @ pm.Normal("hump", *data["run_prior"].T) + scaled("run_noise", size) - noise
    mean += data["run_curve"] @ scaled("run_curve", data["run_curve"].shape[1]) + log_p
    observe(data, log_p, plus_autoregression("run_pulse", mean, data["log_catch"], "run" in centred))


MODELS = {"btspas": btspas, "smooth": smooth}


def main(folder):
    settings = json.loads((folder / "settings.json").read_text())
    with pm.Model() as model:
        MODELS[settings.pop("model")](dict(np.load(folder / "data.npz")), settings.pop("centred"))
    names = [name for name in model.named_vars if name in {"intercept", "slopes"}]
    names += [variable.name for variable in model.deterministics]
    compiled = nutpie.compile_pymc_model(model, var_names=names)

    def timed(**changes):
        start = time.process_time()
        trace = nutpie.sample(
            compiled, cores=1, progress_bar=False, return_raw_trace=True, **settings | changes
        )
        return trace, time.process_time() - start

    # nutpie does not time its phases, so the same warm-up is run alone and subtracted.
    _, warm_up = timed(draws=1)
    trace, whole = timed()
    draws, statistics = trace.get_arrow_trace()

    def read(chains, name):
        return np.array([chain[name].to_pylist()[settings["tune"] :] for chain in chains])

    values = {name: read(draws, name) for name in names} | {"diverging": read(statistics, "diverging")}
    np.savez(folder / "draws.npz", cpu_seconds=whole - warm_up, **values)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
