"""Every `python` and `sh` block of the manual runs, in order, in a folder that holds the examples."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import recapture
from recapture.cli.main import app

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
            continue
        for line in block.replace("\\\n", " ").splitlines():
            if words := shlex.split(line, comments=True):
                assert words[0] == "recapture", line
                outcome = command(*words[1:])
                assert outcome.status == 0, f"{line}\n{outcome.err}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_reference_lists_every_command_function_and_option_of_fit():
    commands = typer.main.get_command(app).commands
    flags = [flag for parameter in commands["fit"].params for flag in parameter.opts if flag.startswith("--")]
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    quoted = {word for span in re.findall(r"`(.+?)`", reference) for word in span.split()}
    assert {*commands, *flags, *recapture.__all__} - quoted == set()


def test_the_page_on_r_runs(tmp_path, need):
    rscript = need(shutil.which("Rscript"), "R")
    blocks = re.findall(
        r"^```r\n(.*?)^```", (ROOT / "docs" / "r.md").read_text("utf-8"), re.MULTILINE | re.DOTALL
    )
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "page.R").write_text("".join(blocks))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [rscript, "page.R"], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert (done.returncode, "$median" in done.stdout) == (0, True), done.stderr
