import base64
import html
import io
import re
import shlex
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

import recapture
from recapture.display import words


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def test_every_design_gets_a_whole_report_that_repeats_it(any_fit, tmp_path, monkeypatch, command):
    page = any_fit.report_html(target=100)
    assert "could not be drawn" not in page
    assert page.count("<img") >= 4
    assert not re.search(r'<script|(src|href)="(?!data:|#)', page)
    assert all(html.escape(str(prior)) in page for prior, _ in any_fit.priors.values())
    assert "Do not report these numbers" in page

    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_bytes(base64.b64decode(re.search(r'data:text/csv;base64,([^"]+)', page)[1]))
    recipe = html.unescape(re.sub("</?span>", "", re.search(r"<pre>(.*)</pre>", page, re.DOTALL)[1]))
    if recipe.startswith("recapture"):
        command(*shlex.split(recipe)[1:], "--save", "again.nc")
        again = recapture.load("again.nc")
    else:
        exec(recipe, names := {})
        again = names["fit"]
    np.testing.assert_array_equal(again.draws["unmarked"], any_fit.draws["unmarked"])


@pytest.mark.parametrize(
    ("design", "name"),
    [
        ("new year", "boxes"),
        ("extremes", "run-log"),
        ("extremes", "boxes"),
        ("seasons", "run-log"),
        ("seasons", "groups:2021"),
        ("dated seasons", "travel:2021-22"),
    ],
)
def test_plots_that_the_report_leaves_out(fit_of, design, name):
    fit, image = fit_of(design), io.BytesIO()
    fit.view().figure(name)().savefig(image, format="pdf")
    assert image.getvalue().startswith(b"%PDF")


def test_the_run_shows_gaps_as_gaps_in_order_of_time(fit_of):
    fit = fit_of("new year")
    top, bottom = recapture.plots.run(fit).axes
    np.testing.assert_array_equal(lines(top)["Median"].get_ydata(), np.median(fit.fish(), axis=(0, 1)))
    assert [label.get_text() for label in bottom.get_xticklabels()] == ["50", "51", "52", "1", "2", "3"]
    (gap,) = next(c for c in bottom.collections if c.get_label() == "No catch data").get_paths()
    assert gap.vertices[:4, 0].mean() == bottom.get_xticks()[3]


def test_trials_are_on_the_footing_of_p_and_outliers_are_flagged():
    recaptured = [100, 104, 50, 97, 2, 101, 99, 95]
    gear = [1, 1, 0.5, 1, 1, 1, 1, 1]
    table = pd.DataFrame(
        {"stratum": range(8), "marked": 1000, "recaptured": recaptured, "unmarked": 50, "gear": gear}
    )
    fit = recapture.fit(table, drop_marks=[7], seed=1, draws=200)
    drawn = lines(recapture.plots.capture(fit).axes[0])
    assert drawn["Trial and interval"].get_ydata() == pytest.approx([0.1, 0.104, 0.1, 0.097, 0.101, 0.099])
    assert drawn["Likely failed"].get_ydata() == pytest.approx([0.002])
    assert drawn["Trial set aside"].get_ydata() == pytest.approx([0.095])


def test_borrowed_seasons_are_marked(fit_of):
    drawn = lines(recapture.plots.seasons(fit_of("seasons")).axes[0])
    assert drawn["No trial: capture probability borrowed"].get_xdata().tolist() == [2021]


def test_tables_hold_the_fits_numbers(any_fit, tmp_path):
    last = any_fit.trapping.labels[-1]
    workbook = pd.read_excel(any_fit.save_tables(tmp_path / "t.xlsx"), sheet_name=None, engine="openpyxl")
    text = pd.read_csv(any_fit.save_tables(tmp_path / "t.csv"))
    for frame in (workbook["Capture"], text[text.table == "capture"], any_fit.tables()["capture"]):
        assert len(frame) == len(any_fit.trapping)
        assert float(frame["upper"].iloc[-1]) == pytest.approx(any_fit[f"capture_probability[{last}]"].upper)
    assert workbook["Totals"]["median"][0] == any_fit[any_fit.outline.total_name("unmarked")].median
    assert not text.converged.any()


def test_users_text_stays_text(fit_of, tmp_path, hostile_text):
    fit, asked = fit_of("hostile"), {"derive": {"{=1}": "-unmarked"}}
    book = openpyxl.load_workbook(fit.save_tables(tmp_path / "t.xlsx", **asked))
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {hostile_text, "{=1}"} <= {cell.value for cell in cells}
    assert all(cell.data_type != "f" for cell in cells)
    text = pd.read_csv(fit.save_tables(tmp_path / "t.csv", **asked))
    assert set(text.season.dropna()) == {f"'{hostile_text}", "'@b"}
    assert set(text.formula.dropna()) == {"'-unmarked"}
    assert "<script" not in fit._repr_html_()


def test_lack_of_fit_is_among_the_cautions():
    table = pd.DataFrame({"stratum": range(4), "marked": 500, "recaptured": [10, 90] * 2, "unmarked": 50})
    opening = recapture.fit(table, "pooled", seed=1, draws=200).report_html().partition("<nav>")[0]
    assert "lack of fit in the recaptures (Bayesian p-value &lt; 0.001)" in opening


def test_a_fit_shows_itself(fit_of):
    fit = fit_of("weekly")
    for shown in (str(fit), html.unescape(fit._repr_html_())):
        assert all(cell in shown for cell in words.median_and_interval(fit["total_unmarked"]))
        assert all(warning in shown for warning in fit.warnings)


def test_the_report_fits_a_phone_and_loads_nothing(fit_of, tmp_path, need):
    from playwright.sync_api import sync_playwright

    chromium = need(shutil.which("chromium"), "Chromium")
    address, requests = fit_of("hostile").report(tmp_path / "report.html").as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 360, "height": 700}
        )
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        with page.expect_download() as download:
            page.get_by_text("save the data").click()
        assert len(pd.read_csv(download.value.path())) == 12
    assert [url for url in requests if not url.startswith("data:")] == [address]
