"""What the benchmarks share. H5SAN_PREFIX and HDF5_ROOT are set as for the tests."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from lab import H5SAN, PARALLEL, PYTHON, SELECTION, TESTS, Lab, python_has

__all__ = [
    "H5SAN",
    "PARALLEL",
    "PYTHON",
    "TESTS",
    "measure",
    "python_has",
    "recording",
    "workbench",
]


@contextmanager
def workbench():
    with tempfile.TemporaryDirectory() as folder:
        yield Lab(Path(folder), Path(folder))


def recording(folder="records"):
    """The variables for default checks with recording on."""
    return SELECTION | {"H5SAN_OPTIONS": f"record_dir={folder}:print=0"}


def measure(lab, command, env=None):
    """Wall seconds, processor seconds and peak bytes of one run whose output is not wanted."""
    with open(os.devnull, "w") as nowhere:
        start = time.perf_counter()
        pid = os.posix_spawn(
            command[0],
            [str(word) for word in command],
            lab.environment(env),
            file_actions=[(os.POSIX_SPAWN_DUP2, nowhere.fileno(), 1)],
        )
        _, status, usage = os.wait4(pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024
