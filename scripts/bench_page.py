"""The words of docs/benchmarks.md, around the tables that the benchmarks measure."""

import platform
import statistics
from importlib.metadata import version
from pathlib import Path

from timing import CORES, Tables, markdown

INTRODUCTION = """# Benchmarks

This page is written by `just bench --write`, which needs the packages of `scripts/requirements.txt`.
`just bench --help` lists the cases. These were run:

```sh
{command}
```

Every figure is from that one run, on {cores} cores of {processor}, beside scikit-learn {sklearn} and
LightGBM {lightgbm}. bakeoff's time is the median of up to five **whole processes**, from reading the file to
the saved winner and the report. A peer's time is its fits and predictions alone, on the same predictors, folds
and cores, without Python's start-up. "Over" means that the peer was stopped there. On a virtual machine, a
time under a second can differ twofold between runs. [strength.md](strength.md) measures how good the saved
model is, and [retrieval.md](retrieval.md#measured) has its own benchmark.
"""

NOTES = {
    "The classic models": """`--models classic --repeats 1`, against
[the same 25 presets in scikit-learn](../scripts/peer.py). "Same predictions" is the mean agreement of the 16
deterministic models whose definition the peer shares. It falls where there are categories, whose indicators the
peer standardises; gaps, which the peer fills from all rows; or ties between neighbours.""",
    "The default run": """`compare` with its default models, inner folds, ensemble, importance and report,
against five folds of one `LGBMClassifier` with its defaults. The accuracies are cross-validated.""",
    "Families": """Our seconds of one core, and how many times as long the peer takes. A star marks Intel's
oneDAL, where that is the faster peer.""",
    "Stages and threads": """Each stage's seconds, and how many times as long the whole process takes with
`--threads 1` and with `BAKEOFF_SIMD=avx2`.""",
    "Other work": """Boosting, networks and tuning time the train stage. Boosting is `gradient-boosting` beside
LightGBM's defaults, and lies within 0.005 of its AUC (`checks/test_boosting.py`). bakeoff's start-up decides
the small cases.""",
}


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    has_avx512 = any("avx512vl" in line for line in lines)
    return (names[0] if names else platform.processor()) + " with AVX-512" * has_avx512


def page(tables: Tables, command: str) -> str:
    versions = {"sklearn": version("scikit-learn"), "lightgbm": version("lightgbm")}
    parts = [INTRODUCTION.format(command=command, cores=CORES, processor=processor(), **versions)]
    for title, rows in tables.items():
        parts += [markdown({title: rows}), NOTES[title] + "\n"]
        if title == "The classic models":
            public = [row for row in rows if not row["Table"].startswith(("the 16", "synthetic"))]
            ratios = [float(row["Times as fast"].removeprefix("over ")) for row in public]
            if ratios:
                mean = statistics.geometric_mean(ratios)
                parts.append(f"The geometric mean over the {len(ratios)} public tables is {mean:.0f}.\n")
    return "\n".join(parts)
