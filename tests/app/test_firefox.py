"""The main paths in the system's Firefox, which Playwright cannot drive."""

import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.app.conftest import PATIENCE
from tests.app.tab import EXAMPLES


class Firefox:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads

    def until(self, condition):
        return Wait(self.driver, timeout=PATIENCE, interval=0.3).until(lambda driver: condition())

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def __getitem__(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def open(self, *names):
        self["#chooser"].send_keys("\n".join(str(EXAMPLES / name) for name in names))

    def state(self):
        return self["#page[aria-busy=false] #work:not([data-state=running])"].get_attribute("data-state")

    def total(self):
        assert self.state() == "done"
        return self["#card :is(.total, .headline)"].text

    def report(self, name):
        self["#report"].click()
        path = self.downloads / name
        self.until(lambda: path.exists() and "</html>" in path.read_text("utf-8", "replace"))
        return path.read_text("utf-8")


@pytest.fixture(scope="module")
def launched(need, tmp_path_factory):
    program = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    folder, downloads = tmp_path_factory.mktemp("firefox"), tmp_path_factory.mktemp("downloads")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,  # Firefox is to reach nothing but the test's server.
    }
    driver = Marionette(
        bin=program,
        app="fxdesktop",
        port=port,
        headless=True,
        prefs=preferences,
        workspace=str(folder),
        gecko_log=str(folder / "firefox.log"),
        startup_timeout=PATIENCE,
    )
    try:
        driver.start_session({"strictFileInteractability": False})
        driver.set_window_rect(width=1280, height=900)
        yield Firefox(driver, downloads)
    finally:
        driver.cleanup()


@pytest.fixture
def firefox(launched, server):
    driver = launched.driver
    driver.switch_to_window(driver.open(type="tab", focus=True)["handle"])
    driver.navigate(server.address)
    assert launched[".welcome"].is_displayed()
    return launched


def test_a_season_is_changed_reloaded_and_reported(firefox):
    firefox["#example"].click()
    before = firefox.total()
    firefox["[data-stratum='13']"].click()
    firefox["#menu button"].click()
    total = firefox.total()
    assert firefox[".previous strong"].text == before

    firefox.driver.refresh()
    assert firefox.total() == total
    assert firefox["#changes .chip"].text.startswith("Drop trial 13")
    firefox.until(lambda: firefox["#charts img"].get_property("naturalWidth"))

    firefox["aside details:has(#set-level) summary"].click()
    firefox["#set-level"].send_keys(Keys.END, Keys.BACK_SPACE)
    assert "90% interval" in firefox.report("example-report.html")


def test_logs_become_a_report(firefox):
    firefox.open(*(f"logs/{name}.csv" for name in ("catch", "visits", "releases", "recaptures")))
    while firefox.state() == "problem":
        firefox[".question [data-action=remedy]"].send_keys(Keys.ENTER)
    assert "used" in firefox["#account summary"].text
    assert firefox.total() in firefox.report("catch-report.html")


def test_tag_records_give_abundance_by_length(firefox):
    firefox.open("lake.csv")
    assert firefox.state() == "problem"
    firefox[".question [value=closed]"].click()
    assert firefox.total().startswith("Population")
    assert "length" in firefox["#sections"].text
