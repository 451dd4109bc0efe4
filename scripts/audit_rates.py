"""Measures the audit's misses and false alarms, and prints the tables of docs/audit.md.

It runs only gen and featurize: on seeded synthetic tables, and on the public tables in the folder that BAKEOFF_DATA
names, if it is set. BAKEOFF names the binary.
"""

import argparse
import json
import os
import subprocess
import tempfile
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from audit_tables import FAINT_LEAKS, INNOCENT, LEAKS, Case, Simulator

BINARY = os.environ.get("BAKEOFF", str(Path(__file__).parents[1] / "target/release/bakeoff"))
# The kinds of finding that show a detector at work, and what each is called here.
ACTIONS = {
    "group": "group",
    "time": "time",
    "blocks": "blocks",
    "interpolated": "interpolated",
    "filled": "filled",
    "follow-up": "follow-up",
    "batch": "batch",
    "codes": "codes",
    "gives-label": "gives label",
    "defines-label": "defines label",
    "possible-group": "second score",
}
# A leak counts as stopped if at most this share of the test rows have a row of their own unit in training.
DIVIDED_ROWS = 0.1
TARGETS = {
    "adult": "income",
    "german_credit": "class",
    "heart_cleveland": "num",
    "ionosphere": "Class",
    "iris": "species",
    "letter": "lettr",
    "parkinsons": "status",
    "penguins": "species",
    "phoneme": "class",
    "pima": "diabetes",
    "shuttle": "Class",
    "spambase": "type",
    "titanic": "Survived",
    "vehicle": "Class",
    "wdbc": "diagnosis",
    "wine": "cultivar",
}


@dataclass
class Audited:
    """What featurize wrote of one table."""

    task: pd.Series
    findings: pd.DataFrame
    splits: pd.DataFrame

    @property
    def actions(self) -> set[str]:
        return {ACTIONS[kind] for kind in self.findings.kind if kind in ACTIONS}

    def divided_share(self, units: np.ndarray) -> float:
        """The share of the first repeat's test rows that have a row of their own unit in training."""
        divided = tested = 0
        for _, split in self.splits.query("scheme == 'main' and repeat == 0").groupby("fold"):
            test = units[split.row[split.part == "test"]]
            divided += np.isin(test, np.delete(units, split.row)).sum()
            tested += len(test)
        return divided / tested


def audit(tables: list[tuple[Path, str]]) -> list[Audited]:
    """Audits the tables, each with its target and no other setting."""
    with tempfile.TemporaryDirectory() as scratch:
        pipeline, run = Path(scratch, "audit.toml"), Path(scratch, "run")
        blocks = [
            f"[[table]]\nname = 't{index}'\npath = {json.dumps(str(path))}\ntarget = {json.dumps(target)}\n"
            for index, (path, target) in enumerate(tables)
        ]
        pipeline.write_text("".join(blocks) + "[splits]\nrepeats = 1\n")
        for stage in ["gen", "featurize"]:
            subprocess.run([BINARY, stage, pipeline, "--out", run, "--quiet"], check=True)
        tasks, findings, splits = (
            pd.read_parquet(run / f"featurize/{name}.parquet") for name in ["tasks", "findings", "splits"]
        )
    return [
        Audited(task, findings[findings.task == task.task], splits[splits.task == task.task])
        for _, task in tasks.iterrows()
    ]


def simulate(simulator: Simulator, count: int, seed: int) -> list[tuple[Case, Audited]]:
    stream = zlib.crc32(simulator.__name__.encode())
    cases = [simulator(np.random.default_rng([seed, stream, index])) for index in range(count)]
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{index}.csv") for index in range(count)]
        for case, path in zip(cases, paths, strict=True):
            case.table.to_csv(path, index=False)
        return list(zip(cases, audit([(path, "y") for path in paths]), strict=True))


def is_missed(case: Case, audited: Audited) -> bool:
    """Whether the leak remains: its units are divided, or the audit did not take the action that stops it."""
    if case.units is not None:
        return len(case.units) != audited.task.rows or audited.divided_share(case.units) > DIVIDED_ROWS
    stops = {"blocks": {"blocks", "group"}, "batch": {"batch", "group"}}.get(
        case.actions[0], {case.actions[0]}
    )
    return not stops & audited.actions


def false_alarms(results: list[tuple[Case, Audited]]) -> Counter[str]:
    return Counter(action for case, audited in results for action in audited.actions - set(case.actions))


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{action} {count}" for action, count in counts.most_common()) or "none"


def print_simulated(count: int, seed: int) -> None:
    print(f"| Leak | Missed, of {count} | Other detectors that acted |\n|---|--:|---|")
    for title, simulator in (LEAKS | FAINT_LEAKS).items():
        results = simulate(simulator, count, seed)
        missed = sum(is_missed(case, audited) for case, audited in results)
        print(f"| {title} | {missed} | {tally(false_alarms(results))} |", flush=True)
    print(f"\n| Innocent table | False alarms, of {count} |\n|---|---|")
    for title, simulator in INNOCENT.items():
        print(f"| {title} | {tally(false_alarms(simulate(simulator, count, seed)))} |", flush=True)


def is_grouped_rightly(group: str | None, expected: str) -> bool:
    """`expected` lists columns, `copies` or `none` with `or` between them, or is `any`."""
    found = "none" if pd.isna(group) else "copies" if group in ["(copy of)", "(clump)"] else group
    return expected == "any" or found in expected.split(" or ")


def print_public(data: Path) -> None:
    wild = pd.read_csv(data / "wild/expected.csv", dtype=str)
    suite = pd.read_csv(data / "suite/sources.csv").name
    tables = [
        *((data / "wild" / file, target) for file, target in zip(wild.file, wild.target, strict=True)),
        *((data / f"tables/{name}.csv", target) for name, target in TARGETS.items()),
        *((data / f"suite/{name}.csv", "target") for name in suite),
    ]
    results = audit(tables)
    acted_on = defaultdict(list)
    for (path, _), audited in zip(tables, results, strict=True):
        for action in audited.actions:
            acted_on[action].append(path.stem)
    print(f"\n| Detector | Acted, of {len(tables)} | On |\n|---|--:|---|")
    for action in ACTIONS.values():
        print(f"| {action} | {len(acted_on[action])} | {', '.join(acted_on[action])} |")
    pairs = zip(wild.file, wild.group, results, strict=False)
    wrong = [
        file for file, expected, audited in pairs if not is_grouped_rightly(audited.task.group, expected)
    ]
    print(f"\nGrouped otherwise than expected: {len(wrong)} of {len(wild)} ({', '.join(wrong) or 'none'}).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=50, help="synthetic tables of each kind")
    parser.add_argument("--seed", type=int, default=10)
    arguments = parser.parse_args()
    if arguments.tables > 0:
        print_simulated(arguments.tables, arguments.seed)
    if "BAKEOFF_DATA" in os.environ:
        print_public(Path(os.environ["BAKEOFF_DATA"]).resolve())


if __name__ == "__main__":
    main()
