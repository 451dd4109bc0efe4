"""The report: in a browser, under hostile names, and against the prediction files."""

import csv
import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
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
def gusto(bakeoff, data, tmp_path_factory):
    """A clinical study, with repeats, an existing score, a set of predictors, subgroups and an external table."""
    run, studies = tmp_path_factory.mktemp("gusto"), data / "studies"
    flags = "--target day30 --score tri --features basic=age,sex --by sex --repeats 3 --models logistic,tree-coarse"
    bakeoff(
        "compare",
        studies / "gusto_west.csv",
        "--test",
        studies / "gusto_other.csv",
        *flags.split(),
        "--out",
        run,
    )
    return run


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs an error, opens a dialog or asks for anything else."""
    trouble = []

    def open_page(path, width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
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


@pytest.mark.parametrize("run", ["wdbc", "hostile", "gusto"])
def test_on_a_phone_figures_are_whole_and_names_stay_in_view(run, visit, request):
    page = visit(request.getfixturevalue(run) / "report/index.html", width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.eval_on_selector_all(
        ".figures .scroll", "all => all.every(a => a.scrollWidth <= a.clientWidth)"
    )
    page.eval_on_selector_all(".scroll", "all => all.forEach(a => a.scrollLeft = 10000)")
    assert page.eval_on_selector("#leaderboard", "table => table.parentNode.scrollLeft") > 100
    assert 0 <= page.locator("#leaderboard td.name").first.bounding_box()["x"] < 50


@pytest.mark.parametrize("run", ["gusto", "hostile"])
def test_a_lone_page_holds_every_file_that_it_links_to(run, visit, request, tmp_path):
    report = request.getfixturevalue(run) / "report"
    page = visit(Path(shutil.copy(report / "index.html", tmp_path)))
    links = dict(page.eval_on_selector_all(".files a", "all => all.map(a => [a.download, a.href])"))
    files = {path.name: path for path in report.glob("*/*")}
    assert links.keys() == files.keys()
    for name, link in links.items():
        assert link.startswith("data:")
        held, written = unquote(link.partition(",")[2]), files[name].read_text(encoding="utf-8")
        if name.endswith(".svg"):
            held, written = ElementTree.canonicalize(held), ElementTree.canonicalize(written)
        assert held == written, name
    with page.expect_download() as download:
        page.click("a[download='leaderboard.csv']")
    assert download.value.path().read_bytes() == files["leaderboard.csv"].read_bytes()


def test_in_print_labels_keep_their_size_and_a_split_table_its_headings(wdbc, gusto, visit, tmp_path):
    for run in (gusto, wdbc):
        page = visit(run / "report/index.html", width=688)  # A4 less its margins
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") <= 688
        scales = "all => all.map(svg => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width)"
        assert min(page.eval_on_selector_all(".figures .scroll > svg", scales)) * 9 >= 8  # in points

    # On pages this short, the table of characteristics has to split.
    page.pdf(path=tmp_path / "report.pdf", width="210mm", height="120mm")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "report.pdf", "-"], text=True)
    sheets = [
        sheet
        for sheet in text.split("\f")
        if re.search(r"^ *\w[\w ]+( +[\d.,]+ \(.+?\)){3}", sheet, re.MULTILINE)
    ]
    assert len(sheets) > 1 and all("Characteristic" in sheet for sheet in sheets)


def test_the_dark_theme_has_light_text_in_the_page_and_in_its_figures(wdbc, visit):
    page = visit(wdbc / "report/index.html", color_scheme="dark")

    def brightness(selector, key):
        colour = page.eval_on_selector(selector, f"node => getComputedStyle(node).{key}")
        return max(map(int, re.findall(r"\d+", colour)[:3]))

    assert brightness("body", "backgroundColor") < 60
    assert min(brightness("td", "color"), brightness(".figures text", "fill")) > 200


def test_under_repeats_the_figures_agree_with_the_tables(gusto):
    report = gusto / "report"
    scores = pd.read_csv(report / "tables/leaderboard.csv").set_index("Model")
    figure = ElementTree.parse(report / "figures/confusion-logistic.svg").getroot()
    tn, fp, fn, tp = [float(text.replace(",", "")) for text in list(figure.itertext())[:4]]
    assert tp / (tp + fn) == pytest.approx(scores.Sensitivity["logistic"], abs=5e-4)
    assert tn / (tn + fp) == pytest.approx(scores.Specificity["logistic"], abs=5e-4)
    curves = pd.read_parquet(gusto / "evaluate/curves.parquet").query("curve == 'roc'")
    areas = {model: np.trapezoid(points.y, points.x) for model, points in curves.groupby("model")}
    assert areas == pytest.approx(scores.AUC.to_dict(), abs=2e-3)


def test_the_clinical_tables_agree_with_statsmodels(gusto, data):
    west, tables = pd.read_csv(data / "studies/gusto_west.csv"), gusto / "report/tables"
    ratios = pd.read_parquet(gusto / "evaluate/odds_ratios.parquet")
    named = ratios[~ratios.reference & ratios.level.notna()]
    terms = west[ratios.column[ratios.level.isna()]].assign(
        **{
            f"{row.column} {row.level}": west[row.column].astype(str) == row.level
            for row in named.itertuples()
        }
    )
    for column in ratios.column[
        ratios.reference
    ]:  # Levels of too few people share a term, which is not shown.
        if (rare := ~west[column].astype(str).isin(ratios.level[ratios.column == column])).any():
            terms[f"{column} (rare levels)"] = rare
    expected = np.exp(sm.Logit(west.day30, sm.add_constant(terms.astype(float))).fit(disp=False).conf_int())
    found = ratios[~ratios.reference]
    names = (found.column + " " + found.level.fillna("")).str.strip()
    assert found[["low", "high"]].to_numpy() == pytest.approx(expected.loc[names].to_numpy(), rel=1e-5)

    rows = pd.concat(map(pd.read_parquet, (gusto / "train/predictions").rglob("*.parquet")))
    rows = rows[(rows.scheme == "external") & (rows.variant == "none") & (rows.model == "logistic")]
    fit = sm.Logit(rows.truth == "1", sm.add_constant(np.log(rows.score_1 / rows.score_0))).fit(disp=False)
    shown = pd.read_csv(tables / "external-calibration-slopes.csv").set_index("Model").loc["logistic"]
    assert list(shown.filter(like="Slope")) == pytest.approx(
        [fit.params.iloc[1], *fit.conf_int().iloc[1]], abs=1e-3
    )

    died = pd.read_csv(tables / "table-1.csv").set_index("Characteristic").filter(like="1 (n").iloc[:, 0]
    women = west.sex[west.day30 == 1] == "female"
    assert died["sex = female"] == f"{women.sum()} ({women.mean():.1%})"
    differences = pd.read_parquet(gusto / "evaluate/feature_sets.parquet").set_index(["a", "b"])
    assert differences.low["all", "basic"] > 0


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

    own = rows[rows.model == best]
    figure = ElementTree.parse(wdbc / f"report/figures/confusion-{best}.svg").getroot()
    counts = [float(text) for text in list(figure.itertext())[:4]]
    assert sorted(counts) == sorted(pd.crosstab(own.truth, own.predicted).to_numpy().ravel() / 2)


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


def test_the_latex_tables_compile_and_fit_the_paper(wdbc, hostile, gusto, tmp_path):
    tables = [path for run in (wdbc, hostile, gusto) for path in (run / "report/tables").glob("*.tex")]
    body = "\\clearpage\n".join(path.read_text(encoding="utf-8") for path in tables)
    assert r"a\_b \& 5\%" in body and "年齢" in body
    assert "Shaded" not in body and "Rows marked" in body
    body = body.replace(r"\smallskip\makebox", r"\typeout{width \the\wd2}\smallskip\makebox")
    document = f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    (tmp_path / "tables.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "tables.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-2000:]
    # The text of an article is 345 points wide, and its margins take a little more.
    assert max(map(float, re.findall(rb"width ([\d.]+)pt", result.stdout))) < 400
    assert b"Float too large" not in result.stdout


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
