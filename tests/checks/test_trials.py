import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats
from scipy.special import expit

import recapture

QUICK = {"chains": 4, "draws": 250, "burn_in": 200}
STEADY = [22, 21, 18, 20, 25, 19]
MISTYPED = [22, 190, 18, 20, 25, 19]


def predictions(source, model="smooth", seed=1, **options):
    return recapture.predict_trials(recapture.fit(source, model, seed=seed, **options)).table()


def outliers(found):
    return found.stratum[found.outlier].tolist()


@pytest.mark.parametrize("model", ["smooth", "btspas", "hierarchical"])
def test_week_41_of_trinity_is_flagged_without_being_named(trinity_fit, model):
    fit = trinity_fit(model)
    assert outliers(recapture.predict_trials(fit).table()) == [41]
    verdict = "41 have probably failed" if model == "smooth" else "stratum 41 is an outlier"
    assert any(verdict in text and "drop_marks='41'" in text for text in fit.warnings)


@pytest.mark.parametrize("model", ["smooth", "btspas", "hierarchical"])
def test_a_mistyped_count_is_flagged_though_it_inflates_the_noise(table, model):
    assert outliers(predictions(table(MISTYPED), model)) == [2]


def hierarchical_expectations(others, marked, functions):
    """Of functions of a new trial's p, given the other trials, by summing over a grid of level and sd."""
    step, reach = 0.002, 20_000
    logits = np.arange(-14, 12, step)
    values = [stats.binom.pmf(count, marked, expit(logits)) for count in others]
    padded = np.pad(values + [f(expit(logits)) for f in functions], [(0, 0), (reach, reach)], mode="edge")
    sums, total = 0, 0
    for sd in np.geomspace(0.002, 10, 50):
        bell = stats.norm.pdf(step * np.arange(-reach, reach + 1), scale=sd)
        blurred = signal.fftconvolve(padded, bell[None] / bell.sum(), "valid", axes=1)
        weights = blurred[: len(others)].prod(axis=0) * stats.gamma.pdf(1 / sd, 0.01, scale=100) / sd
        sums, total = sums + blurred[len(others) :] @ weights, total + weights.sum()
    return sums / total


@pytest.mark.parametrize(
    ("recaptured", "marked"),
    [(MISTYPED, 400), ([20000, 21000, 19800, 20500, 20200, 19500], 50_000), ([1, 0, 3, 2, 6, 1], 25)],
)
def test_prediction_matches_the_posterior_without_the_trial(table, recaptured, marked):
    rows = pd.concat(predictions(table(recaptured, marked), "hierarchical", seed)[1:2] for seed in range(6))
    count = recaptured[1]
    tail, edge = (stats.binom.cdf, count) if count < rows.expected.mean() else (stats.binom.sf, count - 1)
    functions = [lambda p: stats.binom.pmf(count, marked, p), lambda p: tail(edge, marked, p)]
    exact = hierarchical_expectations(np.delete(recaptured, 1), marked, functions)
    # Far in the tail one fit's figure has a Monte Carlo error of 7%, so the mean of six has 3%.
    assert [np.exp(rows.score).mean(), rows.p_value.mean() / 2] == pytest.approx(exact, rel=4 * 0.03)


def test_pooled_is_beta_binomial(table):
    found = predictions(table([22, 35, 18, 20, 25, 19]), "pooled")
    others = found.recaptured.sum() - found.recaptured
    exact = stats.betabinom(400, 1 + others, 1 + 2000 - others)
    tails = np.where(
        found.recaptured < found.expected, exact.cdf(found.recaptured), exact.sf(found.recaptured - 1)
    )
    assert found.score.tolist() == pytest.approx(exact.logpmf(found.recaptured))
    assert found.p_value.tolist() == pytest.approx(np.minimum(2 * tails, 1), rel=1e-6)
    assert abs(found.upper - exact.ppf(0.975)).max() <= 1


def test_stratified_trials_say_nothing_of_each_other(table):
    found = predictions(table(MISTYPED), "stratified")
    assert found.p_value.isna().all() and not found.outlier.any()
    assert found.score.tolist() == pytest.approx([-np.log(401)] * 6)


def test_a_trial_at_a_known_p_is_binomial(table):
    found = predictions(table(STEADY), known_p={3: 0.2}, **QUICK)
    assert outliers(found) == [3]
    assert found.score[2] == pytest.approx(stats.binom.logpmf(18, 400, 0.2))


@pytest.mark.parametrize("model", ["smooth", "pooled"])
@pytest.mark.parametrize(("column", "options"), [("gear", {}), ("effort", {"marks_exposed": True})])
def test_a_low_count_that_the_design_explains_is_not_flagged(table, model, column, options):
    counts = [200, 210, 50, 190, 205, 195, 200, 198]
    explained = table(counts, 2000, **{column: [1, 1, 0.25, 1, 1, 1, 1, 1]})
    found = predictions(explained, model, **options, **QUICK)
    assert outliers(found) == [] and found.expected[2] == pytest.approx(50, rel=0.1)
    assert 3 in outliers(predictions(table(counts, 2000), model, **QUICK))


@pytest.mark.parametrize("options", [{"available": "40/66"}, {"prior": {"capture_noise": "fixed(0.2)"}}])
def test_other_parts_keep_the_flag(table, options):
    assert outliers(
        predictions(table([22, 190, 18, 20, 25, 19, 23, 21, 17, 22]), "hierarchical", **options, **QUICK)
    ) == [2]


def test_with_lags_a_trial_is_its_total(table):
    season = table([0] * 12, lag0=[24] * 5 + [1] + [24] * 6, lag1=[16] * 5 + [0] + [16] * 5 + [0])
    found = predictions(season.drop(columns="recaptured"), **QUICK)
    assert outliers(found) == [6]
    assert found.expected[5] == pytest.approx(40, rel=0.2)
    assert found.expected[11] < 0.75 * found.expected[10]


def test_among_seasons_the_warning_names_the_season(table):
    seasons = pd.concat(
        [table(STEADY, season=2020), table(MISTYPED, season=2021), table(STEADY, season=2022)]
    )
    assert any("drop_marks='2021:2'" in text for text in recapture.fit(seasons, seed=1, **QUICK).warnings)
    assert outliers(predictions(seasons, season=2021, **QUICK)) == [2]
    assert outliers(predictions(seasons, season=2022, **QUICK)) == []


def test_three_trials_are_too_few_to_judge(table):
    assert predictions(table([20, 190, 21]), **QUICK).p_value.isna().all()


def test_many_outliers_make_one_warning_and_an_example(trinity_fit):
    many, worst = (
        text for text in trinity_fit("pooled").warnings if "outlier" in text or "do not fit" in text
    )
    assert "varies more than the pooled model allows" in many and "stratum 41 is the worst" in worst


@pytest.mark.study
def test_clean_seasons_are_rarely_flagged():
    seasons = (recapture.simulate(recapture.Scenario(strata=15), seed).season for seed in range(60))
    fits = (recapture.fit(season, "hierarchical", seed=1, **QUICK) for season in seasons)
    flagged = sum(any("outlier" in text for text in fit.warnings) for fit in fits)
    assert flagged <= stats.binom.ppf(0.999, 60, 0.025)
