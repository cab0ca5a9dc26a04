"""How the unknowns of higher tiers shift the guide's mean in a lower one. Compiled; works in place."""

from typing import NamedTuple

from recapture.arrays import Floats, Integers
from recapture.sampler.compiling import helper
from recapture.sampler.lanes import View, broadcast


class Coupling(NamedTuple):
    """Rows that join a tier to those above it; tier t has those from `tiers[t]` up to `tiers[t + 1]`.

    A row's offset is its `weights` times its `unknowns`, which are of higher tiers. The offset times the
    row's precision, times each of its `multiples`, is taken from the shift at each of its `entries`.
    """

    tiers: Integers
    variances: Integers
    starts: Integers
    unknowns: Integers
    weights: Floats
    entry_starts: Integers
    entries: Integers
    multiples: Floats


@helper
def shift(coupling: Coupling, tier: int, precisions: View, x: View, factor: View, offsets: View) -> None:
    for r in range(coupling.tiers[tier], coupling.tiers[tier + 1]):
        offset = broadcast(0.0)
        for e in range(coupling.starts[r], coupling.starts[r + 1]):
            offset += coupling.weights[e] * x[coupling.unknowns[e]]
        offsets[r] = offset
        offset *= precisions[coupling.variances[r]]
        for e in range(coupling.entry_starts[r], coupling.entry_starts[r + 1]):
            factor[coupling.entries[e]] -= coupling.multiples[e] * offset


@helper
def add_gradient(
    coupling: Coupling,
    tier: int,
    precisions: View,
    offsets: View,
    adjoint: View,
    gradient: View,
    precision_gradient: View,
) -> None:
    """`shift` run backwards: from the gradient in the shifts, to those in the unknowns and precisions."""
    for r in range(coupling.tiers[tier], coupling.tiers[tier + 1]):
        pull = broadcast(0.0)
        for e in range(coupling.entry_starts[r], coupling.entry_starts[r + 1]):
            pull -= coupling.multiples[e] * adjoint[coupling.entries[e]]
        precision_gradient[coupling.variances[r]] += pull * offsets[r]
        pull *= precisions[coupling.variances[r]]
        for e in range(coupling.starts[r], coupling.starts[r + 1]):
            gradient[coupling.unknowns[e]] += coupling.weights[e] * pull
