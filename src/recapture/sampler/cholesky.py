"""The guide's sparse factors L D L', their solves and their derivative. Compiled; works in place.

The guide's shift is stored as one more row of its precision, so factorising also finds the guide's mean.
Each column holds its entry of D^-1/2 in place of L's 1, and that extra row last.
"""

from typing import NamedTuple

from recapture.arrays import Floats, Integers
from recapture.sampler.compiling import helper, kernel
from recapture.sampler.elementary import log
from recapture.sampler.lanes import Lanes, View, broadcast, sqrt, view
from recapture.sampler.unrolling import Traced, unrolled

# A column is worked through in panels of this many entries, which is about what the registers hold.
PANEL = 6


class Pattern(NamedTuple):
    """Where L has entries, and the entry that each product of two in a column updates.

    The pairs (a, b), a <= b, of a column go by a's panel, then by b, then by a. The extra row's product with
    itself goes to one spare entry, after the last.

    Each tier's columns begin at its entry of `tiers`, and their products at its entry of `updates`.
    """

    starts: Integers
    rows: Integers
    targets: Integers
    tiers: Integers
    updates: Integers


class Precision(NamedTuple):
    """`fixed`, plus precision k times the `values` at `entries` up to `ends[k]`, for k from 1."""

    fixed: Floats
    entries: Integers
    values: Floats
    ends: Integers


@helper
def _pairs(width: int, length: int) -> int:
    """How many pairs begin in the first `width` of `length` entries."""
    return width * length - (width * (width - 1) >> 1)


@unrolled(PANEL)
def _eliminate(
    width: int, first: Traced, end: Traced, targets: Traced, update: Traced, factor: Traced, inverse: Traced
) -> Traced:
    """Make the updates that begin in one panel, and divide it by the pivot. What it returns is not used."""
    entries = [factor[first + a] for a in range(width)]
    ratios = [entry * inverse for entry in entries]
    for b in range(width):
        for a in range(b + 1):
            factor[targets[update]] -= ratios[a] * entries[b]
            update += 1
        factor[first + b] = ratios[b]
    for below in (first + width).up_to(end):
        entry, row = factor[below], update + (below - first - width) * width
        for a in range(width):
            factor[targets[row + a]] -= ratios[a] * entry
    return inverse


@helper
def assemble(matrix: Precision, precisions: View, factor: View) -> None:
    for e in range(len(matrix.fixed)):
        factor[e] = matrix.fixed[e]
    for k in range(1, len(matrix.ends)):
        precision = precisions[k]
        for e in range(matrix.ends[k - 1], matrix.ends[k]):
            factor[matrix.entries[e]] += precision * matrix.values[e]


@helper
def factorise(pattern: Pattern, tier: int, factor: View) -> None:
    # Adding 0 widens an index to the type of those that are worked out from it.
    update = pattern.updates[tier] + 0
    for j in range(pattern.tiers[tier], pattern.tiers[tier + 1]):
        first, end = pattern.starts[j] + 1, pattern.starts[j + 1] + 0
        inverse = 1.0 / factor[first - 1]
        factor[first - 1] = sqrt(inverse)
        while first < end:
            width = min(end - first, PANEL)
            _eliminate(width, first, end, pattern.targets, update, factor, inverse)
            first, update = first + width, update + _pairs(width, end - first)


@kernel
def sum_out(pattern: Pattern, tier: int, matrix: Floats) -> None:
    """Factorise one tier, which leaves the precision of those above it in their own columns."""
    factorise(pattern, tier, view(matrix))


@helper
def log_jacobian(pattern: Pattern, factor: View, stretches: View) -> Lanes:
    """Of `colour`, with each unknown first stretched."""
    total, product = broadcast(0.0), broadcast(1.0)
    for j in range(len(pattern.starts) - 1):
        product *= factor[pattern.starts[j]] * stretches[j]
        if j % 16 == 15:
            total, product = total + log(product), broadcast(1.0)
    return total + log(product)


