"""Values from BTSPAS, JAGS and direct draws. Their standard error is joined to ours; three are allowed."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import recapture
from recapture.sampler.convergence import quantile_size

SHARES = np.array([0.025, 0.5, 0.975])
# A reference's standard error, in units of sd over the root of its effective draws.
ERRORS = np.array([4, 1.25, 4])
# BTSPAS rounds U where we draw it, which shows in Conne's many small strata. This is what rounding adds to
# the median, with its standard error, from long runs of our two JAGS models: `btspas_rounded` and `btspas`.
ROUNDING = {"Conne, free": (155, 58)}
TRINITY, JUMPS = "trinity-2003-chinook.csv", {"drop_marks": [41], "jump_after": [22, 39]}
STEELHEAD = {"groups": ["wild_age0", "wild_age1", "hatchery_age1"], "starts_after": {"hatchery_age1": 11}}


def middle_weeks(table):
    return table.query("23 <= stratum <= 36")


def effort_ignored(table):
    return table.query("season == 2013").drop(columns="effort")


FITS = {
    "pooled": (TRINITY, "pooled", {"drop_marks": [41]}),
    "stratified": (TRINITY, "stratified", {}, middle_weeks),
    # The usual draws are too few to measure the error of this long tail: its estimate can be out by half.
    "hierarchical": (TRINITY, "hierarchical", {"drop_marks": [41], "draws": 8000}),
    "jumps": (TRINITY, "btspas", JUMPS),
    "flow": (TRINITY, "btspas", JUMPS | {"covariate": "logflow"}),
    "gap": (TRINITY, "btspas", JUMPS | {"drop_marks": [24, 25, 41], "drop_catch": [24, 25]}),
    "Battle Creek": ("battle-creek-2004-2025-chinook.csv", "btspas", {}, effort_ignored),
    "Conne, free": ("conne-1987-smolts.csv", "btspas", {}),
    "Conne, log-normal": ("conne-1987-smolts.csv", "btspas", {"travel": "lognormal"}),
    "fall-back": ("fallback-adults.csv", "btspas", {"available": "40/66"}),
    "steelhead": ("trinity-2003-steelhead.csv", "btspas", STEELHEAD),
}
# The fit, the total, its three quantiles, its sd and the reference's effective draws.
ROWS = [
    ("pooled", "unmarked", (3_882_400, 4_033_950, 4_193_500), 79_450, 1_000_000),
    ("stratified", "unmarked", (2_277_200, 2_574_200, 2_979_400), 179_100, 1_000_000),
    ("hierarchical", "unmarked", (5_063_700, 5_723_100, 7_539_300), 600_000, 95_000),
    ("jumps", "unmarked", (5_045_900, 5_670_600, 6_873_200), 473_600, 3400),
    ("flow", "unmarked", (5_073_000, 5_696_500, 6_964_300), 485_800, 1000),
    ("gap", "unmarked", (4_174_200, 5_018_700, 7_279_800), 858_800, 1700),
    ("Battle Creek", "unmarked", (33_700, 57_000, 91_500), 14_700, 2000),
    ("Conne, free", "unmarked", (64_200, 70_500, 77_600), 3470, 1800),
    ("Conne, log-normal", "unmarked", (65_200, 70_500, 76_900), 3010, 2600),
    ("fall-back", "unmarked", (15_700, 19_800, 24_100), 2140, 900),
    ("steelhead", "unmarked", (4_203_000, 6_099_000, 9_949_000), 1_474_000, 670),
    ("steelhead", "wild_age0", (695_000, 1_327_000, 3_085_000), 641_000, 930),
    ("steelhead", "wild_age1", (769_000, 1_169_000, 2_050_000), 331_000, 780),
    ("steelhead", "hatchery_age1", (2_545_000, 3_530_000, 5_284_000), 711_000, 790),
]


@pytest.fixture(scope="module")
def fits(shared):
    @cache
    def fitted(name):
        file, model, options, *changes = FITS[name]
        table = shared / "data" / file
        for change in changes:
            table = change(pd.read_csv(table))
        return recapture.fit(table, model, seed=1, **options)

    return fitted


def quantiles_and_errors(draws):
    found = np.quantile(draws, SHARES)
    step = np.sqrt(SHARES * (1 - SHARES) / quantile_size(np.stack([draws] * len(SHARES)), found))
    return found, (np.quantile(draws, SHARES + step) - np.quantile(draws, SHARES - step)) / 2


@pytest.mark.parametrize(
    ("name", "total", "expected", "sd", "size"), ROWS, ids=[" ".join(r[:2]) for r in ROWS]
)
def test_totals(fits, name, total, expected, sd, size):
    assert fits(name).converged
    found, errors = quantiles_and_errors(fits(name).quantity(f"total_{total}"))
    shift, shift_error = ROUNDING.get(name, (0, 0))
    z = (found + shift - expected) / np.hypot(np.hypot(errors, shift_error), ERRORS * sd / np.sqrt(size))
    assert abs(z).max() < 3, (found, z)


@pytest.mark.parametrize(
    ("name", "mean"), [("capture_noise", 0.666), ("run_curve", 0.489), ("run_noise", 0.710)]
)
def test_standard_deviations_on_trinity(fits, name, mean):
    """BTSPAS had 2,000 effective draws of its slowest quantity."""
    found = fits("jumps")[name]
    assert found.mean == pytest.approx(mean, abs=3 * found.sd * np.sqrt(1 / found.ess + 1 / 2000))


def test_slope_of_flow_on_trinity(fits):
    found = fits("flow")["slope[logflow]"]
    tolerance = 3 * 0.17 * np.sqrt(1 / found.ess + 1 / 1000) + 0.005
    assert (found.mean, found.sd) == pytest.approx((0.05, 0.17), abs=tolerance)


def test_one_pooled_sample():
    table = pd.DataFrame({"stratum": [1], "marked": 50, "recaptured": 10, "unmarked": 90})
    fit = recapture.fit(table, "pooled", draws=25_000, seed=1)
    total, draws = fit["total_unmarked"], fit.quantity("total_unmarked")
    assert total.mean == pytest.approx(459, abs=3 * 144.603 / np.sqrt(draws.size))
    assert total.sd == pytest.approx(
        144.603, abs=3 * ((draws - 459) ** 2).std() / 289.2 / np.sqrt(draws.size)
    )
    assert total.mode == pytest.approx(386, abs=0.1 * total.sd)  # A kernel estimate, with a small bias.
    found, errors = quantiles_and_errors(draws)
    assert (abs(found - [262, 432, 816]) <= 3 * errors + 1).all()  # Quantiles of whole numbers move by one.
    assert fit["total_population"].median == total.median + 50
