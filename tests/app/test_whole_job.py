import re
import shutil

import pytest
from playwright.sync_api import expect

import recapture
from tests.app.tab import EXAMPLES, SMALL


class Mouse:
    def __init__(self, tab):
        self.tab = tab

    def press(self, target):
        target.click()

    def pick(self, target, text):
        target.select_option(label=text)

    def open(self, *paths):
        with self.tab.page.expect_file_chooser() as asked:
            self.press(self.tab["#open"])
        asked.value.set_files(paths)


class Keyboard(Mouse):
    def press(self, target):
        self.tab.tab_to(target)
        self.tab.press("Space" if target.get_attribute("type") == "checkbox" else "Enter")

    def pick(self, target, text):
        self.tab.tab_to(target)
        self.tab.page.keyboard.type(text)


WAYS = pytest.mark.parametrize(("way", "width"), [(Mouse, 390), (Keyboard, 1280)])


@WAYS
def test_from_the_knights_landing_export_to_a_report(new_tab, shared, way, width):
    tab = new_tab(width)
    user = way(tab)
    user.open(shared / "data/raw/knights_landing.zip")
    tab.reaches("problem")
    assert not re.search("--|recapture-upload", tab["#messages"].inner_text())
    for answer in (
        "Count 'chinook salmon'",
        "Count 'natural'",
        "Set them aside",
        "Leave out the 'hatchery' trials",
    ):
        user.press(tab.button(answer))
        expect(tab.page.get_by_role("button", name=answer, exact=True)).to_have_count(0)
    expect(tab["#account"]).to_contain_text("Set aside")
    user.pick(tab["#set-season"], "2016")
    expect(tab["#set-alone"]).to_be_enabled()
    user.press(tab["#set-alone"])
    total = tab.total()
    assert tab.fits_the_screen()
    report = tab.download(lambda: user.press(tab["#report"])).read_text("utf-8")
    assert total in report
    assert "how the logs were read" in report
    assert "recapture-upload" not in report


@WAYS
def test_from_the_pike_file_to_abundance_by_length(new_tab, shared, way, width):
    tab = new_tab(width)
    user = way(tab)
    user.open(shared / "data/histories/pike.csv")
    tab.reaches("problem")
    user.press(tab.button("No: estimate a closed population"))
    assert tab.total().startswith("Population")
    section = tab["#sections > details"].filter(has_text="Sex and length")
    expect(section.get_by_role("region", name=re.compile("length", re.I)).first).to_be_visible()
    assert tab.is_drawn(section.locator("img").first)
    assert tab.fits_the_screen()
    assert tab.download(lambda: user.press(tab["#tables"])).name == "pike-tables.xlsx"


def test_logs_are_added_one_by_one_and_the_copied_commands_repeat_the_fit(tab, command, monkeypatch):
    logs = [
        shutil.copy(EXAMPLES / f"logs/{name}.csv", tab.folder) for name in ("catch", "visits", "releases")
    ]
    for path in [*logs, shutil.copy(EXAMPLES / "logs/recaptures.csv", tab.folder)]:
        tab.open(path)
        expect(tab["#roles summary"]).to_contain_text(re.split(r"[\\/]", path)[-1])
    expect(tab["#work"]).not_to_have_attribute("data-state", "running")
    while tab[".question"].count():
        tab[".question [data-action=remedy]"].first.click()
        expect(tab["#page[aria-busy=false] #work"]).not_to_have_attribute("data-state", "running")
    tab.choose("periods", "month")
    tab.reaches("done")
    expect(tab["#asked"]).to_contain_text("2024-04-01 to")
    assert "reason" in tab.download("[data-download=account]").read_text()
    mean = recapture.load(tab.download("#fit"))["total_unmarked"].mean

    monkeypatch.chdir(tab.folder)
    importing, fitting = tab.copied()
    assert command(*importing).status == 0
    assert command(*fitting, "--json").json["total"]["unmarked"]["mean"] == mean


def test_a_forecast_has_its_bulletin(tab):
    tab["#example"].click()
    tab["#analysis"].select_option("forecast")
    tab.type("draws", "100")
    tab.type("as_of", "18")
    tab.type("target", "200000")
    headline = tab.total()
    expect(tab["main"]).to_contain_text("200,000")
    bulletin = tab.download("#report")
    assert bulletin.name == "example-bulletin.html"
    assert headline in bulletin.read_text("utf-8")


def test_each_site_keeps_its_own_strata(tab):
    header, *rows = SMALL.splitlines()
    tab.drop(
        "sites.csv", "\n".join([f"site,{header}", *(f"{s},{r}" for s in ("Deer", "Mill") for r in rows)])
    )
    tab.reaches("done")
    expect(tab["#sections"]).to_contain_text("Mill")
    tab.choose("site", "Mill")
    tab["[aria-label='Drop trial Mill:2']"].check()
    tab.reaches("done")
    expect(tab["#card h2"]).to_have_text("Unmarked fish at Mill")
    tab.choose("site", "Deer")
    tab["#set-alone"].check()
    tab.reaches("done")
    expect(tab["[aria-label='Drop trial Deer:2']"]).not_to_be_checked()
    assert "--drop-marks" not in tab.copied()[0]


def test_a_saved_fit_opens_and_its_priors_are_checked(small):
    total = small.total()
    small.open(small.download("#fit"))
    expect(small["#saved"]).to_be_visible()
    assert small.total() == total
    assert small["#strata input"].count() == 0
    small["#set-sensitivity"].check()
    small.type("level", "0.8")
    small.reaches("done")
    expect(small["#sensitivity"]).to_contain_text("narrower")
    expect(small[".interval"]).to_contain_text("80% interval")
    assert small.copied() == [["fit", "small-fit.nc", "--level", "0.8", "--sensitivity"]]


@pytest.mark.parametrize(
    ("analysis", "names"),
    [
        ("removal", ["reaches"]),
        ("survival", ["detections", "sites"]),
        ("escapement", ["carcass-chops", "carcass-covariates", "carcass-histories"]),
    ],
)
def test_each_kind_of_file_gets_its_own_analysis(tab, command, monkeypatch, analysis, names):
    tab.open(*(EXAMPLES / f"{name}.csv" for name in names))
    tab.type("draws", "50")
    headline = tab.total()
    expect(tab["#analysis"]).to_have_value(analysis)
    assert tab.is_drawn(tab["#sections img"].first)
    assert "recapture-upload" not in tab.download("#report").read_text("utf-8")
    (arguments,) = tab.copied()
    assert {f"{name}.csv" for name in names} <= set(arguments)
    monkeypatch.chdir(EXAMPLES)
    assert headline in " ".join(command(*arguments).out.split())
