"""The 25 classic models beside their peers: the whole process, each stage, each family, and threads."""

import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peer
from timing import BAKEOFF, CORES, Tables, figure, measure, process

# Families and threads are compared on tables with more rows than this, and on very wide ones.
LARGE = 2000
# A peer's family is stopped once it is known to take this many times ours, and at least five seconds.
ENOUGH = 5


def battery(name: str, command: list[object], folder: Path, options: Namespace) -> Tables:
    run = folder / "run"
    command = [*command, "--out", run, "--force"]
    ours = process(*command)
    tasks = peer.tasks_of(run)
    theirs = {task: peer.battery(tasks[task], CORES, options.limit) for task in tasks}
    wall = sum(result.wall for result in theirs.values())
    over = "" if all(result.finished for result in theirs.values()) else "over "
    shapes = [task.x.shape for task in tasks.values()]
    whole = {
        "Table": name,
        "Rows": f"{sum(rows for rows, _ in shapes):,}",
        "bakeoff, s": figure(ours.wall),
        "Peer, s": over + figure(wall),
        "Times as fast": over + figure(wall / ours.wall),
        "Same predictions": agreement(run, tasks, theirs),
        "Peak MiB": figure(ours.peak_mib),
    }
    tables = {"The classic models": [whole]}
    if options.details and max(shapes[0]) > LARGE:
        stages = {stage: f"{seconds:.2f}" for stage, seconds in ours.stages.items()}
        tables["Families"] = [{"Table": name} | families(run, tasks, theirs, options)]
        tables["Stages and threads"] = [{"Table": name} | stages | machine(command, run)]
    return tables


def agreement(run: Path, tasks: dict[str, peer.Task], theirs: dict[str, peer.Battery]) -> str:
    shares = []
    for name, result in theirs.items():
        rows = pd.read_parquet(run / "train/predictions" / name, columns=["model", "row", "predicted"])
        for model in (model for model in peer.SHARED if (result.predicted[model] >= 0).all()):
            own, classes = rows[rows.model == model], np.array(tasks[name].classes)
            shares.append((classes[result.predicted[model][own.row]] == own.predicted).mean())
    return f"{np.mean(shares):.1%}" if shares else ""


def our_seconds(run: Path) -> Any:
    """Seconds of one core for each family and model."""
    models = pd.read_parquet(run / "train/models.parquet")
    fits = pd.read_parquet(run / "train/fits").merge(models, on="model")
    return fits[fits.family != "majority"].groupby(["family", "model"]).seconds.sum()


def families(
    run: Path, tasks: dict[str, peer.Task], theirs: dict[str, peer.Battery], options: Namespace
) -> dict[str, str]:
    """Each family against the faster of the peers. A star marks where that is oneDAL."""
    cells = {}
    for family, seconds in our_seconds(run).groupby("family"):
        models, ours = list(seconds.index.get_level_values("model")), seconds.sum()
        limit = max(5, ENOUGH * ours / len(tasks) / min(CORES, 2))
        rivals = []
        for onedal in [False, True] if options.onedal and family in peer.ONEDAL else [False]:
            results = [
                theirs[name]
                if not onedal and theirs[name].has(models)
                else peer.battery(task, CORES, limit, onedal, models)
                for name, task in tasks.items()
            ]
            is_bound = not all(result.has(models) for result in results)
            rivals.append((sum(result.spent_on(models) for result in results), is_bound, onedal))
        spent, is_bound, onedal = min(rivals)
        ratio = f"{'over ' * is_bound}{figure(spent / ours)}×{'*' * (onedal and not is_bound)}"
        cells[f"`{family}`"] = f"{figure(ours)}, {ratio}"
    return cells


def machine(command: list[object], run: Path) -> dict[str, str]:
    """How many times as long the work takes on one thread and, if the processor has AVX-512, without it.
    A machine's speed drifts, so the runs take turns, and each is compared with the usual one of its round."""

    def seconds(*flags: object, **variables: str) -> Any:
        wall = measure(BAKEOFF, *command, *flags, **variables).wall
        return pd.Series({"whole": wall, **our_seconds(run).groupby("family").sum()})

    has_avx512 = "avx512vl" in Path("/proc/cpuinfo").read_text()
    start, one_thread, avx2 = time.perf_counter(), list[Any](), []
    while len(one_thread) < 3 or (len(one_thread) < 7 and time.perf_counter() < start + 30):
        usual = seconds()
        one_thread.append(seconds("--threads", 1).whole / usual.whole)
        if has_avx512:
            avx2.append(seconds(BAKEOFF_SIMD="avx2") / usual)
    cells = {"One thread": f"{np.median(one_thread):.2f}×"}
    if has_avx512:
        ratios = pd.DataFrame(avx2).median()
        worst = ratios.drop("whole").idxmax()
        cells |= {"AVX2": f"{ratios.whole:.2f}×", "AVX2, worst family": f"`{worst}` {ratios[worst]:.2f}×"}
    return cells
