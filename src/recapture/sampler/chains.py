"""Chains of the kernel: starting them, tuning them in warm-up, and running them on threads."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from statistics import NormalDist
from typing import TypeVar

import numpy as np

from recapture.arrays import Floats
from recapture.sampler.climb import near_mode
from recapture.sampler.guide import Guide
from recapture.sampler.lanes import WIDTH
from recapture.sampler.mirrors import fit_mirrors, slowest
from recapture.sampler.posterior import Posterior
from recapture.sampler.quartet import Block, Quartet, Tuning
from recapture.sampler.warp import fit_bend, fit_warp

Result = TypeVar("Result")

ACCEPTANCE = 0.9
MOST_STEPS = 48
HIGH_STRAIN = 25  # times the median, or times what a useless guide would leave if that is less
WILD_STRAIN = 100  # for each unknown
# Shares of warm-up. The guide is refitted after each but the last two: one fits the bends to the final guide,
# and the other only sets the step.
WINDOWS = (0.02, 0.02, 0.03, 0.05, 0.08, 0.2, 0.45, 0.15)


class Chains:
    """Chains of one posterior. Their draws depend on the seed, and not on the executor's threads.

    `starts` is (chain, unknowns then standard deviations), with NaN where the sampler should choose.
    """

    def __init__(
        self,
        posterior: Posterior,
        chains: int,
        seed: np.random.SeedSequence,
        executor: Executor,
        starts: Floats | None = None,
    ) -> None:
        self.chains, self.executor, self.guide = chains, executor, Guide(posterior)
        self.tuning = Tuning(high_strain=HIGH_STRAIN * self.guide.size)
        seeds = seed.spawn(-(-chains // WIDTH))
        self.quartets = [Quartet(self.guide, np.random.Generator(np.random.SFC64(own))) for own in seeds]
        self.target = near_mode(posterior, self.quartets[0])
        for quartet in self.quartets:
            quartet.generator.standard_normal(out=quartet.state.position)
            quartet.settle(self.target)
        if starts is not None:
            self._start_at(starts)
        for quartet in self.quartets:
            quartet.place(self.target)

    @property
    def iteration_limit(self) -> int:
        """Where to give up: after a fixed amount of work, never of time, so that a seed repeats."""
        return int(np.clip(1.5e10 / self._work_per_iteration, 8000, 100_000))

    @property
    def stalled(self) -> bool:
        """Whether some chain has hardly moved since warm-up: R-hat misses that if all stand together."""
        return any((quartet.accepted < quartet.tried / 50).any() for quartet in self.quartets)

    @property
    def _work_per_iteration(self) -> float:
        steps = max(self.tuning.steps, *(quartet.steps / max(quartet.tried, 1) for quartet in self.quartets))
        tape_work = 3 * len(self.guide.tape.constants) + len(self.guide.tape.addends)
        return steps * (len(self.guide.pattern.targets) + 30 * self.guide.size + tape_work)

    def warm_up(self, iterations: int) -> Iterator[float]:
        """Adapt the guide, its bends, the warp and the step. Yields the share that is done."""
        size, done = self.guide.size, 0
        for quartet in self.quartets:
            self._draw_in(quartet, min(iterations, 30))
        for window, share in enumerate(WINDOWS):
            if not (length := round(share * iterations)):
                continue
            thin, left = 1 + length * size // 200_000, len(WINDOWS) - window - 1
            advance = partial(Quartet.advance, target=self.target, tuning=self.tuning, forces=left == 1)
            blocks: list[Block] = []
            for count in self._blocks(-(-length // thin), thin):
                blocks += self.executor.map(partial(advance, count=count, thin=thin), self.quartets)
                done += count * thin
                yield min(done / iterations, 1)
            acceptance = self._by_quartet([block.acceptance for block in blocks]).mean(axis=1)
            self._tune(acceptance, blocks)
            if left:
                self._refit(blocks, bend=left == 1)
                if left == 1:
                    self._set_mirrors(blocks)
                self._rescue(acceptance)
                for quartet in self.quartets:
                    quartet.place(self.target)
        for quartet in self.quartets:
            quartet.accepted[:], quartet.tried, quartet.steps = 0, 0, 0

    def sample(
        self, count: int, thin: int, use: Callable[[Floats, Floats, np.random.Generator], Result]
    ) -> Iterator[tuple[list[Result], float]]:
        """Hand blocks of draws to `use`, on the chains' threads; yield its results and the CPU seconds spent.

        `use` gets the unknowns and the standard deviations, each as (draw, quantity, chain), and a generator.
        """

        def block(quartet: Quartet, count: int) -> tuple[Result, float]:
            began = time.thread_time()
            chains = self.chains - WIDTH * self.quartets.index(quartet)
            draws = quartet.advance(self.target, self.tuning, count, thin).draws[..., :chains]
            sds = self.guide.variances.lower[:, None] + draws[:, self.guide.size + 1 :]
            return use(
                draws.take(self.guide.ranks[:-1], axis=1), sds, quartet.generator
            ), time.thread_time() - began

        for length in self._blocks(count, thin):
            results = list(self.executor.map(partial(block, count=length), self.quartets))
            yield [result for result, _ in results], sum(seconds for _, seconds in results)

    def _blocks(self, count: int, thin: int) -> list[int]:
        """Blocks short enough to stay in the cache, and for Ctrl-C to be felt at once."""
        iterations = min(60_000 / self.guide.size + 8, 1e8 / self._work_per_iteration)
        length = max(int(iterations / thin), 1)
        return [min(length, count - done) for done in range(0, count, length)]

    def _draw_in(self, quartet: Quartet, tries: int) -> None:
        """Bring toward the guide any chain whose start would fling it far away, or let it make no move."""
        for _ in range(tries):
            quartet.settle(self.target)
            astray = ~(np.hypot.reduce(quartet.state.force) < np.sqrt(WILD_STRAIN * self.guide.size))
            if not astray.any():
                astray = quartet.advance(self.target, self.tuning, 1).acceptance[0] < 1e-3
            if not astray.any():
                break
            quartet.state.position[:, astray] /= 2

    def _refit(self, blocks: list[Block], bend: bool) -> None:
        """Fit the warp, and the guide or else its bends."""
        size, states = self.guide.size, np.concatenate([block.states for block in blocks])
        warp = fit_warp(np.concatenate([sds for block in blocks for sds in block.sds], axis=-1))
        if bend:
            positions, forces = np.concatenate(states[:, 1:, :size], axis=-1)
            self.target = self.target._replace(warp=warp, bend=fit_bend(positions, forces))
        else:
            self.target = self.guide.fit(states[:, 0], warp)

    def _set_mirrors(self, blocks: list[Block]) -> None:
        series = np.concatenate(self._by_quartet([block.own_logits for block in blocks]), axis=-1)
        if len(slow := slowest(series)):
            draws = np.concatenate([block.draws for block in blocks])
            probe = Quartet(self.guide, np.random.default_rng(0))
            mirrors = fit_mirrors(self.target, probe, draws, self.guide.own_logits[slow], series[:, slow])
            self.tuning = self.tuning._replace(mirrors=mirrors)

    def _by_quartet(self, parts: list[Floats]) -> Floats:
        """As (quartet, draw, ...), from blocks in which the quartets take turns."""
        count = len(self.quartets)
        return np.array([np.concatenate(parts[first::count]) for first in range(count)])

    def _rescue(self, acceptance: Floats) -> None:
        """Move any chain that has all but stopped to where the liveliest one is."""
        best, lane = np.unravel_index(acceptance.argmax(), acceptance.shape)
        stopped = (acceptance < 0.02) & (acceptance.max() > 0.3)
        for quartet, chains in zip(self.quartets, stopped, strict=True):
            quartet.state.values[:, chains] = self.quartets[best].state.values[:, [lane]]

    def _start_at(self, starts: Floats) -> None:
        size = self.guide.size
        given = np.c_[starts[:, :size], starts[:, size:] - self.guide.variances.lower]
        places = np.concatenate([self.guide.ranks[:-1], size + 1 + np.arange(given.shape[1] - size)])
        for chain, start in enumerate(given):
            known = ~np.isnan(start)
            self.quartets[chain // WIDTH].state.values[places[known], chain % WIDTH] = start[known]

    def _tune(self, by_chain: Floats, blocks: list[Block]) -> None:
        """The energy error grows as the step squared. The worst chain counts extra, lest it stick."""
        acceptance = np.clip((3 * by_chain.mean() + by_chain.min()) / 4, 0.01, 0.995)
        error, wanted = (NormalDist().inv_cdf(rate / 2) for rate in (acceptance, ACCEPTANCE))
        steps = self.tuning.steps * np.clip(np.sqrt(error / wanted), 0.7, 2)
        strain = np.fmin(np.median(np.concatenate([b.strain for b in blocks])).clip(1), self.guide.size)
        steps = float(np.clip(steps, 2, MOST_STEPS))
        self.tuning = self.tuning._replace(steps=steps, high_strain=HIGH_STRAIN * float(strain))
