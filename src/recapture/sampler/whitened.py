"""The posterior as the chains see it, and its gradient. Compiled; works in place, four chains at once.

A position holds white values: first one for each unknown, then one for each standard deviation. If the guide
were exact they would be independent Normal(0, 1).
"""

from typing import NamedTuple

from recapture.arrays import Floats, Integers
from recapture.sampler import cholesky, coupling, density, tape
from recapture.sampler.compiling import helper, kernel
from recapture.sampler.elementary import exp, log
from recapture.sampler.lanes import Lanes, View, broadcast, if_less, sqrt, view
from recapture.sampler.posterior import Likelihood, Rows, Tape, Variances

# Below this, rounding error swamps the factor. No prior of ours has over a few millionths of its mass there.
SMALLEST_SD = 1e-6


class Bend(NamedTuple):
    """Gives Normal values t a place, a width and a lean: centre + scale (t + skew (sqrt(1 + t^2) - 1))."""

    centre: Floats
    scale: Floats
    skew: Floats


class Warp(NamedTuple):
    """White values to standard deviations, shaped like their posterior.

    With v the bend of mixing @ white, the sd is lower + knee log(1 + e^v): it moves on a log scale below its
    knee, and on a linear one above.

    Where the data fix only the sum of two variances, their sds lie along an arc. For each such row of `pairs`
    the two values are instead the arc's radius and the tangent of its angle; `aspect` scales the second sd.
    """

    mixing: Floats
    bend: Bend
    knee: Floats
    pairs: Integers
    aspect: Floats


class Whitened(NamedTuple):
    """The posterior, with unknowns in the factor's order and the rows' normaliser in `variances`.

    `bend` has an entry for each unknown, and comes before the factor.
    """

    rows: Rows
    variances: Variances
    likelihood: Likelihood
    tape: Tape
    pattern: cholesky.Pattern
    precision: cholesky.Precision
    coupling: coupling.Coupling
    shear: density.Shear
    levers: density.Levers
    warp: Warp
    bend: Bend


class State(NamedTuple):
    """`values` holds the unknowns as the model sees them, -1, and each sd less its floor."""

    values: Floats
    position: Floats
    force: Floats
    momentum: Floats


class Work(NamedTuple):
    """Scratch lanes."""

    proposal: State
    expectation: density.Expectation
    nodes: Floats
    factor: Floats
    offsets: Floats
    column: Floats
    x: Floats
    bends: Floats
    variances: Floats
    log_density: Floats


@helper
def views(state: State) -> tuple[View, View, View, View]:
    return view(state.values), view(state.position), view(state.force), view(state.momentum)


