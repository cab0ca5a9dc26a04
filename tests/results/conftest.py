from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import recapture
from recapture import Model, parts

EXAMPLES = Path(__file__).parents[2] / "examples"
HOSTILE = "=1+1 <script>alert(1)</script> $x_{$"
WEEKS = {"marked": 100, "recaptured": [10, 12, 9, 8, 14, 10], "unmarked": [20, 60, 150, None, 80, 10]}
DAYS = pd.date_range("2024-02-26", periods=6)


def designs():
    lags = {
        "marked": 100,
        "lag0": [6, 5, 0, 7, 6, 5],
        "lag1": [4, 3, 5, 4, 3, 0],
        "unmarked": [9, 60, 90, 99, 40, 8],
    }
    dated = [
        pd.DataFrame(
            {"season": f"{year}-{year - 1999}", "stratum": pd.date_range(start, periods=6, freq="7D"), **lags}
        )
        for year, start in [(2020, "2020-12-14"), (2021, "2021-12-27"), (2022, "2022-12-19")]
    ]
    custom = Model(
        run=parts.SplineRun(), capture=parts.LogitCapture(capture_noise=parts.HalfNormal(0.1234567))
    )
    groups = {"groups": "fry,smolt"}
    hostile = pd.DataFrame(
        {"stratum": range(1, 7), **WEEKS, "m3/s": [1, 4, 2, 8, 5, 7], "crew": [HOSTILE, "b"] * 3}
    )
    hostile = pd.concat([hostile.assign(season=name) for name in (HOSTILE, "@b")])
    extremes = {"marked": [20, 20, 20, 0, 20], "recaptured": [0, 20, 0, 0, 1], "unmarked": [0, 15, 0, 0, 2]}
    return {
        "weekly": (EXAMPLES / "season.csv", {"covariate": "log(flow)^2", "drop_marks": [18], "run_end": 28}),
        "seasons": (EXAMPLES / "fry-and-smolts.csv", groups),
        "one of several": (EXAMPLES / "fry-and-smolts.csv", {"season": 2022, **groups}),
        "lags": (pd.DataFrame({"stratum": DAYS, **lags}), {"available": "40/66", "two_sites": True}),
        "dated seasons": (pd.concat(dated), {"travel": "lognormal"}),
        "new year": (pd.DataFrame({"stratum": [50, 51, 52, 1, 2, 3], **WEEKS}), {"model": "stratified"}),
        "parts": (pd.DataFrame({"stratum": range(1, 7), **WEEKS}), {"model": custom, "stratum_days": 3}),
        "hostile": (hostile, {"covariate": ["m3/s", "crew"]}),
        "extremes": (pd.DataFrame({"stratum": range(1, 6), **extremes}), {}),
    }


@pytest.fixture(scope="session")
def fit_of():
    """Short fits of made-up data, by the name of their design."""

    @cache
    def fit(name):
        source, options = designs()[name]
        return recapture.fit(source, **options, seed=1, chains=4, draws=60, burn_in=150)

    return fit


@pytest.fixture(params=list(designs()))
def any_fit(request, fit_of):
    return fit_of(request.param)


@pytest.fixture(scope="session")
def census():
    """A fit in which every fish is caught, so that the right answers are arithmetic."""

    def fit(strata, counts, **options):
        table = pd.DataFrame({"stratum": strata, "marked": 10, "recaptured": 10, "unmarked": counts})
        known = dict.fromkeys(strata, 1)
        return recapture.fit(table, "stratified", known_p=known, seed=1, chains=2, draws=20, **options)

    return fit


@pytest.fixture
def table(tmp_path, monkeypatch):
    """A small table in the working folder."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"stratum": range(1, 7), **WEEKS}).to_csv("trap.csv", index=False)
    return Path("trap.csv")


@pytest.fixture(scope="session")
def hostile_text():
    return HOSTILE