@helper
def colour(pattern: Pattern, tier: int, factor: View, x: View) -> None:
    """Replace a tier's x with mean + L^-T D^-1/2 x. The last of all must be the constant -1."""
    for j in range(pattern.tiers[tier + 1] - 1, pattern.tiers[tier] - 1, -1):
        value = x[j] * factor[pattern.starts[j]]
        for e in range(pattern.starts[j + 1] - 1, pattern.starts[j], -1):
            value -= factor[e] * x[pattern.rows[e]]
        x[j] = value


@helper
def whiten(pattern: Pattern, factor: View, x: View, white: View) -> None:
    """The inverse of `colour`."""
    for j in range(len(pattern.starts) - 1):
        value = x[j]
        for e in range(pattern.starts[j] + 1, pattern.starts[j + 1]):
            value += factor[e] * x[pattern.rows[e]]
        white[j] = value / factor[pattern.starts[j]]


@helper
def pull_back(pattern: Pattern, tier: int, factor: View, gradient: View) -> None:
    """Turn a tier's gradient in x into one in L' x."""
    for j in range(pattern.tiers[tier], pattern.tiers[tier + 1]):
        value = gradient[j]
        for e in range(pattern.starts[j] + 1, pattern.starts[j + 1] - 1):
            gradient[pattern.rows[e]] -= factor[e] * value


@unrolled(PANEL)
def _restore(
    width: int,
    first: Traced,
    end: Traced,
    targets: Traced,
    update: Traced,
    factor: Traced,
    rows: Traced,
    x: Traced,
    push: Traced,
    column: Traced,
) -> Traced:
    """`_eliminate` run backwards. Returns the panel's part of the sum of the column times its adjoint.

    The adjoint takes the factor's place, so the entries are first put aside in `column`, last one first.
    """
    entries, adjoint = [factor[first + a] for a in range(width)], factor
    for a in range(width):
        column[end - first - a] = entries[a]
    own, sums = [push * x[rows[first + a]] for a in range(width)], push.zeros(width)
    direct = list(own)
    for b in range(width):
        for a in range(b + 1):
            updated = adjoint[targets[update]]
            sums[a] += updated * entries[b]
            own[b] -= updated * entries[a]
            update += 1
    for below in (first + width).up_to(end):
        entry, row, total = column[end - below], update + (below - first - width) * width, adjoint[below]
        for a in range(width):
            updated = adjoint[targets[row + a]]
            sums[a] += updated * entry
            total -= updated * entries[a]
        adjoint[below] = total
    total = push.zeros(1)[0]
    for a in reversed(range(width)):
        adjoint[first + a] = own[a] - sums[a]
        total += entries[a] * (direct[a] - sums[a] - sums[a])
    return total


@helper
def differentiate(pattern: Pattern, tier: int, factor: View, x: View, gradient: View, column: View) -> None:
    """How the density changes with each entry of a tier through x and det D, the white values held fixed.

    This is `factorise` run backwards. `gradient` is the one in L' x. The result takes the factor's place:
    a large model's time goes on moving it through memory, and a second array would double that.
    """
    update, adjoint = pattern.updates[tier + 1] + 0, factor
    adjoint[len(pattern.rows)] = 0.0
    for j in range(pattern.tiers[tier + 1] - 1, pattern.tiers[tier] - 1, -1):
        diagonal, end = pattern.starts[j] + 0, pattern.starts[j + 1] + 0
        inverse = factor[diagonal] * factor[diagonal]
        push = -gradient[j] * inverse
        total, last = push * x[j] - inverse, end
        while last > diagonal + 1:
            width = (last - diagonal - 2) % PANEL + 1
            last -= width
            update -= _pairs(width, end - last)
            total -= _restore(
                width, last, end, pattern.targets, update, factor, pattern.rows, x, push, column
            )
        adjoint[diagonal] = 0.5 * total


@helper
def add_precision_gradient(matrix: Precision, adjoint: View, result: View) -> None:
    """`assemble` run backwards."""
    for k in range(1, len(matrix.ends)):
        total = broadcast(0.0)
        for e in range(matrix.ends[k - 1], matrix.ends[k]):
            total += adjoint[matrix.entries[e]] * matrix.values[e]
        result[k] += total
