"""The `bakeoff` command, as the Python package installs it."""

import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


def main() -> int:
    """Runs the command. It loads the compiled module alone, since the package would import pandas first."""
    package = find_spec("bakeoff")
    spec = package and PathFinder.find_spec("bakeoff._native", package.submodule_search_locations)
    if not spec or not spec.loader:
        raise ImportError("bakeoff's compiled module is missing; install the package again")
    native = module_from_spec(spec)
    spec.loader.exec_module(native)
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return int(native.main(["bakeoff", *sys.argv[1:]]))
