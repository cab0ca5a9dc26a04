"""Whether another visit, or another removal pass, is worth making.

Outcomes are simulated, and each is given its exact posterior under the textbook model: capture that is
constant over passes, or that has its own value on each visit, with the priors 1/N and uniform.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, gammaln

from recapture.arrays import Floats, Integers
from recapture.counting import check_count
from recapture.display import terminal, words
from recapture.errors import InputError
from recapture.notices import Setting

OUTCOMES = 400
_FURTHER = 3
_MOST = 30
# A visit is worth making if it narrows an interval that misses the target by at least this share.
_WORTHWHILE = 0.15
_VAST = 20
_POINTS, _TAIL = 1000, 1e-7


@dataclass(frozen=True)
class Effort:
    """How a study of this many visits would turn out. `relative_width` is the median over its outcomes."""

    visits: int
    share_handled: float
    relative_width: float
    chance: float


@dataclass(frozen=True)
class MoreVisits:
    """The study as planned or made, then with further visits. `relative_width` is that of the first."""

    relative_width: float
    efforts: tuple[Effort, ...]
    is_removal: bool
    target: float
    level: float
    verdict: str
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        rows = [
            [
                str(effort.visits),
                words.whole_percent(effort.share_handled),
                words.number(effort.relative_width, 2) if np.isfinite(effort.relative_width) else "no limit",
                words.whole_percent(effort.chance),
            ]
            for effort in self.efforts
        ]
        headers = [
            "Passes" if self.is_removal else "Visits",
            "Handled",
            "Median relative width",
            "Chance of target",
        ]
        basis = (
            f"The width is that of the {words.interval_title(self.level)} over the population, in {OUTCOMES} "
            f"simulated outcomes; the target is {self.target:g}. It takes all animals to be equally easy "
            "to catch. The default model does not, so its intervals are wider, and gain more from a third "
            f"or fourth {'pass' if self.is_removal else 'visit'}."
        )
        return terminal.paragraphs(
            terminal.wrapped(self.verdict), terminal.table(headers, rows), terminal.wrapped(basis)
        )


def planned(
    population: int, visits: int, capture: float, is_removal: bool, target: float, level: float
) -> MoreVisits:
    """From a guess at the population, and at the share of it that one visit catches."""
    visits = check_count(Setting("passes" if is_removal else "visits"), visits, 2, _MOST)
    if not 0 < capture < 1:
        raise InputError(Setting("capture") + f" is {capture:g}, but must lie between 0 and 1.")
    sizes, chances = np.full(OUTCOMES, population), np.full(OUTCOMES, capture)
    return _continued(sizes, chances, [], visits, is_removal, target, level)


def after_catches(catches: Sequence[object], target: float, level: float) -> MoreVisits:
    """From the passes made so far, with the population and its capture drawn from their posterior."""
    counts = [check_count(Setting("catches"), catch) for catch in catches]
    if not 2 <= len(counts) <= _MOST or not any(counts):
        raise InputError(Setting("catches") + f" needs from 2 to {_MOST} passes, and some catch.")
    generator = np.random.default_rng(0)
    sizes, chances = _posterior(np.array([counts]), None)
    drawn = generator.choice(sizes[0], OUTCOMES, p=chances[0]).astype(int)
    capture = generator.beta(sum(counts) + 1, len(counts) * drawn - np.cumsum(counts).sum() + 1)
    return _continued(drawn, capture, counts, len(counts), True, target, level)


def _continued(
    sizes: Integers,
    capture: Floats,
    made: list[int],
    visits: int,
    is_removal: bool,
    target: float,
    level: float,
) -> MoreVisits:
    generator = np.random.default_rng(1)
    new, caught = np.zeros((2, OUTCOMES, visits + _FURTHER), int)
    new[:, : len(made)] = made
    for visit in range(len(made), new.shape[1]):
        handled = new.sum(axis=1)
        new[:, visit] = generator.binomial(sizes - handled, capture)
        caught[:, visit] = new[:, visit] + generator.binomial(handled, capture)
    efforts = []
    for count in range(visits, new.shape[1] + 1):
        grid, chances = _posterior(new[:, :count], None if is_removal else caught[:, :count])
        below = np.cumsum(chances, axis=1)
        lower, median, upper = (
            grid[np.arange(OUTCOMES), (below >= share).argmax(axis=1)]
            for share in ((1 - level) / 2, 0.5, (1 + level) / 2)
        )
        handled = new[:, :count].sum(axis=1)
        widths = (upper - lower) / np.maximum(median if made else sizes, 1)
        widths = np.where((handled == 0) | (upper > _VAST * median / 2 + _VAST), np.inf, widths)
        typical = float(np.quantile(widths, 0.5, method="inverted_cdf"))
        efforts.append(
            Effort(count, float(np.median(handled / sizes)), typical, float((widths <= target).mean()))
        )
    verdict = _verdict(efforts, "pass" if is_removal else "visit", target)
    return MoreVisits(efforts[0].relative_width, tuple(efforts), is_removal, target, level, verdict)


def _posterior(new: Integers, caught: Integers | None) -> tuple[Floats, Floats]:
    """Sizes and their chances, as (outcome, size). Without `caught`, the new animals were removed."""
    coarse = np.geomspace(1, 1e4 * (new.sum(axis=1) + 10), _POINTS, axis=1).round() - 1
    _, chances = _on_grid(coarse, new, caught)
    # The posterior of a large study lies between a few of those points, so look again there.
    below, outcomes = np.cumsum(chances, axis=1), np.arange(len(new))
    first = np.maximum((below > _TAIL).argmax(axis=1) - 1, 0)
    last = np.minimum((below > 1 - _TAIL).argmax(axis=1) + 1, _POINTS - 1)
    fine = np.geomspace(coarse[outcomes, first] + 1, coarse[outcomes, last] + 1, _POINTS, axis=1).round() - 1
    return _on_grid(fine, new, caught)


def _on_grid(unseen: Floats, new: Integers, caught: Integers | None) -> tuple[Floats, Floats]:
    """Each point stands for the whole numbers since the one before, and a repeated point for none."""
    handled = new.sum(axis=1, keepdims=True)
    sizes = np.maximum(handled + unseen, 1)
    logs = gammaln(sizes) - gammaln(unseen + 1)
    if caught is None:
        logs += betaln(
            handled + 1, new.shape[1] * sizes - np.cumsum(new, axis=1).sum(axis=1, keepdims=True) + 1
        )
    else:
        logs += sum(gammaln(sizes - catch[:, None] + 1) for catch in caught.T) - new.shape[1] * gammaln(
            sizes + 2
        )
    chances = np.exp(logs - logs.max(axis=1, keepdims=True))
    chances *= np.diff(unseen, prepend=unseen[:, :1] - 1)
    return sizes, chances / chances.sum(axis=1, keepdims=True)


def _verdict(efforts: list[Effort], visit: str, target: float) -> str:
    now, after = efforts[0].relative_width, efforts[1].relative_width
    enough = next((effort.visits for effort in efforts if effort.relative_width <= target), None)
    if now <= target:
        return f"Another {visit} is not needed: {efforts[0].visits} typically meet the target."
    goal = (
        f"It takes {enough} to meet the target." if enough else f"Even {efforts[-1].visits} miss the target."
    )
    if not np.isfinite(after):
        return f"One more {visit} would typically still set no upper limit. {goal}"
    if not np.isfinite(now):
        return f"Another {visit} is worth it: it would typically set an upper limit. {goal}"
    worth = "is worth it" if after <= max(target, (1 - _WORTHWHILE) * now) else "adds little"
    return f"Another {visit} {worth}: it narrows the interval by about {1 - after / now:.0%}. {goal}"
