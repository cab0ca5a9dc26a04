"""The kernel leans on Numba's internals, so a Numba that we have not tested must first get a known answer."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import digamma, expit

from recapture.errors import InputError
from recapture.models.builder import Builder
from recapture.models.counts import TABLE_GRID
from recapture.models.part import Part, prior
from recapture.models.priors import Beta, Exponential, Normal, SdPrior
from recapture.sampler.convergence import bulk_size_and_rhat

# The first release that the tests have not been run on. pyproject.toml stops there too.
UNTESTED_NUMBA = (0, 69)


@cache
def require_sound_numba() -> None:
    import numba

    if numba.version_info.short < UNTESTED_NUMBA:
        return
    try:
        if gets_known_answers():
            return
        cause = None
    except Exception as error:
        cause = error
    bound = ".".join(map(str, UNTESTED_NUMBA))
    raise InputError(
        f"The sampler does not work with Numba {numba.__version__}, which is newer than this version of "
        f'recapture. Update recapture, or run: pip install "numba<{bound}"',
        kind="untested_numba",
    ) from cause


@dataclass(frozen=True, kw_only=True)
class _Spread(Part):
    spread: SdPrior = prior(Exponential(3, 0.5), "the sd of the unknowns that no count informs")


def gets_known_answers() -> bool:
    """Whether chains find the exact means of a model that uses each part of the kernel."""
    from recapture.sampler.chains import Chains

    builder, one, first = Builder(), np.ones(1), np.zeros(1, int)
    # Each of these depends on all before it, which gives the factor columns of every length.
    with builder.tier(1):
        linked = builder.draw(Normal(1, 1))
        for count in range(1, 15):
            another = builder.normal(linked, builder.sd(_Spread(), "spread"))
            linked = (linked * count + another) * (1 / (count + 1))
    linked = builder.normal(linked, builder.sd(_Spread(), "spread"))
    tabled, taped, rate = builder.logit_beta(Beta(1, 1)), builder.logit_beta(Beta(1, 1)), builder.flat(1)
    chances = expit(TABLE_GRID)
    table = 3 * np.log(chances) + 9 * np.log1p(-chances)
    share = builder.counts.share(tabled.unknowns)
    builder.counts.multinomial(12 * one, first, 3 * one, one, [share], tables=table[None])
    chance = builder.expression(taped).expit()
    builder.observe(5, chance * chance * (1 - chance))
    builder.counts.poisson(7 * one, first, one, [builder.counts.exponential(rate.unknowns)])
    values = builder.evaluator({"linked": linked, "tabled": tabled, "taped": chance, "rate": rate})
    exact = [1, digamma(4) - digamma(10), 11 / 17, digamma(7), 0.5 + 3 / np.log(20)]

    with ThreadPoolExecutor(1) as executor:
        chains = Chains(builder.posterior(), 4, np.random.SeedSequence(0), executor)
        list(chains.warm_up(300))
        blocks = chains.sample(4000, 1, lambda x, sds, _: np.concatenate([*values(x).values(), sds], axis=1))
        draws = np.concatenate([block for (block,), _ in blocks]).transpose(1, 2, 0)
    size, _ = bulk_size_and_rhat(draws)
    errors = abs(draws.mean(axis=(1, 2)) - exact) / draws.std(axis=(1, 2)) * np.sqrt(size)
    return bool((size > 2000).all() and (errors < 6).all())
