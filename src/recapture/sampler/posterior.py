"""What the sampler is handed: a model is these arrays, never code."""

from typing import NamedTuple

import numpy as np

from recapture.arrays import Floats, Integers

# The logits at which a tabled sample's log likelihood is given.
TABLE_START, TABLE_STEP, TABLE_POINTS = -14.0, 0.1, 221


class Rows(NamedTuple):
    """The Gaussian prior, as a sparse matrix: each row times (unknowns, -1) is Normal(0, its sd).

    Rows are sorted by variance: those of variance k end at `ends[k + 1]`, after `ends[0]` rows with sd 1.
    The density's normaliser is taken to be the product of the rows' own, which holds when each row introduces
    one new unknown or one observation.
    """

    starts: Integers
    unknowns: Integers
    weights: Floats
    ends: Integers


class Variances(NamedTuple):
    """The priors of the standard deviations.

    Above `lower[k]`, the log density of sd k is `terms[k]` times (log sd, sd^-2, sd^-1, sd, sd^2).
    """

    lower: Floats
    terms: Floats


class Likelihood(NamedTuple):
    """Counts whose means are sums of terms, each a weight times a product of factors.

    The factors are, in order: the inverse logit of each unknown in `logits`; one minus each of those; the
    exponential of each unknown in `logs`; for each pair (mean, log sd) of unknowns in `intervals`, the
    Normal probability between `bounds`; and the product of each pair of earlier factors in `products`.

    Counts come in samples. A sample with `released` above 0 is multinomial, and `missed` of its fish were
    in none of its counts. In any other the counts are Poisson. Each `*_starts` array slices the level below.

    The multinomial samples flagged in `tabled` each have a row of `tables`, in order. It replaces the
    binomial log likelihood of the sample's total, as a function of the logit of a fish's chance of being
    counted. The counts, given their total, stay multinomial.
    """

    logits: Integers
    logs: Integers
    intervals: Integers
    bounds: Floats
    products: Integers
    factors: Integers
    term_starts: Integers
    weights: Floats
    count_starts: Integers
    counts: Floats
    sample_starts: Integers
    released: Floats
    missed: Floats
    tabled: Integers
    tables: Floats


SUM, PRODUCT, QUOTIENT, EXP, EXPM1, LOG, EXPIT, LOG_EXPIT = range(8)


class Tape(NamedTuple):
    """Any other part of the log density, as a list of arithmetic steps whose results are called nodes.

    The first nodes hold the unknowns in `inputs`. The rest come in stages, each with one operation on nodes
    of earlier stages: `left`, and `right` if it takes two. A sum is its constant, plus `weights` times
    the nodes in `addends`, both from `left` up to `right`.

    The log density is `multiples` times the nodes in `added`, plus `counts` times the logs of those in
    `logged`.
    """

    inputs: Integers
    operations: Integers
    stage_starts: Integers
    left: Integers
    right: Integers
    constants: Floats
    addends: Integers
    weights: Floats
    added: Integers
    multiples: Floats
    logged: Integers
    counts: Floats


class Posterior(NamedTuple):
    """A model to sample. `start` and `start_sd` are rough guesses at the unknowns and standard deviations.

    `tiers` is 0 for most unknowns, and higher for those on which many hang. It affects only the speed.
    """

    rows: Rows
    variances: Variances
    likelihood: Likelihood
    tape: Tape
    start: Floats
    start_sd: Floats
    tiers: Integers


def indices(values: object) -> Integers:
    """Unsigned, so that compiled code need not allow for negative indices."""
    return np.array(values, np.uint32, order="C")


def starts_of(lengths: object) -> Integers:
    return indices(np.concatenate([[0], np.cumsum(np.asarray(lengths))]))


def owners(starts: Integers) -> Integers:
    """For each item, the number of the slice that holds it."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def sample_of_term(likelihood: Likelihood) -> Integers:
    return owners(likelihood.sample_starts)[owners(likelihood.count_starts)]


def factor_count(likelihood: Likelihood) -> int:
    return (
        2 * len(likelihood.logits)
        + len(likelihood.logs)
        + len(likelihood.intervals)
        + len(likelihood.products)
    )
