"""The Python package, as `just wheel` builds it and pip installs it."""

import gc
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import bakeoff
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from bakeoff._keywords import to_arguments, with_keywords
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
TABLES = ROOT / "data/tables"
QUICK = {"models": ["logistic", "tree-coarse"], "repeats": 1, "quiet": True}


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(TABLES / "penguins.csv")


def test_python_and_the_command_give_identical_results(binary, tmp_path):
    path = TABLES / "wdbc.csv"
    arguments = [binary, "compare", path, "--target", "diagnosis", "--seed", "7", "--out", tmp_path, "--json"]
    printed = json.loads(subprocess.check_output(arguments))
    frame = pd.read_csv(path)
    run, opened = bakeoff.compare({"wdbc": frame}, target="diagnosis", seed=7), bakeoff.open(tmp_path)
    assert [vars(run.verdict)] == printed["verdicts"]
    order = ["scheme", "variant", "model", "repeat", "row"]
    assert (
        run.predictions.set_index(order).sort_index().equals(opened.predictions.set_index(order).sort_index())
    )
    for name in ["scores", "comparisons", "importance"]:
        assert getattr(run, name).equals(getattr(opened, name))
    assert run.predict(frame).equals(opened.predict(frame))


def test_every_kind_of_table_gives_the_same_scores(penguins):
    polars = pl.from_pandas(penguins).with_columns(pl.col("island").cast(pl.Categorical))
    tables = [TABLES / "penguins.csv", penguins, polars, pa.table(penguins), penguins.convert_dtypes()]
    scores = [bakeoff.compare(table, "species", **QUICK).scores.value for table in tables]
    assert all(other.equals(scores[0]) for other in scores[1:])

    numbers = penguins.select_dtypes("number")
    named = bakeoff.compare(numbers.assign(y=penguins.species), "y", time="none", **QUICK)
    arrays = bakeoff.compare(numbers.to_numpy(), penguins.species.to_numpy(), time="none", **QUICK)
    assert arrays.scores.value.equals(named.scores.value)


