"""Hamiltonian Monte Carlo on unknowns and variances together. Compiled; works in place, four chains at once.

If the guide were exact the posterior would be Normal(0, 1), and that part of the motion is an exact rotation.
Only what is left over is integrated, and every move is accepted against the exact posterior.
"""

from typing import NamedTuple

from recapture.arrays import Floats, Integers
from recapture.sampler.compiling import helper, kernel
from recapture.sampler.elementary import log
from recapture.sampler.lanes import Lanes, View, broadcast, if_less, largest, sqrt, view
from recapture.sampler.whitened import State, Whitened, Work, evaluate, views

MOST_HALVINGS, BAND = 3, 16.0
# The momentum's correlation from one move to the next. More would help medians, and slow the tails.
PERSISTENCE = 0.6


class Moves(NamedTuple):
    """The random part of some iterations, and what came of them.

    A move is `steps` rotations by an angle with this `sine`; `chances` holds three uniforms for it, and
    `noise` the Normals that refresh its momentum. `steps` goes out as the number really taken. If there are
    `mirrors`, each move is followed by a leap in the one that `leaps` names.

    `outcomes` receives each move's log acceptance ratio, the strain at its start, and the `watched` values at
    its end. The strain is the squared length of the force that the guide leaves over.
    """

    steps: Integers
    sines: Floats
    chances: Floats
    noise: Floats
    outcomes: Floats
    high_strain: float
    watched: Integers
    mirrors: Floats
    leaps: Integers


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
def _keep(threshold: Lanes, gain: Lanes, proposed: State, current: State) -> None:
    for part in range(len(current)):
        new, old = view(proposed[part]), view(current[part])
        for j in range(len(current[part])):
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


@helper
def _reflect(mirror: Floats, state: State, image: State) -> None:
    _, position, _, carried = views(state)
    _, proposal, _, momentum = views(image)
    beyond = broadcast(-mirror[len(mirror) - 1])
    for j in range(len(state.position)):
        proposal[j], momentum[j] = position[j], carried[j]
    for j in range(len(mirror) - 1):
        beyond += mirror[j] * position[j]
    for j in range(len(mirror) - 1):
        proposal[j] -= 2.0 * mirror[j] * beyond


@kernel
def advance(target: Whitened, work: Work, state: State, moves: Moves, thin: int, draws: Floats) -> None:
    """Make the moves, and put the state after every `thin`-th in `draws`, as (draw, part of it, entry).

    Some momentum carries over from move to move, so that a chain goes on across a wide posterior instead of
    wandering. A rejected move reverses it.

    Where the guide fits badly, steps of the usual size would all be rejected and the chain would stick.
    So each chain draws, with odds that grow with its strain, a number of times to halve the step; all four
    use the largest. Acceptance allows for the chance of the same draw from the far end, so it stays exact.
    """
    values, position, force, carried = views(state)
    _, proposal, pull, momentum = views(work.proposal)
    chances, size = view(moves.chances), len(state.position)
    for j in range(size):
        proposal[j], momentum[j] = position[j], carried[j]
    current, always = evaluate(target, work, size > 0, size > 0), broadcast(0.0)
    _keep(always, always + 1.0, work.proposal, state)

    fresh = (1.0 - PERSISTENCE**2) ** 0.5
    for i in range(len(moves.steps)):
        noise, outcomes = view(moves.noise[i]), view(moves.outcomes[i])
        for j in range(size):
            proposal[j], pull[j] = position[j], force[j]
            momentum[j] = PERSISTENCE * carried[j] + fresh * noise[j]
            carried[j] = -momentum[j]
        outcomes[1] = _squared_length(force, size)
        strain = _tension(outcomes[1], moves.high_strain)
        halvings, low, high = _halvings(strain * (1.0 / chances[3 * i] - 1.0))
        steps, sine = moves.steps[i] << halvings, view(moves.sines)[i]
        moves.steps[i], cosine = steps, sqrt(1.0 - sine * sine)
        for _ in range(halvings):
            cosine = sqrt(0.5 + 0.5 * cosine)
            sine = 0.5 * sine / cosine

        half = sine / (1.0 + cosine)
        kinetic, proposed, kick = _squared_length(momentum, size), current, half
        for step in range(steps):
            for j in range(size):
                kicked, was = momentum[j] + kick * pull[j], proposal[j]
                proposal[j], momentum[j] = cosine * was + sine * kicked, cosine * kicked - sine * was
            proposed, kick = evaluate(target, work, step == steps - 1, size < 0), 2.0 * half
        for j in range(size):
            momentum[j] += half * pull[j]

        way_back = _chance_of_band(_tension(_squared_length(pull, size), moves.high_strain), low, high)
        gain = proposed - current + 0.5 * (kinetic - _squared_length(momentum, size))
        outcomes[0] = gain
        threshold = log(chances[3 * i + 1] * _chance_of_band(strain, low, high) / way_back)
        current = if_less(threshold, gain, proposed, current)
        _keep(threshold, gain, work.proposal, state)

        if len(moves.mirrors):
            _reflect(moves.mirrors[moves.leaps[i]], state, work.proposal)
            proposed, threshold = evaluate(target, work, size > 0, size < 0), log(chances[3 * i + 2])
            _keep(threshold, proposed - current, work.proposal, state)
            current = if_less(threshold, proposed - current, proposed, current)
        for k in range(len(moves.watched)):
            outcomes[2 + k] = values[moves.watched[k]]
        for part in range(draws.shape[1]):
            draw, now = view(draws[i // thin, part]), view(state[part])
            for j in range(len(state[part])):
                draw[j] = now[j]
