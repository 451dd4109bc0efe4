"""Fixtures for the checks on public data.

BAKEOFF names the binary, and BAKEOFF_DATA the folder of public tables.
"""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    return Path(os.environ["BAKEOFF_DATA"]).resolve()


@pytest.fixture(scope="session")
def binary():
    return Path(os.environ.get("BAKEOFF", Path(__file__).parents[1] / "target/release/bakeoff")).resolve()


@pytest.fixture(scope="session")
def bakeoff(binary):
    def run(*arguments, check=True):
        result = subprocess.run([binary, *map(str, arguments)], capture_output=True, text=True, check=False)
        assert not check or result.returncode == 0, result.stderr
        return result

    return run
