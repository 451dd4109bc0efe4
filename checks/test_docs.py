"""The commands and snippets in the docs run, and their links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def run_commands(binary, tmp_path):
    """Runs a page's bakeoff commands in a folder that holds only the example tables."""
    (tmp_path / "data").symlink_to(ROOT / "data")
    options = {"cwd": tmp_path, "env": {**os.environ, "PATH": f"{binary.parent}:{os.environ['PATH']}"}}

    def run(page):
        lines = [
            line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("bakeoff")
        ]
        assert lines
        return [subprocess.check_output(line, shell=True, text=True, **options) for line in lines]

    return run


def test_the_readme_shows_what_its_command_prints(run_commands):
    """Matrix products round differently on other processors, which can move the network and the close ranks."""
    printed, shown = run_commands("README.md")[0], blocks("README.md", "text")[0]
    assert len(printed.splitlines()) == len(shown.splitlines())
    assert printed.splitlines()[0].split() == shown.splitlines()[0].split()
    now, then = (float(re.findall(r"Expect accuracy of ([\d.]+)%", text)[0]) for text in (printed, shown))
    assert now == pytest.approx(then, abs=0.4)


def test_the_tutorial_runs_and_other_tools_read_its_files(run_commands, tmp_path, monkeypatch):
    run_commands("docs/tutorial.md")
    monkeypatch.chdir(tmp_path)
    assert len(duckdb.sql(blocks("docs/files.md", "sql")[0]).fetchall()) == 12
    names = {}
    exec(blocks("docs/files.md", "python")[0], names)  # noqa: S102
    assert len(names["predictions"]) > len(names["features"]) > 0


@pytest.mark.parametrize("page", ["docs/pipelines.md", "docs/tuning.md", "docs/models.md", "docs/tables.md"])
def test_the_example_settings_are_valid(bakeoff, tmp_path, page):
    (text,) = blocks(page, "toml")
    table = "" if "[[table]]" in text else "[[table]]\npath = 'visits.xlsx'\ntarget = 'dx'\n"
    (tmp_path / "example.toml").write_text(table + text)
    # The settings are checked before the table is opened, so this is the only complaint left.
    assert "cannot read" in bakeoff("gen", tmp_path / "example.toml", check=False).stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    links = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text())
    assert not [link for link in links if "://" not in link and not (page.parent / link).exists()]
