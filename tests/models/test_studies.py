"""The studies that score the default model, and their cheapest findings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import recapture
from benchmarks import accuracy, rival, simulation
from benchmarks.rivers import River, simulate_river
from benchmarks.studies import FIRST_SITES, SIX_SITES, run_cases

pytestmark = pytest.mark.study


def test_crps_is_its_definition():
    draws = np.random.default_rng(1).normal(size=50)
    direct = abs(draws - 0.3).mean() - abs(draws[:, None] - draws).mean() / 2
    assert accuracy.crps(draws, 0.3) == pytest.approx(direct)


@pytest.mark.parametrize(
    ("sites", "counts"), [(FIRST_SITES, [43, 41, 38, 42, 36]), (SIX_SITES, [45, 49, 46, 47, 44])]
)
def test_the_protocol_keeps_its_cases(shared, sites, counts):
    tasks = [case.task for site in sites for case, _ in accuracy.site_cases(site, shared / "data", 0)]
    assert [tasks.count(task) for task in accuracy.TASKS] == counts


def test_a_late_start_ruins_btspas_and_not_smooth(shared):
    cases = [case for case, _ in accuracy.site_cases("battle-creek", shared / "data", 0)]
    late = [case for case in cases if case.task == "late start"][:8]
    smooth, btspas = (
        pd.DataFrame([row for case in late for row in accuracy.run_case("", case, [], model, seed=1)])
        for model in ("alone", "btspas")
    )
    assert smooth["score"].mean() < btspas["score"].mean() / 2
    # A quick fit can miss a long tail's end threefold, so any end within reach of the limit is drawn again.
    for case, ratio in zip(late, smooth["upper"] / smooth["truth"], strict=True):
        if ratio > accuracy.ABSURD / 10:
            (precise,) = accuracy.run_case("", case, [], "alone", seed=1, draws=80_000)
            assert not precise["absurd"]


def test_the_total_is_covered_when_floods_move_fish_and_spoil_the_trap():
    """The chance of 12 or more misses in 60 is 0.003 at 92% coverage, and 0.89 at 74%."""
    rows = [row for seed in range(60) for row in simulation.run_season("flow", seed)]
    assert sum(not row["lower"] <= 1 <= row["upper"] for row in rows) < 12


def test_the_rival_learns_what_flow_does():
    flow = np.geomspace(200, 5000, 20)
    recaptured = np.round(100_000 / (1 + flow / 50))
    table = pd.DataFrame({"stratum": range(20), "marked": 100_000, "recaptured": recaptured, "unmarked": 9})
    (season,) = recapture.read_seasons(table.assign(flow=flow))
    draws = rival.predict_recaptures(
        (season.without(range(12, 20)),), 0, season.marked, np.random.default_rng(1)
    )
    assert np.median(draws, axis=0) == pytest.approx(recaptured, rel=0.05)


@pytest.mark.parametrize(("exposed", "share"), [(False, 1), (True, 5 / 7)])
def test_exposed_marks_pass_while_the_trap_is_out(exposed, share):
    river = replace(simulation.CALM, outages="weekdays", exposed=exposed, marks=100_000)
    table, truth = simulate_river(river, np.random.default_rng(1))
    assert table["recaptured"].sum() / table["marked"].sum() == pytest.approx(0.06 * share, rel=0.05)
    assert table["unmarked"].sum() / truth["unmarked"] == pytest.approx(0.06 * 5 / 7, rel=0.15)


def test_most_of_a_grouped_catch_is_unassigned():
    table, truth = simulate_river(River(groups=True), np.random.default_rng(1))
    assert truth["fry"] + truth["smolt"] == truth["unmarked"]
    assert table["unassigned"].sum() > table["fry"].sum() + table["smolt"].sum()


def test_a_study_takes_up_where_it_left_off(tmp_path):
    run_cases({"a": lambda: [{"value": 1}]}, tmp_path / "cases", 1)
    found = run_cases({"a": lambda: [{"value": -1}], "b": lambda: [{"value": 2}]}, tmp_path / "cases", 1)
    assert list(found["value"]) == [1, 2]
