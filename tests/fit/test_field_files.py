"""Real seasons fit with no tuning."""

import pytest

import recapture

SEASONS = {
    "trinity-2003-chinook.csv": {},
    "trinity-2003-chinook-clips.csv": {"clip_share": 0.25, "starts_after": {"hatchery": 22}},
    "north-fork-2009-chinook-clips.csv": {"clip_share": 0.25, "starts_after": {"hatchery_age0": 22}},
    "trinity-2003-steelhead.csv": {
        "groups": "wild_age0,wild_age1,hatchery_age1",
        "starts_after": {"hatchery_age1": 11},
    },
    "conne-1987-smolts.csv": {},
    "fallback-adults.csv": {"available": "40/66"},
    "harrison-2011-chinook.csv": {},
    "weir-sockeye.csv": {},
    "marsh-creek-2013-chinook-daily-lags.csv": {},
    "mill-creek-2023-chinook-daily.csv": {},
}
KNIGHTS_LANDING = "knights-landing-1996-2025-chinook.csv"


def test_no_single_season_file_is_left_out(shared):
    files = (shared / "data").glob("*.csv")
    assert {file.name for file in files if not file.read_text().startswith("season")} == set(SEASONS)


@pytest.mark.parametrize("model", ["smooth", "btspas"])
@pytest.mark.parametrize("file", SEASONS)
def test_converges(shared, file, model):
    fit = recapture.fit(shared / "data" / file, model, seed=1, **SEASONS[file])
    assert fit.converged, fit.diagnostics
    assert fit.diagnostics.max_rhat <= 1.01
    assert fit.diagnostics.min_ess >= 1000
    assert fit["total_unmarked"].ess >= 4000


@pytest.mark.parametrize("model", ["smooth", "btspas", "pooled"])
@pytest.mark.parametrize(
    ("season", "reason"), [(1997, "no recapture"), (1999, "no recapture"), (2002, "no catch")]
)
def test_a_season_that_says_nothing_is_refused_with_the_reason(shared, command, model, season, reason):
    outcome = command(
        "fit", shared / "data" / KNIGHTS_LANDING, "--model", model, "--season", season, "--alone"
    )
    assert (outcome.status, outcome.out) == (2, "")
    assert f"Season {season} has {reason}" in outcome.err
