"""Drawing from a model until the draws are enough."""

import math
import os
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from recapture.errors import InputError
from recapture.inference.quantities import Draws, Quantity
from recapture.inference.samplers import Exact, Progress, Sampled
from recapture.inference.stopping import Diagnostics, Ends, Goal, Mixing
from recapture.notices import remedy
from recapture.options.chains import ChainOptions

MOST_VALUES = 250_000_000
KEPT_PER_TOTAL = 3
# Past the first of these many numbers, arrays are kept in single precision. Unasked, we keep no more than
# the second, less what the sampler itself needs, so that the whole fit stays within a gigabyte.
COMPACT_VALUES, USUAL_MOST_VALUES = 20_000_000, 125_000_000
# The sampler needs about as much memory as this many draws.
SAMPLER_DRAWS = 1700
# Single precision can still add up many numbers of this size.
LARGEST_COMPACT = 1e34
# Draws of up to so many numbers go on, up to so many draws, while that would steady an interval's ends.
CHEAP_DRAW, MOST_FOR_ENDS = 1000, 24_000
LEAST_GROWTH = 1.3
# Chains that disagree this much were badly tuned, and are started again once.
HOPELESS_RHAT, LONGER_BURN_IN = 1.1, 4


USUAL = Goal()


def draw_enough(
    source: Exact | Sampled,
    watched: Callable[[Draws], Mapping[str, Quantity]],
    per_draw: int,
    options: ChainOptions,
    progress: Progress | None = None,
    goal: Goal = USUAL,
) -> tuple[Draws, Diagnostics, Mixing]:
    """Draw until the `watched` quantities meet the goal. One draw holds about `per_draw` numbers.

    The draws come back as (chain, draw, ...). `options.seed` must be set.
    """
    progress = progress or (lambda stage, share: None)
    chains, exact = options.chains, isinstance(source, Exact)
    goal, most_kept = _affordable(goal, per_draw, options)
    first = 4 * goal.totals if exact and most_kept >= KEPT_PER_TOTAL * goal.totals else 1.6 * goal.totals
    if most_kept < 1.5 * first:
        # With so little room to grow, a near miss would mean thinning, and twice the work.
        first = most_kept
    count = options.draws or max(math.ceil(first / chains), 20)
    if count * chains * per_draw > MOST_VALUES:
        raise InputError(
            f"{chains} chains of {count:,} draws would hold more than the limit of {MOST_VALUES:,} numbers.",
            remedies=[remedy("Keep fewer draws, from thinned chains", draws=None, thin=None)],
        )
    compact = count * chains * per_draw > COMPACT_VALUES
    refines = bool(goal.others) and per_draw <= CHEAP_DRAW

    with ThreadPoolExecutor(options.threads or os.cpu_count()) as executor:
        burn_in = goal.burn_in if options.burn_in is None else options.burn_in
        may_restart = options.burn_in is None and not options.draws and not exact
        burn_in = source.warm_up(burn_in, executor, progress)
        thin, seconds, iterations, held = 1 if exact else options.thin, 0.0, 0, _Held(chains, compact)
        while True:
            for blocks, spent in source.blocks(count - held.count, thin):
                seconds, iterations = seconds + spent, iterations + thin * held.add(blocks, count)
                progress("Sampling", held.count / count)
            room = source.limit * options.thin / iterations
            last = source.stalled or bool(options.draws) or room <= 1
            most_finer = MOST_FOR_ENDS / (count * chains) if refines else 0
            mixing, shortfall, finer = _judge(watched(held.draws()), goal, most_finer, last, executor)
            if may_restart and (source.stalled or any(mixing.rhat > HOPELESS_RHAT)):
                burn_in = source.warm_up(LONGER_BURN_IN * burn_in, executor, progress)
                iterations, held, may_restart = 0, _Held(chains, compact), False
                continue
            if last or max(shortfall, finer) <= 1:
                break
            needed = count * min(max(min(1.15 * shortfall, 4), finer), room)
            most = max(most_kept / chains, count * max(finer, 1))
            step = math.ceil(needed / most)
            held.thin_out(step)
            wanted = min(max(needed, LEAST_GROWTH * count) / step, most)
            count = math.ceil(max(wanted, held.count + 1, LEAST_GROWTH * goal.totals / chains))
            thin *= step

    size = np.where(np.isnan(mixing.size), np.inf, mixing.size)
    diagnostics = Diagnostics(
        converged=shortfall <= 1 and not source.stalled,
        min_ess=min(float(size.min()), count * chains * math.log10(count * chains)),
        max_rhat=float(np.nanmax([1, *mixing.rhat])),
        sampling_cpu_seconds=seconds,
        slowest=mixing.names[size.argmin()],
        chains=chains,
        draws=count,
        iterations=iterations,
        burn_in=burn_in,
        thin=thin,
        exact=exact,
    )
    return held.draws(), diagnostics, mixing


