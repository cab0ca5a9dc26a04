"""The default models in JAGS, written from the formulas in the manual. An sd's rate is -log(0.05) / bound."""

import numpy as np

from benchmarks.peers.jags import Part

SURVIVAL = """
mean_phi ~ dunif(0, 1)
mean_p ~ dunif(0, 1)
survival_sd ~ dexp(-log(0.05) / 3)
capture_sd ~ dexp(-log(0.05) / 3)
product ~ dunif(0, 1)
one ~ dbern(-log(product) / 50)
reached[T - 1] <- product
for (t in 1:(T - 2)) {
  logit_phi[t] ~ dnorm(logit(mean_phi), pow(survival_sd, -2))
  logit_p[t] ~ dnorm(logit(mean_p), pow(capture_sd, -2))
  survival[t] <- ilogit(logit_phi[t])
  detection[t] <- ilogit(logit_p[t])
  cumulative[t] <- prod(survival[1:t])
  from_here[t] <- detection[t] + (1 - detection[t]) * reached[t + 1]
  reached[t] <- survival[t] * from_here[t]
  recaptured[t + 1] ~ dbin(detection[t] / from_here[t], passed[t + 1])
}
for (t in 1:(T - 1)) { again[t] ~ dbin(reached[t], released[t]) }
"""

ESCAPEMENT = """
for (s in 1:2) {
  mean_phi[s] ~ dunif(0, 1)
  mean_p[s] ~ dunif(0, 1)
  sex_timing[s] ~ dnorm(0, 4)
  coefficient[s] ~ dnorm(3, 1 / 25)
}
survival_length ~ dnorm(0, 1)
capture_length ~ dnorm(0, 1)
survival_trend ~ dnorm(0, 1)
capture_trend ~ dnorm(0, 1)
survival_ageing ~ dnorm(0.25, 25)
capture_ageing ~ dnorm(0.05, 25)
length_timing ~ dnorm(0, 4)
waiting ~ dnorm(0, 1 / 2.25)
survival_drift ~ dexp(-log(0.05))
capture_drift ~ dexp(-log(0.05) / 1.5)
arrival_curve ~ dexp(-log(0.05) / 3)
arrival_noise ~ dexp(-log(0.05)) T(0.05,)
for (k in 3:K) { coefficient[k] ~ dnorm(2 * coefficient[k - 1] - coefficient[k - 2], pow(arrival_curve, -2)) }
e_phi[1] ~ dnorm(0, pow(survival_drift, -2))
for (t in 2:(T - 1)) { e_phi[t] ~ dnorm(0.6 * e_phi[t - 1], pow(0.8 * survival_drift, -2)) }
e_p[1] ~ dnorm(0, pow(capture_drift, -2))
for (t in 2:T) { e_p[t] ~ dnorm(0.6 * e_p[t - 1], pow(0.8 * capture_drift, -2)) }
for (t in 1:T) {
  curve[t] <- inprod(basis[t, ], coefficient) + waiting * equals(t, 1)
  # Sampling arrivals times capture, which the counts pin, mixes far better than sampling arrivals.
  log_found[t] ~ dnorm(curve[t] + log(p[commonest, t]), pow(arrival_noise, -2))
  log_run[t] <- log_found[t] - log(p[commonest, t])
  chops[t] ~ dpois(0.75 * sum(found[, t]))
  capture[t] <- inprod(weight, p[, t])
}
for (t in 1:(T - 1)) { persistence[t] <- inprod(weight, phi[, 1, t]) }
for (c in 1:C) {
  share[c] ~ dnorm(-0.5, 1 / 4)
  slope[c] <- sex_timing[male[c] + 1] - sex_timing[male[commonest] + 1] +
    length_timing * (size[c] - size[commonest])
  for (t in 1:T) {
    logit_p[c, t] <- logit(mean_p[male[c] + 1]) + capture_length * size[c] + e_p[t] +
      capture_trend * ((t - 1) / (T - 1) - 0.5)
    p[c, t] <- ilogit(logit_p[c, t])
    for (k in 1:3) { old_p[c, k, t] <- ilogit(logit_p[c, t] - capture_ageing * k) }
    gross[c, t] <- exp(log_run[t] + share[c] * (1 - equals(c, commonest)) + slope[c] * time[t])
    found[c, t] <- fresh[c, t] * p[c, t] + inprod(old[c, , t], old_p[c, , t])
    first[c, t] ~ dpois(0.25 * found[c, t])
  }
  fresh[c, 1] <- gross[c, 1]
  for (k in 1:3) {
    old[c, k, 1] <- 0
    reached[c, k, T] <- 0
  }
  for (t in 1:(T - 1)) {
    logit_phi[c, t] <- logit(mean_phi[male[c] + 1]) + survival_length * size[c] + e_phi[t] +
      survival_trend * ((t - 1) / (T - 2) - 0.5)
    early[c, t] <- ilogit(logit_phi[c, t] + survival_ageing * 2 / 3)
    fresh[c, t + 1] <- gross[c, t + 1] * (early[c, t] - 1) / log(early[c, t])
    old[c, 1, t + 1] <- fresh[c, t] * (1 - p[c, t]) * phi[c, 1, t]
    old[c, 2, t + 1] <- old[c, 1, t] * (1 - old_p[c, 1, t]) * phi[c, 2, t]
    old[c, 3, t + 1] <- inprod(old[c, 2:3, t], 1 - old_p[c, 2:3, t]) * phi[c, 3, t]
    for (k in 1:3) {
      phi[c, k, t] <- ilogit(logit_phi[c, t] - survival_ageing * (k - 1))
      from_here[c, k, t] <- old_p[c, k, t + 1] + (1 - old_p[c, k, t + 1]) * reached[c, min(k + 1, 3), t + 1]
      reached[c, k, t] <- phi[c, k, t] * from_here[c, k, t]
      again[c, k, t] ~ dbin(reached[c, k, t], released[c, k, t])
    }
  }
  for (t in 2:(T - 1)) {
    for (k in 1:3) { recaptured[c, k, t] ~ dbin(old_p[c, k, t] / from_here[c, k, t - 1], passed[c, k, t]) }
  }
}
unseen ~ dpois(sum(gross) - sum(found))
escapement <- sum(first) + sum(chops) + unseen
"""


def model(problem, data):
    """In the escapement, 0.25 and 0.75 split the first finds into measured and not. Any split would do."""
    visits = data["released"].shape[-1]
    if problem == "lemhi":
        vectors = ("survival[]", "detection[]", "cumulative[]")
        start = {"survival_sd": 1, "capture_sd": 1}
        return Part(SURVIVAL, data | {"T": visits, "one": 1}, start, (*vectors, "product", *start))
    data = dict(data)
    start = {"log_found": data.pop("log_found")}
    start |= dict.fromkeys(("survival_drift", "capture_drift", "arrival_curve", "arrival_noise"), 0.3)
    start["coefficient"] = np.interp(np.linspace(-1, visits, 11), np.arange(visits), start["log_found"] + 1)
    sizes = {"T": visits, "C": len(data["male"]), "K": 11, "commonest": data["commonest"] + 1}
    effects = ("survival_length", "capture_length", "survival_drift", "capture_drift", "arrival_noise")
    effects += ("survival_ageing", "capture_ageing")
    return Part(ESCAPEMENT, data | sizes, start, ("escapement", "persistence[]", "capture[]", *effects))
