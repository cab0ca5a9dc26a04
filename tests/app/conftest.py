import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

PATIENCE = int(
    os.environ.get("PAGE_PATIENCE", 300)
)  # Seconds. The first fit may have to compile the sampler.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`recapture app` on a free port, with a temporary folder of its own."""
    scratch = tmp_path_factory.mktemp("server")
    arguments = [sys.executable, "-m", "recapture", "app", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    terminal = tmp_path_factory.mktemp("terminal") / "errors.txt"
    with (
        terminal.open("w") as errors,
        subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=errors, text=True, env=environment
        ) as process,
    ):
        try:
            address = process.stdout.readline().strip()
            port = int(address.rstrip("/").rpartition(":")[2])
            yield SimpleNamespace(
                address=address, port=port, scratch=scratch, process=process, terminal=terminal
            )
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def browser(need):
    from playwright.sync_api import expect, sync_playwright

    chromium = need(shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def context(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport={"width": 1280, "height": 720}, permissions=permissions) as made:
        made.set_default_timeout(PATIENCE * 1000)
        yield made


@pytest.fixture
def new_tab(context, server, tmp_path):
    """Open the page. No script may fail, nothing may load from elsewhere, and the terminal stays quiet."""
    from tests.app.tab import Tab

    asked, errors = [], []
    printed = server.terminal.read_text()

    def open_tab(width=None):
        page = context.new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        if width:
            page.set_viewport_size({"width": width, "height": 720})
        page.goto(server.address)
        page.wait_for_selector(".welcome")
        return Tab(page, tmp_path)

    yield open_tab
    for page in context.pages:
        page.close()
    assert not errors
    assert all(address.removeprefix("blob:").startswith((server.address, "data:")) for address in asked)
    assert "Traceback" not in server.terminal.read_text().removeprefix(printed)


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def small(tab):
    """A tab that holds the fit of a small season."""
    from tests.app.tab import SMALL

    tab.drop("small.csv", SMALL)
    tab.reaches("done")
    return tab
