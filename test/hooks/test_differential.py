"""A program cannot tell that it runs under h5san.

Each probe in differential/ prints its calls' results, errno, handler calls and error stacks. That
text and the files it leaves must be those of a native run. A probe whose name starts with
"diagnosed" gives h5san something to say on stderr; all else about it must still be equal.
"""

import hashlib
import re
import shutil

import pytest
from lab import HDF5_VERSION, PLUGINS, TESTS, scenarios

# What differs between two native runs too, and raw ids, which a second connector shifts.
VOLATILE = re.compile(r"0x[0-9a-f]{6,}|\b\d{16,}\b|time = [^\n]*")


def probes():
    for source in sorted((TESTS / "differential").glob("*.c")):
        marks = [pytest.mark.parallel] if source.stem == "collective" else []
        for name in scenarios(source):
            yield pytest.param(source, name, id=name, marks=marks)


def contents(path):
    if path.is_dir():
        return "folder"
    if path.suffix == ".txt":
        return VOLATILE.sub("*", path.read_text()).splitlines()
    return hashlib.sha256(path.read_bytes()).hexdigest()


def observe(lab, launch, command, **how):
    """Every run gets a new folder of the same name, since some messages hold absolute paths."""
    folder = lab.folder / "work"
    folder.mkdir()
    outcome = launch(command, cwd=folder, timeout=60, **how)
    files = {str(path.relative_to(folder)): contents(path) for path in folder.rglob("*")}
    shutil.rmtree(folder)
    return outcome, VOLATILE.sub("*", outcome.stdout).splitlines(), files


def observe_native(lab, command):
    (lab.folder / "no-plugins").mkdir()
    return observe(lab, lab.native, command, env={"HDF5_PLUGIN_PATH": lab.folder / "no-plugins"})


@pytest.fixture(scope="module")
def native_runs():
    return {}


@pytest.mark.parametrize("way", ["selected", "launched", "installed_but_not_selected"])
@pytest.mark.parametrize(("source", "probe"), list(probes()))
def test_program_sees_what_it_sees_natively(lab, native_runs, source, probe, way):
    unselected_with_old_handler = ("version_1_error_handler", "installed_but_not_selected")
    if (probe, way) == unselected_with_old_handler and HDF5_VERSION < (1, 14, 4):
        pytest.skip("this HDF5 clears a failed open's stack whenever any VOL plugin is on the path")
    command = [lab.compile(source), probe]
    if source.stem == "collective":
        command = lab.mpi(2, command)
    if probe not in native_runs:
        native_runs[probe] = observe_native(lab, command)
    native, native_lines, native_files = native_runs[probe]
    assert (native.status, native.stderr) == (0, ""), native.stdout
    assert native_lines or native_files["rank-0.txt"]

    launch, environment = {
        "selected": (lab.selected, {}),
        "launched": (lab.run, {}),
        "installed_but_not_selected": (lab.native, {"HDF5_PLUGIN_PATH": PLUGINS}),
    }[way]
    outcome, lines, files = observe(lab, launch, command, env=environment)

    assert lines == native_lines, outcome.stderr
    for name in sorted(files.keys() | native_files.keys()):
        assert files.get(name) == native_files.get(name), name
    diagnosed = probe.startswith("diagnosed") and way != "installed_but_not_selected"
    if way == "launched":
        # Two probes keep big-endian values in plain arrays.
        is_foreign = probe in ("committed_types", "floating_point_flags")
        problems = [f for f in outcome.problems if not (is_foreign and f["check"] == "buffer-type")]
        assert bool(problems) == diagnosed, problems
        assert outcome.status == any(f["severity"] == "error" for f in problems), outcome.stderr
    else:
        assert outcome.status == 0, outcome.stderr
        assert "h5san: " in outcome.stderr if diagnosed else outcome.stderr == ""


H5PY_FAILURES = """
import h5py

def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, getattr(error, "errno", None), error)

open("text.h5", "w").write("This is not an HDF5 file.")
attempt(lambda: h5py.File("missing.h5", "r"))
attempt(lambda: h5py.File("text.h5", "r"))
attempt(lambda: h5py.File("text.h5", "x"))
with h5py.File("new.h5", "a") as file:
    file["x"] = [1, 2, 3]
    attempt(lambda: file["missing"])
    attempt(lambda: file.create_group("x"))
    attempt(lambda: file["x"].attrs["missing"])
with h5py.File("new.h5", "r") as file:
    attempt(lambda: file["x"].__setitem__(0, 5))
    attempt(lambda: file["x"][:])
"""


@pytest.mark.needs("h5py")
def test_h5py_raises_the_same_exceptions(lab):
    command = lab.script(H5PY_FAILURES)
    _, native_lines, native_files = observe_native(lab, command)
    assert native_lines[0].startswith("FileNotFoundError 2")
    assert native_lines[-1] == "[1 2 3]"
    outcome, lines, files = observe(lab, lab.selected, command)
    assert (lines, files, outcome.stderr) == (native_lines, native_files, "")
