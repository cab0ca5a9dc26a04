"""Hamiltonian Monte Carlo on unknowns and variances together. Compiled; works in place, four chains at once.

A position holds white values: first one for each unknown, then one for each standard deviation. If the guide
were exact they would be independent Normal(0, 1), and that part of the motion is an exact rotation. Only what
is left over is integrated, and every move is accepted against the exact posterior.
"""

from typing import NamedTuple

from recapture.arrays import Floats, Integers
from recapture.sampler import cholesky, density
from recapture.sampler.elementary import exp, log
from recapture.sampler.lanes import Lanes, View, broadcast, helper, if_less, kernel, sqrt, view
from recapture.sampler.posterior import Likelihood, Rows, Variances

# Below this, rounding error swamps the factor. No prior of ours has over a few millionths of its mass there.
SMALLEST_SD = 1e-6


class Warp(NamedTuple):
    """White values to standard deviations, shaped like their posterior.

    With t = mixing @ white, log(sd - lower) = centre + scale (t + skew (sqrt(1 + t^2) - 1)).
    """

    mixing: Floats
    centre: Floats
    scale: Floats
    skew: Floats


class Target(NamedTuple):
    """The posterior, with unknowns in the factor's order and the rows' normaliser among the variances' terms."""

    rows: Rows
    variances: Variances
    likelihood: Likelihood
    pattern: cholesky.Pattern
    precision: cholesky.Precision
    shear: density.Shear
    warp: Warp


class Work(NamedTuple):
    """Scratch lanes. `values` holds the unknowns as the model sees them, -1, and each log(sd - lower)."""

    expectation: density.Expectation
    factor: Floats
    adjoint: Floats
    x: Floats
    values: Floats
    variances: Floats
    force: Floats
    position: Floats


class State(NamedTuple):
    position: Floats
    force: Floats
    values: Floats


class Moves(NamedTuple):
    """The random part of some iterations. `turns` holds each one's half step, and its cosine and sine.

    `momenta` is used up. `energy` comes in as log uniforms, and goes out as each move's log acceptance ratio.
    """

    steps: Integers
    turns: Floats
    momenta: Floats
    energy: Floats


@helper
def _log_variance_prior(variances: Variances, warp: Warp, size: int, position: View, work: Work) -> Lanes:
    """Fill `work.variances` with the precisions, their derivatives in t, and the prior's derivatives in t."""
    precisions, slopes, pulls = view(work.variances[0]), view(work.variances[1]), view(work.variances[2])
    values, total = view(work.values), broadcast(0.0)
    precisions[0] = 1.0
    for k in range(len(warp.centre)):
        t = broadcast(0.0)
        for m in range(k + 1):
            t += warp.mixing[k, m] * position[size + m]
        root = sqrt(1.0 + t * t)
        stretch = 1.0 + warp.skew[k] * t / root
        values[size + 1 + k] = warp.centre[k] + warp.scale[k] * (t + warp.skew[k] * (root - 1.0))
        excess = exp(values[size + 1 + k])
        sd = variances.lower[k] + excess
        inverse = 1.0 / sd
        terms = variances.terms[k]
        a, b, c, d = terms[1] * inverse * inverse, terms[2] * inverse, terms[3] * sd, terms[4] * sd * sd
        total += terms[0] * log(sd) + a + b + c + d + log(excess * stretch)
        total = if_less(sd, SMALLEST_SD, -1e200, total)
        log_sd_slope = excess * inverse * warp.scale[k] * stretch
        precisions[k + 1] = inverse * inverse
        slopes[k + 1] = -2.0 * inverse * inverse * log_sd_slope
        pulls[k + 1] = (
            (terms[0] - 2.0 * a - b + c + 2.0 * d) * log_sd_slope
            + warp.scale[k] * stretch
            + warp.skew[k] / (root * root * root * stretch)
        )
    return total


