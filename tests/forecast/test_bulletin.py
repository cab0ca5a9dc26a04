import html
import re
import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import recapture
from recapture import InputError
from recapture.display import words
from recapture.season.fit import fit_options
from recapture.season.forecasting.present import known_then

QUICK = {"seed": 1, "chains": 4}
RUN = np.array([2, 9, 30, 80, 140, 150, 90, 40, 12, 3])


def seasons(site="Mill", scale=1):
    return pd.concat(
        pd.DataFrame(
            {"site": site, "season": year, "stratum": pd.date_range(f"{year}-02-05", periods=10, freq="7D")}
        ).assign(marked=300, recaptured=30, unmarked=RUN * size * scale)
        for year, size in [(2022, 1), (2023, 4), (2024, 2)]
    )


@pytest.fixture(scope="module")
def forecast():
    return recapture.forecast(seasons(), as_of="2024-03-06", target=9000, **QUICK)


def test_the_fish_so_far_stop_at_the_exact_day(forecast):
    fish = forecast.fit.fish()
    assert (forecast.as_of, forecast.through()) == (date(2024, 3, 4), date(2024, 3, 6))
    assert forecast.so_far["unmarked"].median == pytest.approx(
        np.median(fish[..., :4].sum(-1) + 3 / 7 * fish[..., 4])
    )


def test_a_bulletin_has_the_past_and_the_earlier_forecasts(forecast):
    tables = forecast.tables()
    assert tables["past_seasons"].season.unique().tolist() == [2022, 2023]
    earlier = tables["earlier_forecasts"].query("name == 'total'").set_index("through")["median"]
    assert earlier[date(2024, 3, 6)] == forecast.total["unmarked"].median
    then = recapture.forecast(seasons(), as_of="2024-02-25", **QUICK).total["unmarked"]
    assert earlier[date(2024, 2, 25)] == pytest.approx(then.median, abs=6 * then.mcse)
    page = html.unescape(forecast.report_html())
    assert all(text in page for text in ("had passed by 6 March 2024", "2 past seasons had from", "Target"))
    assert "could not be drawn" not in page


def test_an_open_ended_forecast_gives_no_upper_limit_in_words(forecast):
    assert "too early" not in forecast.view().text() + forecast.report_html()
    table = seasons().query("season > 2022").assign(marked=[60] + [0] * 19, recaptured=[1] + [0] * 19)
    early = recapture.forecast(table, as_of="2024-02-11", **QUICK)
    total, view = early.total["unmarked"], early.view()
    assert total.upper > 100 * total.lower
    low, high = (words.count(end, 2) for end in np.quantile(early.fit.total(), [0.25, 0.75]))
    for said in (" ".join(view.text().split()), " ".join(view.answer())):
        assert "too early to put an upper limit on the total" in said
        assert f"at least {words.count(total.lower, 2)} (97.5% chance)" in said
        assert f"an even chance of {low} to {high}" in said
        assert words.count(total.upper, 2) not in said
    assert view.record()["total"]["unmarked"] == total


def test_a_few_past_seasons_are_named_in_the_figure(forecast):
    panel = forecast.view().figures()["bulletin"]().axes[0]
    assert {text.get_text() for text in panel.texts} == {"2022", "2023"}


def test_a_group_that_is_absent_all_season_is_not_forecast():
    table = pd.concat([seasons().assign(yearling=np.nan), seasons("Deer").assign(yearling=5)])
    table = table.query("season > 2022").rename(columns={"unmarked": "fry"})
    asked = {"groups": "fry,yearling", "site": "Mill", "as_of": "2024-03-03", "periods": "month"}
    result = recapture.forecast(table, **asked, **QUICK)
    view = result.view()
    assert list(result.total) == ["unmarked", "population", "fry"]
    assert "yearling:" not in view.text()
    assert all(period.groups["yearling"].median is None for period in view.record()["periods"])
    tables = result.tables()
    assert not any("yearling" in tables[name].to_csv() for name in ("forecast", "passage"))
    assert tables["periods"].query("group == 'yearling'")["median"].isna().all()


