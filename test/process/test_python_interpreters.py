"""Each interpreter's frames are read rightly, or h5san says that they are not read.

H5SAN_TEST_PYTHONS lists further interpreters, separated by colons.
"""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from imitations import HOSTS, LIBRARY
from lab import IMPORTABLE, PYTHON

INTERPRETERS = [PYTHON, *filter(None, os.environ.get("H5SAN_TEST_PYTHONS", "").split(":"))]
on_each = pytest.mark.parametrize("python", INTERPRETERS, ids=str)
BARE = {"PYTHONPATH": f"{HOSTS}:{IMPORTABLE['PYTHONPATH']}", "PYTHONDONTWRITEBYTECODE": 1}
MISSING = "script lines are missing"


@on_each
def test_every_kind_of_frame_gives_the_interpreters_own_line(lab, python):
    outcome = lab.run([python, "-B", HOSTS / "frames.py", LIBRARY])
    calls = Counter()
    for row in outcome.report["io"]:
        calls[tuple(map(row["location"].get, ("file", "line", "function")))] += row["calls"]
    rows = [[*place, count] for place, count in calls.items()]
    assert len(rows) > 35, outcome.stderr
    assert sorted(rows) == sorted(json.loads(outcome.stdout))
    assert MISSING not in outcome.stderr


@on_each
def test_threads_that_share_code_give_the_interpreters_own_stacks(lab, python):
    outcome = lab.run([python, "-B", HOSTS / "stacks.py", LIBRARY], timeout=60)
    calls = Counter()
    for row in outcome.report["io"]:
        frames = [f for f in row["stack"] if f["file"] and not f["file"].endswith((".c", ".h"))]
        calls[" ".join(f"{f['function']}:{f['line']}" for f in frames)] += row["calls"]
    assert sum(calls.values()) == 2400, outcome.stderr
    assert calls == json.loads(outcome.stdout)


@on_each
def test_module_collects_findings_with_their_lines(lab, python):
    _, script = lab.script(f"""\
import bare, h5san
h5san.enable()
file = bare.Hdf5("{LIBRARY}", "a.h5")
with h5san.collect() as findings:
    file.overrun()
print(*[(f.check, f.line) for f in findings])
""")
    outcome = lab.native([python, "-W", "error", script], BARE)
    assert outcome.stdout == "('selection-out-of-extent', 5)\n", outcome.stderr


@on_each
def test_exception_is_explained_before_and_after_its_code_is_specialised(lab, python):
    _, script = lab.script(f"""\
import bare, concurrent.futures, h5san
h5san.enable()
file = bare.Hdf5("{LIBRARY}", "a.h5")
file.overrun.func.errcheck = lambda status, *rest: 1 / (status + 1)
def work(): file.overrun()
with concurrent.futures.ThreadPoolExecutor(1) as pool:
    errors = [pool.submit(work).exception() for _ in range(200)]
print(sum("script.py:5 in work" in note for error in errors for note in error.__notes__))
""")
    outcome = lab.native([python, "-W", "error", script], BARE)
    assert outcome.stdout == "200\n", outcome.stderr


@pytest.fixture
def future_python(lab):
    """A copy of the interpreter that calls itself 3.99."""
    ask = "import sys; print(sys.version.split()[0], sys.base_prefix)"
    version, home = subprocess.check_output([PYTHON, "-c", ask]).split()
    program = PYTHON.read_bytes()
    if version + b"\0" not in program:
        pytest.skip("this interpreter's version is in a library")
    claim = b"3.99.00"[: len(version)]
    copy = lab.folder / "bin/python"
    copy.parent.mkdir()
    copy.write_bytes(program.replace(version + b"\0", claim + b"\0"))
    copy.chmod(0o755)
    (lab.folder / "lib").symlink_to(Path(os.fsdecode(home), "lib"))
    return copy


def test_unknown_interpreter_is_checked_and_said_once_to_lack_lines(lab, future_python):
    _, script = lab.script(f"""\
import bare
for name in "ab":
    bare.Hdf5("{LIBRARY}", name).overrun()
""")
    live = lab.selected([future_python, script], env=BARE)
    assert live.stderr.count(MISSING) == 1, live.stderr
    assert "Python 3.99." in live.stderr

    outcome = lab.run([future_python, script], options="internals=0", env=BARE)
    assert {f["check"] for f in outcome.alarms} >= {"selection-out-of-extent"}
    assert "script.py:" not in outcome.stderr
    assert outcome.stderr.count(MISSING) == 1
    report = lab.h5san("report", lab.records).stdout
    assert (report.count(MISSING), report.count("only HDF5's public interface")) == (1, 1)