@helper
def _evaluate(target: Target, work: Work, with_value: bool) -> Lanes:
    """The log density at `work.position`; sets the values there, and the force that Normal(0, 1) leaves over."""
    position, force, x, values = view(work.position), view(work.force), view(work.x), view(work.values)
    factor, precisions, precision_gradient = (
        view(work.factor),
        view(work.variances[0]),
        view(work.variances[3]),
    )
    size, warp = len(target.pattern.starts) - 1, target.warp

    total = _log_variance_prior(target.variances, warp, size, position, work)
    cholesky.factorise(target.pattern, target.precision, precisions, factor)
    cholesky.colour(target.pattern, factor, position, x)
    for j in range(size + 1):
        values[j], force[j] = x[j], 0.0
    density.expect(target.likelihood, target.shear, values, work.expectation)
    total += density.log_likelihood(target.likelihood, work.expectation, with_value)
    total += density.log_prior(target.rows, precisions, values, force, precision_gradient)
    if with_value:
        total += cholesky.log_jacobian(target.pattern, factor)

    density.add_likelihood_gradient(target.likelihood, target.shear, work.expectation, force)
    cholesky.pull_back(target.pattern, factor, force)
    cholesky.add_precision_gradient(
        target.pattern, target.precision, factor, x, force, view(work.adjoint), precision_gradient
    )
    slopes, pulls = view(work.variances[1]), view(work.variances[2])
    for m in range(len(warp.centre)):
        force[size + m] = 0.0
        for k in range(m, len(warp.centre)):
            force[size + m] += warp.mixing[k, m] * (pulls[k + 1] + slopes[k + 1] * precision_gradient[k + 1])
    for j in range(len(work.position)):
        force[j] += position[j]
    return total


@kernel
def advance(target: Target, work: Work, state: State, moves: Moves, thin: int, draws: Floats) -> None:
    """Make the moves, and put the values after every `thin`-th in `draws`."""
    position, force, values = view(state.position), view(state.force), view(state.values)
    proposal, proposal_force, proposal_values = view(work.position), view(work.force), view(work.values)
    turns, energy, size = view(moves.turns), view(moves.energy), len(state.position)
    for j in range(size):
        proposal[j] = position[j]
    current = _evaluate(target, work, size > 0)
    for j in range(size):
        force[j] = proposal_force[j]
    for j in range(len(state.values)):
        values[j] = proposal_values[j]

    for i in range(len(moves.steps)):
        momentum, half, cosine, sine = (
            view(moves.momenta[i]),
            turns[3 * i],
            turns[3 * i + 1],
            turns[3 * i + 2],
        )
        kinetic, proposed, kick = broadcast(0.0), current, half
        for j in range(size):
            proposal[j], proposal_force[j] = position[j], force[j]
            kinetic += momentum[j] * momentum[j]
        for step in range(moves.steps[i]):
            for j in range(size):
                kicked, was = momentum[j] + kick * proposal_force[j], proposal[j]
                proposal[j], momentum[j] = cosine * was + sine * kicked, cosine * kicked - sine * was
            proposed, kick = _evaluate(target, work, step == moves.steps[i] - 1), 2.0 * half
        for j in range(size):
            kicked = momentum[j] + half * proposal_force[j]
            kinetic -= kicked * kicked
        threshold, gain = energy[i], proposed - current + 0.5 * kinetic
        energy[i], current = gain, if_less(threshold, gain, proposed, current)
        for j in range(size):
            position[j] = if_less(threshold, gain, proposal[j], position[j])
            force[j] = if_less(threshold, gain, proposal_force[j], force[j])
        draw = view(draws[i // thin])
        for j in range(len(state.values)):
            values[j] = if_less(threshold, gain, proposal_values[j], values[j])
            draw[j] = values[j]


@kernel
def place(target: Target, work: Work, position: Floats) -> None:
    """Set the unknowns' white values, given the variances' in `position` and the unknowns in `work.x`."""
    size, factor = len(target.pattern.starts) - 1, view(work.factor)
    _log_variance_prior(target.variances, target.warp, size, view(position), work)
    cholesky.factorise(target.pattern, target.precision, view(work.variances[0]), factor)
    cholesky.whiten(target.pattern, factor, view(work.x), view(position))


@kernel
def add_expectations(
    model: Likelihood,
    no_shear: density.Shear,
    draws: Floats,
    work: density.Expectation,
    sums: density.Expectation,
) -> None:
    """Add up the likelihood's working values over draws."""
    for i in range(len(draws)):
        density.expect(model, no_shear, view(draws[i]), work)
        for part in range(3):
            values, total = view(work[part]), view(sums[part])
            for j in range(len(work[part])):
                total[j] += values[j]
