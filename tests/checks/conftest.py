import functools
from pathlib import Path

import pandas as pd
import pytest

import recapture


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture(scope="session")
def trinity(shared):
    return pd.read_csv(shared / "data" / "trinity-2003-chinook.csv")


@pytest.fixture(scope="session")
def trinity_fit(trinity):
    """Trinity under a model, with or without the failed trial of week 41."""

    @functools.cache
    def fit(model, cleaned=False):
        jumps = [22, 39] if model in ("smooth", "btspas") else []
        return recapture.fit(trinity, model, jump_after=jumps, drop_marks=[41] * cleaned, seed=1)

    return fit


@pytest.fixture(scope="session")
def season_fit(examples):
    return recapture.fit(examples / "season.csv", seed=1)


@pytest.fixture(scope="session")
def table():
    """A small season with these recaptures."""

    def build(recaptured, marked=400, **columns):
        strata = range(1, len(recaptured) + 1)
        return pd.DataFrame(
            {"stratum": strata, "marked": marked, "recaptured": recaptured, "unmarked": 200} | columns
        )

    return build
