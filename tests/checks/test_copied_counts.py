import numpy as np
import pandas as pd
import pytest

import recapture
from recapture.options.fitting import FitOptions
from recapture.season.checks.copied_counts import copied_counts
from recapture.season.data.trapping import Trapping
from recapture.season.table.reading import read_seasons

MARKED = [700, 1000, 250, 300, 1900, 2600, 180, 650, 450, 300, 170, 400]
RECAPTURED = [3, 30, 30, 30, 30, 30, 6, 6, 6, 6, 6, 2]


def table_of(marked, recaptured):
    strata = 1 + np.arange(len(recaptured))
    return pd.DataFrame({"stratum": strata, "marked": marked, "recaptured": recaptured, "unmarked": 50})


def streaks(table, **log):
    return copied_counts(Trapping(read_seasons(table, FitOptions(), **log)))


def copied(fit):
    return [warning for warning in fit.warnings if "too alike" in warning]


def test_a_fit_names_the_trials_of_a_log_that_share_a_count():
    weeks = pd.DataFrame({"date": pd.date_range("2000-02-05", periods=3, freq="7D"), "unmarked": 50})
    days = pd.Timestamp("2000-02-05") + pd.to_timedelta([0, 7, 8, 9, 10, 11, 14, 15, 16, 17, 18, 20], "D")
    log = pd.DataFrame({"date": days, "marked": MARKED, "recaptured": RECAPTURED})[::-1]
    (warning,) = copied(recapture.fit(weeks, "pooled", trial_log=log, seed=1))
    assert "from 2000-02-12 to 2000-02-16, of 1,000, 250, 300, 1,900 and 2,600 marks, each have 30" in warning
    assert len(warning.notice.place.strata) == 10
    rest = recapture.fit(weeks, "pooled", trial_log=log, drop_marks=warning.notice.place.strata, seed=1)
    assert not copied(rest)


def test_the_rows_of_a_table_are_trials_too():
    assert streaks(table_of(MARKED, RECAPTURED)) == [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10]]


def test_a_trial_that_was_filled_down_a_week_is_noticed():
    assert streaks(table_of(300, [25] * 7 + [19])) == [list(range(7))]


@pytest.mark.parametrize("recaptured", [[0] * 20 + [1], [50] * 20, [5, 5, 5, 5, 7]])
def test_counts_that_are_often_alike_are_not_doubted(recaptured):
    assert not streaks(table_of(50, recaptured))


def test_equal_counts_that_only_sorting_brought_together_are_not_doubted():
    log = pd.DataFrame({"stratum": 1, "marked": 100, "recaptured": [10, 7, 12, 10, 9, 13, 11, 8] * 4})
    assert not streaks(pd.DataFrame({"stratum": [1, 2], "unmarked": 50}), trial_log=log)


def test_luck_seldom_raises_the_warning_among_many_small_trials():
    counts = np.random.default_rng(1).binomial(40, 0.08, (30, 200))
    assert sum(bool(streaks(table_of(40, season))) for season in counts) <= 1


def test_the_classical_estimates_warn_too():
    assert copied(recapture.classical_estimates(table_of(MARKED, RECAPTURED)))
