"""The default model's behaviour where nobody fished, and the studies that score it."""

from dataclasses import replace

import numpy as np
import pytest

import recapture
from benchmarks import accuracy, simulation
from recapture import Scenario, simulate


@pytest.fixture(scope="module")
def season():
    return simulate(Scenario(), 1).season


def fish(season, **options):
    return recapture.fit(season, seed=1, **options).fish()


def test_a_declared_start_empties_the_strata_before_it_and_ramps_up_after(season):
    late = season.without(range(9), range(9))
    free, declared = (np.median(fish(late, **more), axis=(0, 1)) for more in ({}, {"run_start": 4}))
    assert not declared[:3].any()
    assert declared[3] < free[3] / 10
    assert (np.diff(declared[3:7]) > 0).all()
    assert declared[9:].sum() == pytest.approx(free[9:].sum(), rel=0.02)


def test_declaring_the_fished_ends_changes_nothing(season):
    assert np.array_equal(fish(season, run_start=1, run_end=30, draws=50), fish(season, draws=50))


def test_days_and_weeks_give_much_the_same_total():
    river = Scenario(strata=140, stratum_days=1, marks=60, capture_noise=0)
    days = simulate(river, 1).season.without(range(56, 70), range(56, 70))

    def weekly(values):
        return values.reshape(20, 7, *values.shape[1:]).sum(axis=1)

    weeks = replace(
        days,
        strata=tuple(range(1, 21)),
        stratum_days=7,
        catch={"unmarked": weekly(days.catch["unmarked"])},
        covariates={},
        **{name: weekly(getattr(days, name)) for name in ("marked", "recaptured")},
        **{name: np.ones(20) for name in ("effort", "gear")},
    )
    by_day, by_week = (np.quantile(fish(each).sum(axis=-1), [0.25, 0.5, 0.75]) for each in (days, weeks))
    assert abs(by_day[1] - by_week[1]) < by_week[2] - by_week[0]


def test_crps_is_its_definition():
    draws = np.random.default_rng(1).normal(size=50)
    direct = abs(draws - 0.3).mean() - abs(draws[:, None] - draws).mean() / 2
    assert accuracy.crps(draws, 0.3) == pytest.approx(direct)


def test_the_protocol_has_its_published_cases(shared):
    seasons = [s for name in accuracy.SITES.values() for s in recapture.read_seasons(shared / "data" / name)]
    tasks = [case.task for season in filter(accuracy.eligible, seasons) for case in accuracy.cases(season)]
    assert [tasks.count(task) for task in accuracy.TASKS] == [43, 41, 38, 42, 36]


def test_a_late_start_ruins_btspas_and_not_smooth(shared):
    seasons = recapture.read_seasons(shared / "data" / accuracy.SITES["Battle Creek"])
    rows = [
        row
        for season in filter(accuracy.eligible, seasons[:8])
        for row in accuracy.run_case("Battle Creek", next(accuracy.cases(season)), [], seed=1)
    ]
    scores = {
        m: np.mean([r["score"] for r in rows if r["model"] == m]) for m in (accuracy.BTSPAS, accuracy.ALONE)
    }
    assert scores[accuracy.ALONE] < scores[accuracy.BTSPAS] / 2
    assert not any(row["absurd"] for row in rows if row["model"] == accuracy.ALONE)


def test_the_total_is_covered_when_floods_move_fish_and_spoil_the_trap():
    """The chance of 12 or more misses in 60 is 0.003 at 92% coverage, and 0.89 at 74%."""
    rows = [row for seed in range(60) for row in simulation.run_season("flow", seed, ("smooth",))]
    assert sum(not row["lower"] <= 1 <= row["upper"] for row in rows if row["method"] == "`smooth`") < 12
