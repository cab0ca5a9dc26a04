import numpy as np
import pandas as pd
import pytest

import recapture
from recapture.season.data.years import year_in


@pytest.mark.parametrize(
    "name", ["BY21", "by_21", "brood 21", "Brood year '21", "springBY21", "BY21_fall", "chinook_2021"]
)
def test_a_year_is_found_in_a_name(name):
    assert year_in(name).year == 2021


@pytest.mark.parametrize("name", ["fry_21", "goby_21", "GOBY21", "fry_by_50mm", "brood 1", "by_210", "age10"])
def test_other_numbers_are_not_years(name):
    assert year_in(name) is None


@pytest.mark.parametrize("names", [["98", "99", "00", "01"], ["WY98", "WY99", "WY00", "WY01"]])
def test_a_trend_runs_across_the_turn_of_the_century(names):
    table = pd.DataFrame({"season": np.repeat(names, 2), "stratum": [1, 2] * 4, "marked": 9000})
    table = table.assign(recaptured=[4500, 4501] * 4, unmarked=np.repeat([1, 2, 4, 8], 2) * 10_000)
    trend = recapture.fit(table, "pooled", seed=1).trend()
    assert trend.yearly_change_in_these_seasons.median == pytest.approx(1, abs=0.02)
