"""Four chains that move in step, and the random numbers that move them."""

import math
from typing import NamedTuple

import numpy as np

from recapture.arrays import Floats
from recapture.sampler import hamiltonian, whitened
from recapture.sampler.curvature import new_tape_work
from recapture.sampler.guide import Guide
from recapture.sampler.hamiltonian import Moves
from recapture.sampler.information import new_expectation
from recapture.sampler.lanes import WIDTH, lanes
from recapture.sampler.levers import undo_levers
from recapture.sampler.posterior import indices
from recapture.sampler.shear import undo_shear
from recapture.sampler.warp import straighten, unwarp
from recapture.sampler.whitened import State, Whitened, Work

# A quarter turn makes a Normal's draws independent; a little more helps where the guide is too narrow.
TRAJECTORY = 1.2 * math.pi / 2


class Tuning(NamedTuple):
    """The mean number of steps in a move, at least 2, and the strain at which half the moves are refined.

    `mirrors` are the planes of `mirrors.py`.
    """

    steps: float = 4.0
    high_strain: float = 1e9
    mirrors: Floats = np.zeros((0, 1))


class Block(NamedTuple):
    """Draws as (draw, part of the state, entry, lane), and each move's acceptance and strain.

    `sds` and `own_logits` are those at the end of every move, however the draws are thinned.
    """

    states: Floats
    acceptance: Floats
    strain: Floats
    sds: Floats
    own_logits: Floats

    @property
    def draws(self) -> Floats:
        """The values, as (draw, value, lane)."""
        return self.states[:, 0]


class Quartet:
    def __init__(self, guide: Guide, generator: np.random.Generator) -> None:
        self.guide, self.generator = guide, generator
        self.accepted, self.tried, self.steps = np.zeros(WIDTH), 0, 0
        size, variances, entries = guide.size, len(guide.variances.lower), len(guide.pattern.rows)
        values, positions = size + 1 + variances, size + variances
        self.watched = indices(np.append(np.arange(size + 1, values), guide.own_logits))
        self.state = State(lanes(values), lanes(positions), lanes(positions), lanes(positions))
        generator.standard_normal(out=self.state.momentum)
        self.work = Work(
            State(lanes(values), lanes(positions), lanes(values), lanes(positions)),
            new_expectation(guide.likelihood),
            nodes=new_tape_work(guide.tape),
            factor=lanes(entries + 1),
            offsets=lanes(len(guide.rows.starts) + size),
            column=lanes(size + 2),
            x=lanes(size + 1),
            bends=lanes(2, size),
            variances=lanes(5, variances + 1),
            log_density=lanes(1),
        )

    def place(self, target: Whitened) -> None:
        """Find the position that has the chains' values under a new guide."""
        size, state = self.guide.size, self.state
        state.position[size:] = unwarp(target.warp, state.values[size + 1 :])
        self.work.x[:] = state.values[: size + 1]
        undo_shear(target.likelihood, target.shear, self.work.x)
        undo_levers(target.levers, self.work.x)
        whitened.place(target, self.work, state.position)
        state.position[:size] = straighten(target.bend, state.position[:size])

    def advance(
        self, target: Whitened, tuning: Tuning, count: int, thin: int = 1, forces: bool = False
    ) -> Block:
        """With `forces`, each draw keeps its position and force beside its values."""
        iterations, random = count * thin, self.generator.random
        steps = indices(tuning.steps + random(iterations))
        angle = TRAJECTORY * (0.8 + 0.4 * random((iterations, WIDTH))) / steps[:, None]
        noise = lanes(iterations, len(self.state.position))
        draws = lanes(count, 3 if forces else 1, len(self.state.values))
        self.generator.standard_normal(out=noise)
        chances = 1 - random((iterations, 3, WIDTH))
        outcomes = lanes(iterations, 2 + len(self.watched))
        leaps = indices(len(tuning.mirrors) * random(iterations))
        high_strain = float(tuning.high_strain)
        moves = Moves(
            steps, np.sin(angle), chances, noise, outcomes, high_strain, self.watched, tuning.mirrors, leaps
        )
        hamiltonian.advance(target, self.work, self.state, moves, thin, draws)
        acceptance = np.exp(np.minimum(np.fmax(outcomes[:, 0], -np.inf), 0))
        self.accepted, self.tried = self.accepted + acceptance.sum(axis=0), self.tried + iterations
        self.steps += int(steps.sum())
        sds, own_logits = np.split(outcomes[:, 2:], [len(target.warp.knee)], axis=1)
        return Block(draws, acceptance, outcomes[:, 1], sds, own_logits)

    def settle(self, target: Whitened) -> Floats:
        """Work out the values and the force at the present position; return the values as one draw."""
        self.advance(target, Tuning(), 0)
        return self.state.values[None]