def broods():
    """Each season has yearlings early and fry late, of different brood years."""
    fry, yearlings = np.r_[0, 0, 0, 0, RUN[2:8]] * 4, np.r_[RUN[3:], 0, 0, 0]
    table = seasons().drop(columns="unmarked").reset_index(drop=True)
    for brood in range(2020, 2024):
        ages = table.season - brood
        table[f"by{brood}"] = np.tile(fry, 3) * (ages == 1) + np.tile(yearlings, 3) * (ages == 2)
    return table, {"by2022": 10 * yearlings.sum(), "by2023": 10 * fry.sum()}


def test_a_brood_is_forecast_from_earlier_broods_of_its_age():
    table, truth = broods()
    groups = "by2020,by2021,by2022,by2023"
    result = recapture.forecast(table, groups=groups, as_of="2024-03-03", periods="month", **QUICK)
    assert result.groups == list(truth)
    for brood, fish in truth.items():
        assert result.total[brood].lower < fish < result.total[brood].upper
    stages = table.assign(old=np.tile(table.by2020[:10], 3), young=np.tile(table.by2021[:10], 3))
    by_stage = recapture.forecast(stages, groups="old,young", as_of="2024-03-03", **QUICK)
    assert result.total["by2023"].median == pytest.approx(by_stage.total["young"].median)
    assert list(result.view().data().filter(like="by")) == groups.split(",")
    # No fry have been caught yet, but they have a forecast for each month.
    april = next(line for line in result.view().text().splitlines() if line.startswith("2024-04-01"))
    assert not april.endswith("-")


@pytest.mark.parametrize("names", ["BY20,BY21,BY22,BY23", "brood 20,brood_21,Brood 2022,brood 23"])
def test_a_brood_with_a_short_year_is_forecast_by_age_too(names):
    table, truth = broods()
    new = dict(zip(table.filter(like="by"), names.split(","), strict=True))
    result = recapture.forecast(table.rename(columns=new), groups=names, as_of="2024-03-03", **QUICK)
    assert len(result.groups) == len(truth)
    for group, fish in zip(result.groups, truth.values(), strict=True):
        assert result.total[group].lower < fish < result.total[group].upper


def test_broods_of_unknown_age_are_refused():
    table = broods()[0].assign(stratum=np.tile(range(1, 11), 3))
    table["season"] = table.season.map({2022: "dry", 2023: "wet", 2024: "yet"})
    with pytest.raises(InputError, match="each season's year"):
        recapture.forecast(table, groups="by2020,by2021,by2022,by2023", as_of=4)


def test_a_saved_forecast_is_shown_with_no_refit(forecast, command, tmp_path, monkeypatch):
    path = forecast.save(tmp_path / "week.nc")
    monkeypatch.delattr("recapture.season.fit.sample")
    loaded = recapture.load(path)
    assert loaded.record() == forecast.record()
    assert (
        command("forecast", path, "--tables", tmp_path / "t.xlsx", "--report", tmp_path / "b.html").status
        == 0
    )
    assert "Run bulletin" in Path(tmp_path / "b.html").read_text(encoding="utf-8")


def test_one_site_is_forecast_and_the_others_future_is_not_used():
    table = pd.concat([seasons(), seasons("Deer", 3)])
    with pytest.raises(InputError, match="one site"):
        recapture.forecast(table, as_of="2024-03-03")
    first = recapture.forecast(table, site="Mill", as_of="2024-03-03", **QUICK)
    table.loc[(table.site == "Deer") & (table.stratum > "2024-03-03"), "recaptured"] = 1
    assert recapture.forecast(table, site="Mill", as_of="2024-03-03", **QUICK).total == first.total
    assert first.learnt_from == [2022, 2023]


def test_nothing_from_after_the_day_moves_the_forecast(forecast):
    table = seasons()
    table.loc[table.stratum >= "2024-03-04", ["recaptured", "unmarked"]] = [3, 90_000]
    other = recapture.forecast(table, as_of="2024-03-06", target=9000, **QUICK)
    assert (other.so_far, other.total) == (forecast.so_far, forecast.total)
    (warning,) = (each for each in forecast.warnings if each.notice.kind == "stratum_cut")
    assert "2024-03-10" in warning


