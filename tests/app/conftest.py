import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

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
    environment = os.environ | {"TMPDIR": str(scratch), "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = process.stdout.readline().strip()
            port = int(address.rstrip("/").rpartition(":")[2])
            yield SimpleNamespace(address=address, port=port, scratch=scratch, process=process)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def browser(need):
    from playwright.sync_api import expect, sync_playwright

    chromium = need(shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=180_000)  # The first fit may have to compile the sampler.
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture
def new_tab(browser, server):
    """Open the page. In the end no tab may have had a script fail, or asked for anything from elsewhere."""
    context = browser.new_context(
        viewport={"width": 1280, "height": 720}, permissions=["clipboard-read", "clipboard-write"]
    )
    context.set_default_timeout(180_000)
    asked, errors = [], []
    context.on("request", lambda request: asked.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error))

    def open_tab():
        page = context.new_page()
        page.goto(server.address)
        page.wait_for_selector(".welcome")
        return page

    yield open_tab
    context.close()
    assert not errors
    assert all(address.startswith((server.address, "data:")) for address in asked)
