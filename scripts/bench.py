"""Times bakeoff beside its Python peers, on the same cores, predictors and folds, and prints Markdown.

A case is one of:
  paper                                    the 16 feature-positioning tasks
  tables                                   every table that we know in the folder given by --tables
  TABLE:TARGET                             any table
  wide, classes, categorical, imbalanced   a synthetic table
  default=TABLE:TARGET, default=ROWS       the default run, on a table or on so many synthetic rows
  commands                                 import, predict, test, differ and search
  import                                   only the import of a million rows
  simulate, tune                           the search simulator; a Bayesian search
  boosting=TABLE:TARGET, network=…         that one model
With no case, it takes all the named ones, which is about an hour.
"""

import argparse
import re
import sys
import tempfile
import textwrap
import warnings
from pathlib import Path

import bench_battery
import bench_commands
from bench_default import default_run
from bench_page import page
from shapes import SHAPES, generated
from timing import ROOT, Tables, markdown

# The targets of the example tables, and of the other public tables in docs/benchmarks.md.
TARGETS = {
    "iris": "species",
    "wine": "cultivar",
    "parkinsons": "status",
    "heart_cleveland": "num",
    "penguins": "species",
    "ionosphere": "Class",
    "wdbc": "diagnosis",
    "pima": "diabetes",
    "vehicle": "Class",
    "titanic": "Survived",
    "german_credit": "class",
    "spambase": "type",
    "phoneme": "class",
    "letter": "lettr",
    "adult": "income",
    "shuttle": "Class",
}
USUAL = ["paper", "tables", "wide", "classes", "categorical", "imbalanced", "commands", "simulate", "tune"]
USUAL += ["default=200000", "default=1000000"]


def run_case(case: str, folder: Path, options: argparse.Namespace) -> Tables:
    match case.split("=", 1):
        case ["paper"]:
            pipeline = ROOT / "pipelines/feature-positioning.toml"
            return bench_battery.battery("the 16 paper tasks", ["run", pipeline], folder, options)
        case ["default", rows] if rows.isdigit():
            path = generated("tall", folder, slice(int(rows)))
            return default_run("synthetic", str(path), "y", folder)
        case ["default", labelled]:
            table, target = labelled.rsplit(":", 1)
            return default_run(Path(table).stem, table, target, folder)
        case ["import"]:
            return bench_commands.large_import(folder)
        case ["commands"]:
            return bench_commands.commands(folder)
        case ["simulate"]:
            return bench_commands.simulate(folder)
        case ["tune"]:
            return bench_commands.tune(folder, options.limit)
        case ["boosting" | "network" as model, labelled]:
            table, target = labelled.rsplit(":", 1)
            return bench_commands.one_model(model, table, target, folder)
    if case in SHAPES:
        name, table, target = f"synthetic: {case}", str(generated(case, folder)), "y"
    else:
        table, target = case.rsplit(":", 1)
        name = Path(table).stem
    command: list[object] = ["compare", table, "--target", target, "--models", "classic", "--repeats", 1]
    return bench_battery.battery(name, command, folder, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--tables", type=Path, default=ROOT / "data/tables", help="a folder of CSV files")
    parser.add_argument("--limit", type=float, default=300, help="the peer's seconds for a task (300)")
    parser.add_argument("--onedal", action="store_true", help="time families in scikit-learn-intelex too")
    parser.add_argument("--details", action="store_true", help="time each family and stage of large tables")
    parser.add_argument("--write", action="store_true", help="write docs/benchmarks.md")
    options = parser.parse_args()
    warnings.filterwarnings("ignore")
    paths = {options.tables / f"{name}.csv": target for name, target in TARGETS.items()}
    known = [f"{path}:{target}" for path, target in paths.items() if path.exists()]
    cases = [case for named in options.cases or USUAL for case in (known if named == "tables" else [named])]
    for case in cases:
        if ":" not in case and case not in [*USUAL, "import"] and not re.fullmatch(r"default=\d+", case):
            parser.error(f"`{case}` is no case; give a table as TABLE:TARGET, or see --help")

    tables: Tables = {}
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            for title, rows in run_case(case, Path(folder), options).items():
                tables.setdefault(title, []).extend(rows)
                print(*(" | ".join(row.values()) for row in rows), sep="\n", file=sys.stderr, flush=True)
    print(markdown(tables))
    if options.write:
        # The tables' folders belong to one machine, so the page gives only the last part of each path.
        words = [re.sub(r"[^=]*/", "", word.rstrip("/")) for word in sys.argv[1:]]
        command = " \\\n    ".join(
            textwrap.wrap(" ".join(["just bench", *words]), 100, break_on_hyphens=False)
        )
        (ROOT / "docs/benchmarks.md").write_text(page(tables, command))


if __name__ == "__main__":
    main()
