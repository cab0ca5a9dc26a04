"""Hamiltonian Monte Carlo on unknowns and variances together. Compiled; works in place, four chains at once.

A position holds white values: first one for each unknown, then one for each standard deviation. If the guide
were exact they would be independent Normal(0, 1), and that part of the motion is an exact rotation. Only what
is left over is integrated, and every move is accepted against the exact posterior.
"""

from typing import NamedTuple

from recapture.arrays import Floats, Integers
from recapture.sampler import cholesky, density
from recapture.sampler.elementary import exp, log
from recapture.sampler.lanes import Lanes, View, broadcast, helper, if_less, kernel, largest, sqrt, view
from recapture.sampler.posterior import Likelihood, Rows, Variances

# Below this, rounding error swamps the factor. No prior of ours has over a few millionths of its mass there.
SMALLEST_SD = 1e-6
MOST_HALVINGS, BAND = 3, 16.0


class Warp(NamedTuple):
    """White values to standard deviations, shaped like their posterior.

    With t = mixing @ white and v = centre + scale (t + skew (sqrt(1 + t^2) - 1)), the sd is
    lower + knee log(1 + e^v): it moves on a log scale below its knee, and on a linear one above.
    """

    mixing: Floats
    centre: Floats
    scale: Floats
    skew: Floats
    knee: Floats


class Target(NamedTuple):
    """The posterior, with unknowns in the factor's order and the rows' normaliser in `variances`."""

    rows: Rows
    variances: Variances
    likelihood: Likelihood
    pattern: cholesky.Pattern
    precision: cholesky.Precision
    shear: density.Shear
    warp: Warp


class Work(NamedTuple):
    """Scratch lanes. `values` holds the unknowns as the model sees them, -1, and each sd less its floor."""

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
    """The random part of some iterations, and what came of them.

    A move is `steps` rotations by an angle with this `sine`; `chances` holds two uniforms for it.
    `momenta` is used up, and `steps` goes out as the number really taken.
    `outcomes` receives each move's log acceptance ratio, and the strain at its
    start: the squared length of the force that the guide leaves over.
    """

    steps: Integers
    sines: Floats
    chances: Floats
    momenta: Floats
    outcomes: Floats
    high_strain: float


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
        v = warp.centre[k] + warp.scale[k] * (t + warp.skew[k] * (root - 1.0))
        growth = exp(v)
        excess, rising = warp.knee[k] * if_less(v, 40.0, log(1.0 + growth), v), growth / (1.0 + growth)
        values[size + 1 + k] = excess
        sd = variances.lower[k] + excess
        inverse = 1.0 / sd
        terms = variances.terms[k]
        a, b, c, d = terms[1] * inverse * inverse, terms[2] * inverse, terms[3] * sd, terms[4] * sd * sd
        total += terms[0] * log(sd) + a + b + c + d + log(rising * stretch)
        total = if_less(sd, SMALLEST_SD, -1e200, total)
        log_sd_slope = warp.knee[k] * rising * inverse * warp.scale[k] * stretch
        precisions[k + 1] = inverse * inverse
        slopes[k + 1] = -2.0 * inverse * inverse * log_sd_slope
        pulls[k + 1] = (
            (terms[0] - 2.0 * a - b + c + 2.0 * d) * log_sd_slope
            + (1.0 - rising) * warp.scale[k] * stretch
            + warp.skew[k] / (root * root * root * stretch)
        )
    return total


@helper
def _evaluate(target: Target, work: Work, with_value: bool) -> Lanes:
    """The log density at `work.position`; sets the values, and the force that Normal(0, 1) leaves over."""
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


@helper
def _squared_length(vector: View, size: int) -> Lanes:
    total = broadcast(0.0)
    for j in range(size):
        total += vector[j] * vector[j]
    return total


@helper
def _tension(strain: Lanes, high_strain: float) -> Lanes:
    return strain * strain / high_strain**2 + 1e-12


@helper
def _keep(threshold: Lanes, gain: Lanes, proposed: Floats, current: Floats) -> None:
    new, old = view(proposed), view(current)
    for j in range(len(current)):
        old[j] = if_less(threshold, gain, new[j], old[j])


@helper
def _halvings(odds: Lanes) -> tuple[int, Lanes, Lanes]:
    """How often to halve the step, given random odds; and the band in which each chain's odds fell."""
    halvings, low, high, edge = 0, broadcast(0.0), broadcast(1.0), 1.0
    while halvings < MOST_HALVINGS and largest(odds) > edge:
        halvings += 1
        above = edge * BAND if halvings < MOST_HALVINGS else 1e300
        low, high, edge = if_less(edge, odds, edge, low), if_less(edge, odds, above, high), above
    return halvings, low, high


@helper
def _chance_of_band(strain: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return (high - low) / (strain + high) * strain / (strain + low)


@kernel
def advance(target: Target, work: Work, state: State, moves: Moves, thin: int, draws: Floats) -> None:
    """Make the moves, and put the values after every `thin`-th in `draws`.

    Where the guide fits badly, steps of the usual size would all be rejected and the chain would stick.
    So each chain draws, with odds that grow with its strain, a number of times to halve the step; all four
    use the largest. Acceptance allows for the chance of the same draw from the far end, so it stays exact.
    """
    position, force, proposal, pull = (
        view(state.position),
        view(state.force),
        view(work.position),
        view(work.force),
    )
    chances, outcomes, values, size = (
        view(moves.chances),
        view(moves.outcomes),
        view(state.values),
        len(state.position),
    )
    for j in range(size):
        proposal[j] = position[j]
    current, always = _evaluate(target, work, size > 0), broadcast(0.0)
    _keep(always, always + 1.0, work.force, state.force)
    _keep(always, always + 1.0, work.values, state.values)

    for i in range(len(moves.steps)):
        for j in range(size):
            proposal[j], pull[j] = position[j], force[j]
        outcomes[2 * i + 1] = _squared_length(force, size)
        strain = _tension(outcomes[2 * i + 1], moves.high_strain)
        halvings, low, high = _halvings(strain * (1.0 / chances[2 * i] - 1.0))
        steps, sine = moves.steps[i] << halvings, view(moves.sines)[i]
        moves.steps[i], cosine = steps, sqrt(1.0 - sine * sine)
        for _ in range(halvings):
            cosine = sqrt(0.5 + 0.5 * cosine)
            sine = 0.5 * sine / cosine

        momentum, half = view(moves.momenta[i]), sine / (1.0 + cosine)
        kinetic, proposed, kick = _squared_length(momentum, size), current, half
        for step in range(steps):
            for j in range(size):
                kicked, was = momentum[j] + kick * pull[j], proposal[j]
                proposal[j], momentum[j] = cosine * was + sine * kicked, cosine * kicked - sine * was
            proposed, kick = _evaluate(target, work, step == steps - 1), 2.0 * half
        for j in range(size):
            momentum[j] += half * pull[j]

        way_back = _chance_of_band(_tension(_squared_length(pull, size), moves.high_strain), low, high)
        gain = proposed - current + 0.5 * (kinetic - _squared_length(momentum, size))
        outcomes[2 * i] = gain
        threshold = log(chances[2 * i + 1] * _chance_of_band(strain, low, high) / way_back)
        current = if_less(threshold, gain, proposed, current)
        _keep(threshold, gain, work.position, state.position)
        _keep(threshold, gain, work.force, state.force)
        _keep(threshold, gain, work.values, state.values)
        draw = view(draws[i // thin])
        for j in range(len(state.values)):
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
