import numpy as np
import pandas as pd
import pytest

import recapture
from recapture import InputError


@pytest.fixture(scope="module")
def comparison(trinity):
    models = "btspas,hierarchical,pooled"
    return recapture.compare(trinity, models, jump_after=[22, 39], drop_marks=[41], seed=1)


def test_the_data_tell_pooled_from_the_rest(comparison):
    table = comparison.table()
    assert table.worse.tolist() == [False, False, True]
    assert table.dic["pooled"] > table.dic["btspas"] + 500
    assert (
        "do not tell" in comparison.verdict
        and "pooled predicts the trials clearly worse" in comparison.verdict
    )


def test_the_standard_error_is_of_the_paired_differences(comparison):
    table = comparison.table()
    gaps = comparison.checks[table.score.idxmax()].trials.score - comparison.checks["pooled"].trials.score
    assert table.behind_se["pooled"] == pytest.approx(np.sqrt(36 * gaps.var(ddof=1)))


def test_an_option_goes_to_the_models_that_take_it(comparison, trinity_fit):
    btspas, _, pooled = comparison.rows
    assert btspas.total.median == trinity_fit("btspas", cleaned=True)["total_unmarked"].median
    assert btspas.notes == () and "without `jump_after`" in pooled.notes[0]


def test_a_model_that_cannot_fit_has_its_reason_in_its_row(command, table, tmp_path):
    season = table([20, 22, 25, 19, 21, 18], clipped=30, unclipped=300).drop(columns="unmarked")
    season.to_csv(path := tmp_path / "clips.csv", index=False)
    outcome = command("compare", path, "--models", "smooth,pooled", "--clip-share", 0.25, "--seed", 1)
    assert "pooled: not fitted. The pooled model cannot tell wild" in outcome.out
    assert "nothing to tell apart" in outcome.out


def test_fits_of_other_observations_are_not_compared(table):
    season = table([20, 22, 25, 19, 21, 18])
    variants = {"a": {}, "b": {}, "catch": {"drop_catch": [2]}, "trial": {"drop_marks": [2]}}
    fits = {name: recapture.fit(season, "pooled", seed=1, **options) for name, options in variants.items()}
    found = recapture.compare_fits(fits).table()
    assert found.dic.notna().tolist() == [True, True, False, False]
    assert found.score.notna().tolist() == [True, True, True, False]


def test_unconverged_fits_are_not_ranked(command, examples):
    outcome = command(
        "compare", examples / "season.csv", "--models", "smooth,pooled", "--draws", 10, "--json"
    )
    assert outcome.status == 3 and all(row["score"] is None for row in outcome.json["models"])


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ("pooled", {}, "two or more"),
        ("pooled,smoth", {}, "Did you mean 'smooth'"),
        ("pooled,stratified", {"jump_after": 5}, "None of these models takes `jump_after`"),
        ("pooled,stratified", {"drop_marks": 99}, "no stratum '99'"),
        ("pooled,smooth", {"prior": {"noise": "fixed(1)"}}, "None of these models takes `prior=.noise"),
        ("pooled,smooth", {"jump_after": 99}, "no stratum '99'"),
    ],
)
def test_refusals(examples, models, options, message):
    with pytest.raises(InputError, match=message):
        recapture.compare(examples / "season.csv", models, draws=20, **options)


def test_more_rivals_need_a_larger_gap(table):
    fit = recapture.fit(season := table([20, 22, 25, 19, 21, 18] * 3), "pooled", seed=1)
    rival = recapture.fit(season, "pooled", seed=2)

    def is_worse(copies):
        found = recapture.compare_fits({"best": fit, **{f"rival {n}": rival for n in range(copies)}})
        gaps = np.resize([1.0, -1.0], 18) * np.sqrt(17) + 2.3  # A paired t of 2.3.
        for name, checks in found.checks.items():
            checks.trials.score[:] = 0 if name == "best" else -gaps
        return found.rows[1].worse

    assert is_worse(1) and not is_worse(4)


def test_totals_are_of_the_seasons_that_every_model_estimates():
    season = pd.DataFrame(
        {"stratum": [1, 2, 3], "marked": 3000, "recaptured": [290, 300, 310], "unmarked": 500}
    )
    table = pd.concat([season.assign(season=2022), season.assign(season=2023, marked=0, recaptured=0)])
    found = recapture.compare(table, "hierarchical,pooled", seed=1).table()
    assert found["median"].tolist() == pytest.approx([15_000, 15_000], rel=0.05)
    assert "leaves out 2023" in found.note["hierarchical"]


def test_single_trials_are_not_scored_against_their_sums():
    log = pd.DataFrame({"stratum": [1, 1, 2, 2], "marked": 100, "recaptured": [10, 14, 9, 12]})
    sums = log.groupby("stratum", as_index=False).sum().assign(unmarked=50)
    fits = {
        "single": recapture.fit(sums[["stratum", "unmarked"]], "pooled", trial_log=log, seed=1),
        "summed": recapture.fit(sums, "pooled", seed=1),
    }
    assert "has other trials" in recapture.compare_fits(fits).table().note["summed"]
