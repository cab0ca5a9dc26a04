import math
from functools import cache

import numpy as np
import pytest
from scipy import stats

from recapture import InputError, design_visits, petersen
from recapture.counting import recapture_chances
from recapture.planning.visits import Study


def test_agrees_with_simulated_studies():
    population, marked, caught, studies = 500, 120, 150, 4000
    plan = design_visits(population, marked=marked, caught=caught).plan

    @cache
    def width(recaptured):
        size = petersen(marked, caught, recaptured).population
        return (size.upper - size.lower) / population

    generator = np.random.default_rng(0)
    catches = (generator.choice(population, caught, replace=False) for _ in range(studies))
    widths = np.array([width((catch < marked).sum()) for catch in catches])
    allowed = 4 * math.sqrt(0.25 / studies)
    assert 0.1 < plan.chance < 0.9
    assert (widths <= 0.5).mean() == pytest.approx(plan.chance, abs=allowed)
    assert (
        (widths < plan.relative_width).mean() - allowed
        < 0.5
        < (widths <= plan.relative_width).mean() + allowed
    )


@pytest.mark.parametrize("likelihood", ["hypergeometric", "binomial"])
@pytest.mark.parametrize(
    ("population", "marked", "caught"), [(50, 40, 42), (50, 8, 9), (200, 150, 60), (9, 9, 9)]
)
def test_agrees_with_listing_every_outcome(population, marked, caught, likelihood):
    counts = np.arange(max(0, marked + caught - population), min(marked, caught) + 1)
    chances = stats.hypergeom.pmf(counts, population, marked, caught)
    for target in (0.08, 0.1, 0.14, 0.3, 4):
        study = Study(population, target, likelihood=likelihood)
        widths, plan = np.array([study.width(marked, caught, r) for r in counts]), study.plan(marked, caught)
        assert plan.chance == pytest.approx(chances[widths <= target].sum(), abs=1e-9)
        assert plan.relative_width == min(w for w in widths if chances[widths <= w].sum() >= 0.5)


def test_chances_of_recapture_in_a_large_population():
    counts, chances = recapture_chances(5_000_000, 20_000, 90_000)
    assert chances == pytest.approx(stats.hypergeom.pmf(counts, 5_000_000, 20_000, 90_000), rel=1e-6)


def test_only_the_binomial_approximation_favours_marking():
    def width(marked, caught, likelihood):
        return Study(500, likelihood=likelihood).plan(marked, caught).relative_width

    assert width(50, 100, "hypergeometric") == width(100, 50, "hypergeometric") == (1109 - 345) / 500
    assert width(100, 50, "binomial") < width(50, 100, "binomial")


def test_best_split_spends_about_half_on_each_visit():
    even = design_visits(500, budget=150).plan
    assert (even.marked, even.caught) == (75, 75)
    design = design_visits(10**6, budget=60_000, mark_cost=5, catch_cost=0.5)
    assert design.plan.marked == pytest.approx(6000, rel=0.06) and design.plan.cost <= 60_000
    for marked in (3000, 4500, 7500, 9000):
        assert design.study.plan(marked, 120_000 - 10 * marked).relative_width > design.relative_width


@pytest.mark.parametrize(("population", "chance", "mark_cost"), [(50, 0.5, 1), (120, 0.5, 1), (60, 0.9, 3)])
def test_no_smaller_budget_meets_the_target(population, chance, mark_cost):
    design = design_visits(population, target=0.4, chance=chance, mark_cost=mark_cost)
    assert design.plan == design.smallest and design.plan.chance >= chance
    for budget in range(1 + mark_cost, int(design.plan.cost)):
        assert design.study.plan(*design.study.best_split(budget)).chance < chance


def test_one_visit_can_be_fixed():
    design = design_visits(1000, marked=100)
    assert design.plan.marked == 100 and design.plan.chance >= 0.5
    assert design.study.plan(100, design.plan.caught - 1).chance < 0.5
    assert design_visits(1000, caught=100, budget=400, mark_cost=2).plan.marked == 150
    hopeless = design_visits(1000, marked=3)
    assert hopeless.smallest is None and "No such study" in hopeless.warnings[0]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"marked": 501}, "from 1 to 500"),
        ({"marked": 5, "caught": 5, "budget": 20}, "already fix the cost"),
        ({"budget": 1}, "covers both visits"),
        ({"target": 25}, "write 0.5"),
        ({"chance": 80}, "write 0.8"),
        ({"mark_cost": 0}, "above 0"),
    ],
)
def test_bad_input(options, said):
    with pytest.raises(InputError, match=said):
        design_visits(500, **options)


def test_command(command, tmp_path):
    given = ("design", "visits", "--population", 500, "--marked")
    assert command(*given, 50, "--caught", 100, "--json").json["relative_width"] == 1.528
    assert "Robson-Regier" in command(*given, 50).out
    poor = command(*given, 5, "--caught", 9, "--json", "--plot", tmp_path / "plan.png")
    assert poor.json["relative_width"] is None and "no estimate" in poor.err
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")
