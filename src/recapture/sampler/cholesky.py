"""The guide's sparse Cholesky factor L, its solves and its derivative. Compiled; works in place.

The guide's shift is stored as one more row of its precision, so factorising also finds the guide's mean.
Each column holds its diagonal first, inverted, and that extra row last.
"""

from typing import NamedTuple

from recapture.arrays import Floats, Integers
from recapture.sampler.elementary import log
from recapture.sampler.lanes import Lanes, View, broadcast, helper, sqrt


class Pattern(NamedTuple):
    """Where L has entries, and the entry that each product of two in a column updates."""

    starts: Integers
    rows: Integers
    targets: Integers


class Precision(NamedTuple):
    """`fixed`, plus precision k times the `values` at `entries` up to `ends[k]`, for k from 1."""

    fixed: Floats
    entries: Integers
    values: Floats
    ends: Integers


@helper
def factorise(pattern: Pattern, matrix: Precision, precisions: View, factor: View) -> None:
    for e in range(len(matrix.fixed)):
        factor[e] = matrix.fixed[e]
    for k in range(1, len(matrix.ends)):
        precision = precisions[k]
        for e in range(matrix.ends[k - 1], matrix.ends[k]):
            factor[matrix.entries[e]] += precision * matrix.values[e]
    update = 0
    for j in range(len(pattern.starts) - 1):
        diagonal, end = pattern.starts[j], pattern.starts[j + 1]
        # The square root is kept off the path from one column to the next.
        inverse = 1.0 / factor[diagonal]
        root = sqrt(inverse)
        factor[diagonal] = root
        for a in range(diagonal + 1, end - 1):
            ratio = factor[a] * inverse
            for b in range(a, end):
                factor[pattern.targets[update]] -= ratio * factor[b]
                update += 1
            factor[a] *= root
        factor[end - 1] *= root


@helper
def log_jacobian(pattern: Pattern, factor: View) -> Lanes:
    """-log det L."""
    total, product = broadcast(0.0), broadcast(1.0)
    for j in range(len(pattern.starts) - 1):
        product *= factor[pattern.starts[j]]
        if j % 16 == 15:
            total, product = total + log(product), broadcast(1.0)
    return total + log(product)


@helper
def colour(pattern: Pattern, factor: View, white: View, x: View) -> None:
    """x = mean + L^-T white, followed by the constant -1."""
    size = len(pattern.starts) - 1
    x[size] = -1.0
    for j in range(size - 1, -1, -1):
        value = white[j]
        for e in range(pattern.starts[j + 1] - 1, pattern.starts[j], -1):
            value -= factor[e] * x[pattern.rows[e]]
        x[j] = value * factor[pattern.starts[j]]


@helper
def whiten(pattern: Pattern, factor: View, x: View, white: View) -> None:
    """The inverse of `colour`."""
    for j in range(len(pattern.starts) - 1):
        value = x[j] / factor[pattern.starts[j]]
        for e in range(pattern.starts[j] + 1, pattern.starts[j + 1]):
            value += factor[e] * x[pattern.rows[e]]
        white[j] = value


@helper
def pull_back(pattern: Pattern, factor: View, gradient: View) -> None:
    """Turn a gradient in x into one in the white values."""
    for j in range(len(pattern.starts) - 1):
        value = gradient[j] * factor[pattern.starts[j]]
        gradient[j] = value
        for e in range(pattern.starts[j] + 1, pattern.starts[j + 1] - 1):
            gradient[pattern.rows[e]] -= factor[e] * value


@helper
def add_precision_gradient(
    pattern: Pattern, matrix: Precision, factor: View, x: View, gradient: View, adjoint: View, result: View
) -> None:
    """Add how the density changes with each precision through x and det L, the white values held fixed.

    This is `factorise` run backwards. `gradient` is the one in the white values.
    """
    update = len(pattern.targets)
    for j in range(len(pattern.starts) - 2, -1, -1):
        diagonal, end = pattern.starts[j], pattern.starts[j + 1]
        root, pull = factor[diagonal], gradient[j]
        for e in range(diagonal + 1, end):
            adjoint[e] = -pull * x[pattern.rows[e]]
        for a in range(end - 2, diagonal, -1):
            total, entry = broadcast(0.0), factor[a]
            for b in range(end - 1, a - 1, -1):
                update -= 1
                updated = adjoint[pattern.targets[update]]
                total += updated * factor[b]
                adjoint[b] -= updated * entry
            adjoint[a] -= total
        total = -pull * x[j] - root
        for e in range(diagonal + 1, end):
            adjoint[e] *= root
            total -= adjoint[e] * factor[e]
        adjoint[diagonal] = 0.5 * root * total
    for k in range(1, len(matrix.ends)):
        total = broadcast(0.0)
        for e in range(matrix.ends[k - 1], matrix.ends[k]):
            total += adjoint[matrix.entries[e]] * matrix.values[e]
        result[k] += total