@pytest.mark.parametrize(
    ("through", "effort", "released", "counted"),
    [
        ("2024-03-04", 3 / 7, "2024-03-05", 5),  # The crew has entered three days of this week.
        ("2024-03-04", 4 / 7, "2024-03-05", 4),
        ("2024-03-04", 3 / 7, "2024-03-07", 4),
        ("2024-03-11", 3 / 7, "2024-03-05", 4),  # These may have been the week's last three days.
    ],
)
def test_a_part_week_is_used_only_if_it_ends_by_the_day(through, effort, released, counted):
    table = seasons().query("stratum <= @through")
    table = table.assign(effort=np.where(table.stratum == "2024-03-04", effort, 1))
    log = pd.DataFrame({"date": [released], "marked": 300, "recaptured": 30})
    present = known_then(recapture.read_seasons(table, trial_log=log), fit_options({}), "2024-03-06")
    assert (present.season.counted.sum(), present.season.trials.sum()) == (counted, counted)


@pytest.mark.parametrize("renamed", [-1, 0, 1])
def test_another_sites_future_is_told_by_its_dates_and_not_by_its_seasons_names(renamed):
    deer = seasons("Deer").eval(f"season = season + {renamed}")
    table = recapture.read_seasons(pd.concat([seasons(), deer]))
    present = known_then(table, fit_options({"site": "Mill"}), "2023-03-04")
    assert [season.counted.sum() for season in present.table] == [10, 4, 10, 4]


def test_a_day_within_the_very_first_counts_is_refused():
    with pytest.raises(InputError, match="first counts run to 2022-02-11"):
        recapture.forecast(seasons(), as_of="2022-02-06")


def numbered(site):
    return seasons(site).query("season > 2022").assign(stratum=[*range(1, 11)] * 2)


def test_a_bulletin_takes_the_labels_and_the_trial_log_that_a_fit_does():
    table = pd.concat([numbered("Mill"), numbered("Deer")]).reset_index(drop=True)
    log = pd.concat([table, table.query("stratum == 6")]).drop(columns="unmarked")
    drops = ["3", "6#2", "Deer:2023:2"]
    result = recapture.forecast(
        table.drop(columns=["marked", "recaptured"]),
        trial_log=log,
        site="Mill",
        as_of=6,
        drop_marks=drops,
        **QUICK,
    )
    labels = result.setup.trapping.release_labels
    assert {"Mill:2023:3", "Mill:2024:6"} <= set(labels)
    assert not {"Mill:2024:3", "Deer:2023:2"} & set(labels)
    tables = result.tables()
    assert tables["past_seasons"].season.unique().tolist() == [2023]
    assert tables["earlier_forecasts"].through.unique().tolist() == [2, 3, 4, 5, 6]


def test_a_replay_that_knew_too_little_is_left_out():
    table = numbered("Mill").query("season == 2024").assign(cone=["half"] * 6 + ["full"] * 4)
    result = recapture.forecast(table, as_of=8, covariate="cone", **QUICK)
    assert result.tables()["earlier_forecasts"].through.unique().tolist() == [7, 8]


def test_a_bulletin_by_run_prints_on_one_page(need, tmp_path):
    from playwright.sync_api import sync_playwright

    chromium = need(shutil.which("chromium"), "Chromium")
    table = seasons().query("season > 2022")
    runs = ["fall", "late_fall", "spring", "winter"]
    table["recaptured"] += np.arange(len(table)) % 3
    table = table.assign(**dict.fromkeys(runs, table.unmarked)).drop(columns="unmarked")
    asked = {"as_of": "2024-03-06", "target": 9000, "label": {"Mill": "Mill Creek"}}
    path = recapture.forecast(table, groups=runs, **asked, **QUICK).report(tmp_path / "b.html", author="Crew")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(path.as_uri())
        assert "Mill Creek, season 2024" in page.inner_text("header")
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
