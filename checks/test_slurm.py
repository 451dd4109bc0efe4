"""The job-array script on a real one-node Slurm."""

import os
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest

SCRIPTS = Path(__file__).parents[1] / "scripts"
SUBMIT_AND_WAIT = '"$0" "my study.toml" 3 --out sharded && while squeue -h | grep -q .; do sleep 0.5; done'


@pytest.mark.skipif(not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs slurm-wlm and root")
def test_a_job_array_gives_the_results_of_one_process(bakeoff, binary, data, tmp_path):
    tables = {"wdbc": "diagnosis", "vehicle": "Class", "pima": "diabetes", "penguins": "species"}
    blocks = [f"[[table]]\npath = '{data}/tables/{name}.csv'\ntarget = '{y}'\n" for name, y in tables.items()]
    (tmp_path / "my study.toml").write_text("".join(blocks) + "[splits]\nrepeats = 1\n")
    bakeoff("run", tmp_path / "my study.toml", "--out", tmp_path / "whole")

    command = [SCRIPTS / "slurm-local.sh", "bash", "-c", SUBMIT_AND_WAIT, SCRIPTS / "slurm.sh"]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "BAKEOFF": str(binary)}, check=True, timeout=180)

    logs = "".join(log.read_text() for log in tmp_path.glob("slurm-*.out"))
    assert all(f"shard {number}/3 done" in logs for number in (1, 2, 3)), logs
    assert (tmp_path / "sharded/report/index.html").exists(), logs
    for files in ("train/predictions/**/*", "evaluate/scores", "evaluate/comparisons", "evaluate/verdicts"):
        query = "select * from read_parquet(?, union_by_name = true) order by all"
        whole, sharded = (
            duckdb.execute(query, [f"{tmp_path}/{run}/{files}.parquet"]).fetchall()
            for run in ("whole", "sharded")
        )
        assert whole and whole == sharded
