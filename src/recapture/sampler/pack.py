"""Four chains that move in step, and the random numbers that move them."""

import math

import numpy as np

from recapture.arrays import Floats
from recapture.sampler import hamiltonian
from recapture.sampler.guide import Guide, lanes, new_expectation
from recapture.sampler.hamiltonian import Moves, State, Target, Work
from recapture.sampler.lanes import WIDTH
from recapture.sampler.posterior import indices
from recapture.sampler.warp import unwarp

import os


def knob(name, default):
    return float(os.environ.get(name, default))


TRAJECTORY = knob("TRAJ", 1.0) * math.pi / 2


class Pack:
    def __init__(self, guide: Guide, generator: np.random.Generator) -> None:
        self.guide, self.generator = guide, generator
        size, variances, entries = guide.size, len(guide.variances.lower), len(guide.pattern.rows)
        self.state = State(lanes(size + variances), lanes(size + variances), lanes(size + 1 + variances))
        self.work = Work(
            new_expectation(guide.likelihood),
            factor=lanes(entries),
            adjoint=lanes(entries),
            x=lanes(size + 1),
            values=lanes(size + 1 + variances),
            variances=lanes(4, variances + 1),
            force=lanes(size + 1 + variances),
            position=lanes(size + variances),
        )

    def place(self, target: Target) -> None:
        """Find the position that has the chains' values under a new guide."""
        size, state = self.guide.size, self.state
        state.position[size:] = unwarp(target.warp, state.values[size + 1 :])
        self.guide.unshear(target.shear, state.values, self.work.x)
        hamiltonian.place(target, self.work, state.position)

    def advance(self, target: Target, steps: float, count: int, thin: int = 1) -> tuple[Floats, Floats]:
        """`count` draws as (draw, value, lane), and each chain's mean acceptance."""
        iterations, random = count * thin, self.generator.random
        rounded = indices(steps + random(iterations))
        angle = TRAJECTORY * (0.8 + 0.4 * random((iterations, WIDTH))) / rounded[:, None]
        # Now and then a chain takes much shorter steps, which frees it from a tight corner.
        angle /= np.where(random(angle.shape) < knob("SHORT", 0.05), 4, 1)
        momenta = lanes(iterations, len(self.state.position))
        self.generator.standard_normal(out=momenta)
        turns = np.stack([angle / 2, np.cos(angle), np.sin(angle)], axis=1)
        moves = Moves(rounded, turns, momenta, -self.generator.standard_exponential(angle.shape))
        draws = lanes(count, len(self.state.values))
        hamiltonian.advance(target, self.work, self.state, moves, thin, draws)
        return draws, np.exp(np.minimum(np.where(np.isnan(moves.energy), -np.inf, moves.energy), 0))

    def settle(self, target: Target) -> Floats:
        """Work out the values at the present position, as one draw."""
        self.advance(target, 1, 0)
        return self.state.values[None]
