"""The report: in a browser, under hostile names, and against the prediction files."""

import csv
import random
import re
import shlex
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn.metrics import accuracy_score

MODELS = "logistic,tree-coarse,knn-medium,knn-fine,svm-linear,bayes-gaussian"
HOSTILE = ["<script>", "a_b & 5%", "=1+1", "../x", "年齢"]
MARKUP = '<img src=x onerror="alert(1)">\\input{x}'


@pytest.fixture(scope="module")
def wdbc(bakeoff, data, tmp_path_factory):
    """A run whose folder needs quoting in a shell."""
    run = tmp_path_factory.mktemp("runs") / "Ann's run"
    table = data / "tables/wdbc.csv"
    bakeoff("compare", table, "--target", "diagnosis", "--models", MODELS, "--repeats", 2, "--out", run)
    return run


@pytest.fixture(scope="module")
def hostile(bakeoff, tmp_path_factory):
    """A run on a synthetic table whose file, columns, classes and levels all have hostile names."""
    folder, rng = tmp_path_factory.mktemp("hostile"), random.Random(1)
    table = folder / "<b>a_b & 5%.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["patient", *HOSTILE, MARKUP, "<i>$y$"])
        for row in range(300):
            label = row % len(HOSTILE)
            numbers = [round(rng.gauss(3 * (column == label), 1), 3) for column in range(len(HOSTILE))]
            level = "rare-condition" if row < 2 else rng.choice(HOSTILE)
            writer.writerow([f"secret-{row:04}", *numbers, level, HOSTILE[label]])
    flags = ["--target", "<i>$y$", "--by", MARKUP, "--models", "logistic,tree-medium", "--repeats", 1]
    bakeoff("compare", table, *flags, "--out", folder / "run")
    return folder / "run"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs an error, opens a dialog or asks for anything else."""
    trouble = []

    def open_page(path, width=1280):
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        return page

    yield open_page
    assert trouble == []


def column(page, place):
    return page.locator(f"#leaderboard td:nth-child({place})").all_inner_texts()


def test_a_click_on_a_heading_sorts_the_leaderboard(wdbc, visit):
    page = visit(wdbc / "report/index.html")
    ranked = column(page, 2)
    assert ranked != sorted(ranked)
    page.click("#leaderboard button:text-is('Model')")
    assert column(page, 2) == sorted(ranked)
    for is_descending in (True, False):
        page.click("#leaderboard button:text-is('Accuracy')")
        scores = [float(text.rstrip("%")) for text in column(page, 3)]
        assert scores == sorted(scores, reverse=is_descending)


@pytest.mark.parametrize("run", ["wdbc", "hostile"])
def test_the_page_fits_a_phone_and_its_links_lead_to_files(run, visit, request):
    report = request.getfixturevalue(run) / "report"
    page = visit(report / "index.html", width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    links = page.eval_on_selector_all(".files a", "all => all.map(a => decodeURI(a.getAttribute('href')))")
    assert sorted(links) == sorted(str(path.relative_to(report)) for path in report.glob("*/*"))


def test_the_headline_numbers_follow_from_the_predictions(wdbc, visit):
    parts = (wdbc / "train/predictions").rglob("*.parquet")
    rows = pd.concat(map(pd.read_parquet, parts)).astype({"model": str, "truth": str, "predicted": str})
    rows = rows[(rows.scheme == "main") & (rows.variant == "none")]
    accuracy = {model: accuracy_score(own.truth, own.predicted) for model, own in rows.groupby("model")}

    page = visit(wdbc / "report/index.html")
    shown = dict(zip(column(page, 2), column(page, 3), strict=True))
    assert shown == {model: f"{value:.1%}" for model, value in accuracy.items()}
    exported = pd.read_csv(wdbc / "report/tables/leaderboard.csv").set_index("Model").Accuracy
    assert exported.to_dict() == pytest.approx(accuracy)

    best, estimate, guessing, _ = page.locator(".tiles .value").all_inner_texts()
    summary = pd.read_parquet(wdbc / "report/summary.parquet").iloc[0]
    assert best == summary.best and accuracy[best] == max(accuracy.values())
    assert guessing == f"{accuracy['majority']:.1%}"
    # The correction for selection is a bootstrap, so it can only be bounded: it is small, and downward.
    assert estimate == f"{summary.estimate:.1%}"
    assert accuracy[best] - 0.02 < summary.estimate <= accuracy[best] + 1e-12
    assert summary.low < accuracy[best] <= summary.high

    first = rows[(rows.model == best) & (rows["repeat"] == rows["repeat"].min())]
    figure = ElementTree.parse(wdbc / f"report/figures/confusion-{best}.svg").getroot()
    counts = [int(text) for text in figure.itertext() if text.isdigit()]
    assert sorted(counts) == sorted(pd.crosstab(first.truth, first.predicted).to_numpy().ravel())


def test_the_command_on_the_page_repeats_the_run(bakeoff, wdbc, visit, tmp_path):
    program, *arguments = shlex.split(visit(wdbc / "report/index.html").inner_text("pre"))
    assert program == "bakeoff"
    bakeoff(*arguments, "--out", tmp_path)
    assert pd.read_parquet(tmp_path / "report/summary.parquet").equals(
        pd.read_parquet(wdbc / "report/summary.parquet")
    )


def test_hostile_names_stay_text_on_the_page(hostile, visit):
    page = visit(hostile / "report/index.html")
    assert page.locator("script").count() == 1
    assert page.locator("img, b, i").count() == 0
    assert sorted(page.locator("#classes td:first-child").all_inner_texts()) == sorted(HOSTILE)
    assert MARKUP in page.inner_text("main")


def test_hostile_names_stay_text_in_the_files(hostile):
    report = hostile / "report"
    assert all(re.fullmatch(r"[\w-]+\.(csv|md|tex|svg)", path.name) for path in report.glob("*/*"))
    labels = {
        text for path in report.glob("figures/*") for text in ElementTree.parse(path).getroot().itertext()
    }
    assert labels >= set(HOSTILE)
    cells = set()
    for path in report.glob("tables/*.csv"):
        cells.update(*csv.reader(path.read_text(encoding="utf-8").splitlines()))
    assert "'=1+1" in cells and not any(cell.startswith(("=", "@")) for cell in cells)
    assert not any("<" in path.read_text(encoding="utf-8") for path in report.glob("tables/*.md"))


def test_the_report_holds_no_row_level_data(hostile):
    for path in (hostile / "report").rglob("*.*"):
        assert not re.search(rb"secret-|rare-condition", path.read_bytes()), path


def test_the_latex_tables_compile(wdbc, hostile, tmp_path):
    tables = [path for run in (wdbc, hostile) for path in (run / "report/tables").glob("*.tex")]
    body = "\\clearpage\n".join(path.read_text(encoding="utf-8") for path in tables)
    assert r"a\_b \& 5\%" in body and "年齢" in body
    document = f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    (tmp_path / "tables.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "tables.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-2000:]


def test_the_index_leads_to_each_finished_run(bakeoff, wdbc, visit):
    (wdbc.parent / "notes").mkdir()
    for _ in range(2):
        bakeoff("index", wdbc.parent)
    page = visit(wdbc.parent / "index.html")
    page.click("main a")
    assert page.locator("#leaderboard").count() == 1


def test_the_index_never_replaces_another_page(bakeoff, hostile):
    page = hostile.parent / "index.html"
    page.write_text("mine")
    result = bakeoff("index", hostile.parent, check=False)
    assert (result.returncode, page.read_text()) == (2, "mine")
    assert "did not write it" in result.stderr


@pytest.mark.parametrize(("tasks", "classes", "columns"), [(100, 2, 2), (1, 500, 2), (1, 2, 10_000)])
def test_a_large_run_still_has_a_page_small_enough_to_mail(bakeoff, tmp_path, tasks, classes, columns):
    rows = max(60, 6 * classes)
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(rows, columns)).round(3)).add_prefix("x")
    table = table.assign(label=[f"class {row % classes}" for row in range(rows)])
    paths = [tmp_path / f"task-{task}.csv" for task in range(tasks)]
    for path in paths:
        table.to_csv(path, index=False)
    models = "tree-coarse,bayes-gaussian"
    bakeoff(
        "compare", *paths, "--target", "label", "--models", models, "--repeats", 1, "--out", tmp_path / "run"
    )
    assert (tmp_path / "run/report/index.html").stat().st_size < 5_000_000