def _judge(
    quantities: Mapping[str, Quantity], goal: Goal, most_finer: float, last: bool, executor: Executor
) -> tuple[Mixing, float, float]:
    """The mixing; how many times more draws convergence needs; and how many times more the ends deserve."""
    headlines = {name: quantity for name, quantity in quantities.items() if quantity.headline}
    mixing, ends = Mixing.of(headlines or quantities, executor), Ends.of(headlines)
    shortfall = max(mixing.shortfall(goal), ends.shortfall(goal))
    finer = min((ends.error / goal.end_error) ** 2, most_finer)
    if finer < LEAST_GROWTH:
        finer = 0
    # The other quantities are many, and are not worth looking at while the headlines need more.
    if (last or max(shortfall, finer) <= 1) and 0 < len(headlines) < len(quantities):
        mixing = Mixing.of(quantities, executor)
        shortfall = max(shortfall, mixing.shortfall(goal))
    return mixing, shortfall, finer


def _affordable(goal: Goal, per_draw: int, options: ChainOptions) -> tuple[Goal, float]:
    """The goal that the draws which we can keep could meet, and how many those are."""
    if options.draws:
        return replace(goal, totals=min(goal.totals, goal.others or goal.totals)), np.inf
    fewest = 1.6 * min(goal.totals, goal.others or goal.totals)
    room = max(USUAL_MOST_VALUES / per_draw - SAMPLER_DRAWS, fewest)
    return replace(goal, totals=min(goal.totals, int(room / 1.6))), min(room, KEPT_PER_TOTAL * goal.totals)


class _Held:
    """The draws so far, stored quantity by quantity since that is how they are read."""

    def __init__(self, chains: int, compact: bool) -> None:
        self.chains, self.compact, self.count = chains, compact, 0
        self.arrays: Draws = {}

    def add(self, blocks: list[Draws], room: int) -> int:
        """Append blocks of (draw, ..., chain) that lie side by side in the chains; return their length."""
        start, self.count = self.count, self.count + len(next(iter(blocks[0].values())))
        for name, first in blocks[0].items():
            if (old := self.arrays.get(name)) is None or old.shape[-1] != room:
                narrow = self.compact and first.ndim > 2 and first.dtype == float
                kind = np.float32 if narrow else first.dtype
                self.arrays[name] = np.empty((*first.shape[1:-1], self.chains, room), kind)
                if old is not None:
                    self.arrays[name][..., :start] = old[..., :start]
            parts = [np.moveaxis(block[name], 0, -1) for block in blocks]
            if first.dtype != self.arrays[name].dtype:
                parts = [part.clip(-LARGEST_COMPACT, LARGEST_COMPACT) for part in parts]
            np.concatenate(parts, axis=-2, out=self.arrays[name][..., start : self.count])
        return self.count - start

    def thin_out(self, step: int) -> None:
        """Keep every `step`-th draw, counting back from the latest. It works in place, to save memory."""
        first = (self.count - 1) % step
        self.count = len(range(first, self.count, step))
        for values in self.arrays.values():
            for chain in range(self.chains):
                values[..., chain, : self.count] = values[..., chain, first::step]

    def draws(self) -> Draws:
        return {name: np.moveaxis(values, (-2, -1), (0, 1)) for name, values in self.arrays.items()}