@helper
def _bent(bend: Bend, k: int, t: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Bend k at t, its slope over its scale, and the derivative of the log of that."""
    square = 1.0 + t * t
    root = sqrt(square)
    rise = root + bend.skew[k] * t
    inverse = 1.0 / (square * rise)
    value = bend.centre[k] + bend.scale[k] * (t + bend.skew[k] * (root - 1.0))
    return value, rise * rise * root * inverse, bend.skew[k] * inverse


@helper
def _log_variance_prior(variances: Variances, warp: Warp, size: int, position: View, work: Work) -> Lanes:
    """Set the sds' values and precisions, and keep in `work.variances` what their force will need."""
    precisions, warped = view(work.variances[0]), view(work.variances[1])
    slopes, pulls = view(work.variances[2]), view(work.variances[3])
    excess, total = view(work.proposal.values[size + 1 :]), broadcast(0.0)
    for k in range(len(warp.knee)):
        t = broadcast(0.0)
        for m in range(k + 1):
            t += warp.mixing[k, m] * position[size + m]
        v, stretch, curve = _bent(warp.bend, k, t)
        slope = warp.bend.scale[k] * stretch
        growth = exp(v)
        rising = growth / (1.0 + growth)
        warped[k] = excess[k] = warp.knee[k] * if_less(v, 40.0, log(1.0 + growth), v)
        slopes[k], pulls[k] = warp.knee[k] * rising * slope, (1.0 - rising) * slope + curve
        total += log(rising * stretch)
    for pair in range(len(warp.pairs)):
        first, second = warp.pairs[pair, 0], warp.pairs[pair, 1]
        radius, tangent = warped[first], warped[second]
        excess[first] = radius / sqrt(1.0 + tangent * tangent)
        excess[second] = excess[first] * tangent * warp.aspect[pair]
        total += log(radius / (1.0 + tangent * tangent))
    precisions[0] = 1.0
    for k in range(len(warp.knee)):
        sd, terms = variances.lower[k] + excess[k], variances.terms[k]
        inverse = 1.0 / sd
        precisions[k + 1] = inverse * inverse
        total += (
            terms[0] * log(sd) + (terms[1] * inverse + terms[2]) * inverse + (terms[3] + terms[4] * sd) * sd
        )
        total = if_less(sd, SMALLEST_SD, -1e200, total)
    return total


@helper
def _set_variance_force(variances: Variances, warp: Warp, size: int, work: Work) -> None:
    """Carry the gradient in the precisions, with the prior's, back through the warp."""
    precisions, warped = view(work.variances[0]), view(work.variances[1])
    slopes, pulls, gradient = view(work.variances[2]), view(work.variances[3]), view(work.variances[4])
    excess = view(work.proposal.values[size + 1 :])
    position, force = view(work.proposal.position[size:]), view(work.proposal.force[size:])
    for k in range(len(warp.knee)):
        sd, terms = variances.lower[k] + excess[k], variances.terms[k]
        inverse = 1.0 / sd
        falling = 2.0 * (terms[1] + gradient[k + 1]) * precisions[k + 1] + terms[2] * inverse
        gradient[k] = (terms[0] - falling) * inverse + terms[3] + 2.0 * terms[4] * sd
    for pair in range(len(warp.pairs)):
        first, second = warp.pairs[pair, 0], warp.pairs[pair, 1]
        of_first, of_second = gradient[first] * excess[first], gradient[second] * excess[second]
        tangent = warped[second]
        gradient[first] = (of_first + of_second + 1.0) / warped[first]
        gradient[second] = (of_second / tangent - (of_first + 2.0) * tangent) / (1.0 + tangent * tangent)
    for m in range(len(warp.knee)):
        force[m] = position[m]
        for k in range(m, len(warp.knee)):
            force[m] += warp.mixing[k, m] * (pulls[k] + slopes[k] * gradient[k])


@helper
def evaluate(target: Whitened, work: Work, with_value: bool, first: bool) -> Lanes:
    """The log density at the proposal; sets its values, and the force that Normal(0, 1) leaves over.

    With no variances there is one tier and its factor never changes, so only the `first` call works it out.
    """
    values, position, force, _ = views(work.proposal)
    x, factor, offsets = view(work.x), view(work.factor), view(work.offsets)
    precisions, precision_gradient = view(work.variances[0]), view(work.variances[4])
    size, pattern, warp = len(target.pattern.starts) - 1, target.pattern, target.warp

    total = _log_variance_prior(target.variances, warp, size, position, work)
    stretches, curves = view(work.bends[0]), view(work.bends[1])
    for j in range(size):
        x[j], stretches[j], curves[j] = _bent(target.bend, j, position[j])
    x[size] = -1.0
    if first or len(warp.knee):
        cholesky.assemble(target.precision, precisions, factor)
    for tier in range(len(pattern.tiers) - 2, -1, -1):
        if first or len(warp.knee):
            coupling.shift(target.coupling, tier, precisions, x, factor, offsets)
            cholesky.factorise(pattern, tier, factor)
        cholesky.colour(pattern, tier, factor, x)
    for j in range(size + 1):
        values[j], force[j] = x[j], 0.0
    density.pull_levers(target.levers, values)
    density.expect(target.likelihood, target.shear, values, work.expectation)
    total += density.log_likelihood(target.likelihood, work.expectation, with_value)
    total += density.log_prior(target.rows, precisions, values, force, precision_gradient)
    tape.run_forward(target.tape, values, work.nodes)
    tape.add_gradient(target.tape, work.nodes, force)
    if with_value:
        total += tape.log_density(target.tape, work.nodes)
        total += cholesky.log_jacobian(pattern, factor, stretches)

    density.add_likelihood_gradient(target.likelihood, target.shear, work.expectation, force)
    density.add_lever_gradient(target.levers, values, force)
    for j in range(size):
        stretches[j] *= factor[pattern.starts[j]] * target.bend.scale[j]
    for tier in range(len(pattern.tiers) - 1):
        cholesky.pull_back(pattern, tier, factor, force)
        if len(warp.knee):
            cholesky.differentiate(pattern, tier, factor, x, force, view(work.column))
            coupling.add_gradient(
                target.coupling, tier, precisions, offsets, factor, force, precision_gradient
            )
    cholesky.add_precision_gradient(target.precision, factor, precision_gradient)
    _set_variance_force(target.variances, warp, size, work)
    for j in range(size):
        force[j] = force[j] * stretches[j] + curves[j] + position[j]
    view(work.log_density)[0] = total
    return total


@kernel
def place(target: Whitened, work: Work, position: Floats) -> None:
    """Set the unknowns' bent values, given the variances' in `position` and the unknowns in `work.x`."""
    size, factor = len(target.pattern.starts) - 1, view(work.factor)
    _log_variance_prior(target.variances, target.warp, size, view(position), work)
    precisions = view(work.variances[0])
    cholesky.assemble(target.precision, precisions, factor)
    for tier in range(len(target.pattern.tiers) - 1):
        coupling.shift(target.coupling, tier, precisions, view(work.x), factor, view(work.offsets))
        cholesky.factorise(target.pattern, tier, factor)
    cholesky.whiten(target.pattern, factor, view(work.x), view(position))