def test_columns_keep_their_types_and_predictions_the_index(penguins):
    frame = penguins.assign(
        year=penguins.year.astype("category"),
        is_adelie=penguins.species == "Adelie",
        mixed=[1, "high"] * (len(penguins) // 2),
    ).drop(columns="species")
    run = bakeoff.compare(frame, frame.is_adelie, **QUICK)
    kinds = run.table("featurize/columns").set_index("column")
    assert (kinds.kind["year"], kinds.kind["body_mass_g"], kinds.role["is_adelie"]) == (
        "category",
        "number",
        "target",
    )

    new = frame.sample(20, random_state=1).rename(index=lambda row: f"bird {row}")
    predicted = run.predict(new.iloc[:, ::-1])
    assert predicted.index.equals(new.index)
    assert list(predicted.columns) == ["predicted", "p_false", "p_true", "flags"]
    assert predicted.predicted.dtype == bool and (predicted.predicted == new.is_adelie).mean() > 0.8


def test_labels_that_are_a_column_of_the_table_are_no_predictor(penguins):
    frame = penguins.set_axis(range(8), axis="columns")
    roles = bakeoff.compare(frame, frame[0], **QUICK).table("featurize/columns").set_index("column").role
    assert len(roles) == 8 and roles["0"] == "target"


def test_every_flag_is_a_keyword(binary):
    for command in ["compare", "test", "differ"]:
        text = subprocess.check_output([binary, command, "--help"], text=True)
        flags = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", text, re.MULTILINE)) - {"help", "json"}
        assert len(flags) > 10
        assert not [flag for flag in flags if flag.replace("-", "_") not in getattr(bakeoff, command).__doc__]
    keywords = {
        "drop": ["a", "b, c"],
        "header": False,
        "missing": {"x": [-9, "<=LOD"]},
        "cost": [("a", "b", 5)],
        "ratio": ("w", "h"),
        "stress": True,
        "positive": True,
        "tune": False,
        "group": None,
    }
    assert to_arguments("compare", keywords) == [
        '--drop=a,"b, c"',
        "--no-header",
        '--missing=x=-9,"<=LOD"',
        "--cost=a,b,5",
        "--ratio=w,h",
        "--stress",
        "--positive=true",
    ]


@pytest.mark.parametrize(
    ("keywords", "kind", "phrase"),
    [
        ({"target": "specis"}, bakeoff.InputError, "^table has no column `specis`.*did you mean `species`"),
        ({"target": "species", "metrc": "auc"}, TypeError, "did you mean 'metric'"),
        ({"target": "species", "folds": "many"}, bakeoff.InputError, "'many' for 'folds'"),
        (
            {"target": "species", "holdout": 0.2, "folds": 3},
            ValueError,
            "'holdout' cannot be used with 'folds'",
        ),
        ({"target": "species", "positive": "Adelie"}, ValueError, "leave out `positive`"),
        ({"target": "bill_length_mm"}, ValueError, 'kind="bill_length_mm=category"'),
        ({"target": "species", "tune": "yes"}, TypeError, "tune is True or False"),
        ({"target": [0, 1]}, ValueError, "target has 2 values"),
        ({}, ValueError, "labels with `target`"),
    ],
)
def test_errors_name_the_keyword(penguins, keywords, kind, phrase):
    with pytest.raises(kind, match=phrase) as raised:
        bakeoff.compare(penguins, **keywords)
    assert "--" not in str(raised.value)


def test_advice_names_keywords():
    advice = "(--keep 'a b' keeps it; --keep-rows keeps them) --metric chooses, or --gap 3. a--b --unknown"
    assert with_keywords(advice) == (
        '(keep="a b" keeps it; keep_rows=True keeps them) `metric` chooses, or gap=3. a--b --unknown'
    )


def test_a_temporary_run_goes_with_its_object_and_a_saved_one_can_be_repeated(binary, penguins, tmp_path):
    run = bakeoff.compare({"<b>birds": penguins, "again": penguins}, "species", **QUICK)
    assert list(run.verdicts) == ["<b>birds", "again"] and "<b>" not in run._repr_html_()
    folder, saved, expected = run.folder, run.save(tmp_path / "saved"), run.predict(penguins, task="again")
    del run
    gc.collect()
    assert not folder.exists()
    subprocess.run([binary, "run", saved / "pipeline.toml", "--force"], check=True, capture_output=True)
    assert bakeoff.open(saved).predict(penguins, task="again").equals(expected)


def test_tests_and_differences_come_as_data_frames(binary, penguins):
    arguments = [
        "test",
        "mann-whitney",
        TABLES / "penguins.csv",
        "--columns=body_mass_g",
        "--between=sex",
        "--json",
    ]
    expected = pd.DataFrame(json.loads(subprocess.check_output([binary, *arguments])))
    found = bakeoff.test("mann-whitney", penguins, columns=["body_mass_g"], between="sex")
    assert found[["statistic", "p"]].equals(expected[["statistic", "p"]])

    shuffled = penguins.sample(frac=1, random_state=1)
    a, b = shuffled[:170], shuffled[170:]
    difference = bakeoff.differ(a, b.assign(body_mass_g=b.body_mass_g + 1000), quiet=True)
    assert difference.p < 0.001 and "body_mass_g" in repr(difference)


def test_ctrl_c_stops_a_run_at_once_and_other_threads_go_on():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(30_000, 20)), rng.integers(2, size=30_000)
    sent = []
    # The timer can fire only if the work has released the interpreter's lock.
    threading.Timer(2, lambda: (sent.append(time.monotonic()), signal.raise_signal(signal.SIGINT))).start()
    with pytest.raises(KeyboardInterrupt):
        bakeoff.compare(x, y, models="svm", insist=True, quiet=True)
    assert time.monotonic() - sent[0] < 1.5
    time.sleep(0.5)
    used = time.process_time()
    time.sleep(0.5)
    assert time.process_time() - used < 0.1


def test_the_readme_and_the_manual_run(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    for page in ["README.md", "docs/python.md"]:
        blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
        assert blocks
        exec("\n".join(blocks), {})  # noqa: S102


def test_the_installed_command_is_the_binary_and_needs_no_rust(binary, tmp_path):
    arguments = ["compare", TABLES / "iris.csv", "--target", "species", "--force"]
    options = {"cwd": tmp_path, "env": {"PATH": os.defpath}, "capture_output": True, "check": False}
    command = Path(sys.executable).with_name("bakeoff")
    ours, theirs = (subprocess.run([program, *arguments], **options) for program in [command, binary])  # noqa: PLW1510
    assert (ours.returncode, ours.stdout) == (0, theirs.stdout)
    assert subprocess.run([command, "compare", "absent.csv"], **options).returncode == 2  # noqa: PLW1510


def test_the_example_notebook_runs_and_draws_the_verdict():
    notebook = nbformat.read(ROOT / "examples/penguins.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    notes, drawn = (output["data"]["text/html"] for output in notebook.cells[1].outputs)
    assert "3 classes" in notes and "<progress" not in notes
    assert "<table>" in drawn and "on new rows" in drawn


def test_a_list_of_named_sets_is_a_repeated_flag():
    from bakeoff._keywords import to_arguments

    expected = ["--features=basic=age,sex", "--features=all=*"]
    assert to_arguments("compare", {"features": ["basic=age,sex", "all=*"]}) == expected
    assert to_arguments("compare", {"features": {"basic": ["age", "sex"], "all": "*"}}) == expected
