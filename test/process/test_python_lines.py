"""Findings and ledger rows name the line of the user's script."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from imitations import HOSTS, LIBRARY
from lab import PYTHON


def places(outcome, direction="write"):
    rows = [row["location"] for row in outcome.report["io"] if row["direction"] == direction]
    return {(Path(row["file"]).name, row["line"]) for row in rows}


CLIENTS = {
    "h5py": ("h5py", "f = h5py.File('a', 'w'); f['x'] = [1]; f.close()", "h5py.File('a')['x'][:]"),
    "netCDF4": (
        "netCDF4",
        "f = netCDF4.Dataset('a', 'w'); f.createVariable('x', 'i4')[...] = 1; f.close()",
        "f = netCDF4.Dataset('a'); f['x'][...]; f.close()",
    ),
    "xarray": (
        "xarray netCDF4",
        "xarray.Dataset({'x': ('n', [1.0])}).to_netcdf('a')",
        "xarray.load_dataset('a')",
    ),
    "pandas": (
        "pandas tables",
        "pandas.DataFrame({'x': [1]}).to_hdf('a', key='t', format='table')",
        "pandas.read_hdf('a')",
    ),
    "tables": (
        "tables",
        "f = tables.open_file('a', 'w'); f.create_array('/', 'x', [1]); f.close()",
        "f = tables.open_file('a'); f.root.x[:]; f.close()",
    ),
}


@pytest.mark.parametrize(
    ("modules", "write", "read"),
    [pytest.param(*c, id=n, marks=pytest.mark.needs(*c[0].split())) for n, c in CLIENTS.items()],
)
def test_ledger_names_the_line_past_the_library(lab, modules, write, read):
    outcome = lab.run(lab.script(f"import {modules.split()[0]}\n{write}\n{read}\n"))
    assert (outcome.status, outcome.alarms) == (0, [])
    assert places(outcome) == {("script.py", 2)}
    assert ("script.py", 3) in places(outcome, "read") <= {("script.py", 2), ("script.py", 3)}


SAVE = "import h5py\nwith h5py.File('a.h5', 'w') as f:\n    f['x'] = [1]\n"


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("folder", ["work", "données 数据 🙂", "tables", "h5py", "xarray"])
def test_users_folder_may_have_any_name(lab, folder):
    (lab.folder / folder).mkdir()
    outcome = lab.run(lab.script(SAVE, f"{folder}/save.py"))
    (row,) = outcome.report["io"]
    assert (row["location"]["file"], row["location"]["line"]) == (
        str(lab.folder / folder / "save.py"),
        3,
    )


def test_library_is_passed_over_in_an_environment_of_the_same_name(lab):
    package = lab.folder / "xarray/site-packages/xarray"
    package.mkdir(parents=True)
    shutil.copy(HOSTS / "bare.py", lab.folder)
    (package / "__init__.py").write_text("def save(file):\n    file.write()\n")
    script = lab.script(f"import bare, xarray\nxarray.save(bare.Hdf5('{LIBRARY}', 'a.h5'))\n")
    assert places(lab.run(script, env={"PYTHONPATH": package.parent})) == {("script.py", 2)}


@pytest.mark.needs("h5py")
def test_module_run_with_dash_m_is_the_users(lab):
    (lab.folder / "tables").mkdir()
    lab.script("", "tables/__init__.py")
    lab.script(SAVE, "tables/__main__.py")
    assert places(lab.run([PYTHON, "-m", "tables"])) == {("__main__.py", 3)}


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_each_rank_names_its_own_line(lab):
    script = lab.script("""\
import h5py
from mpi4py import MPI
with h5py.File("a.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as f:
    x = f.create_dataset("x", (2,), "i8")
    if MPI.COMM_WORLD.rank == 0:
        x[0] = 1
    else:
        x[1] = 1
""")
    rows = lab.run(lab.mpi(2, script), timeout=60).report["io"]
    assert sorted((row["ranks"], row["location"]["line"]) for row in rows) == [([0], 6), ([1], 8)]


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_worker_processes_name_their_lines(lab, method):
    script = lab.script(f"""\
import multiprocessing, h5py
def work(n):
    with h5py.File(f"{{n}}.h5", "w") as f:
        f["x"] = [n]
if __name__ == "__main__":
    work(9)
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        pool.map(work, range(4))
""")
    outcome = lab.run(script)
    assert (outcome.status, outcome.alarms) == (0, [])
    assert places(outcome) == {("script.py", 4)}
    assert sorted(row["calls"] for row in outcome.report["io"]) == [1] * 5


@pytest.mark.parametrize(
    "second",
    [
        pytest.param(
            "h5py.File('b', 'w').create_dataset('x', (1,), 'i8')",
            marks=pytest.mark.needs("h5py"),
            id="h5py",
        ),
        pytest.param(
            "__import__('netCDF4').Dataset('b', 'w').createVariable('x', 'i8')",
            marks=pytest.mark.needs("h5py", "netCDF4"),
            id="netCDF4",
        ),
    ],
)
def test_threads_keep_their_own_lines_and_do_not_deadlock(lab, second):
    script = lab.script(f"""\
import sys, threading, h5py, h5san
sys.setswitchinterval(1e-5)
f, y = h5py.File("a", "w"), {second}
x = f.create_dataset("x", (1,), "i8")
def one():
    for n in range(500): x[...] = n; f.get(str(n))
def other():
    for n in range(500): y[...] = n
threads = [threading.Thread(target=target) for target in (one, other)]
[thread.start() for thread in threads]
while any(thread.is_alive() for thread in threads):
    with h5san.collect(): pass
""")
    outcome = lab.run(script, timeout=60)
    calls = Counter()
    for row in outcome.report["io"]:
        calls[row["file"], row["location"]["line"]] += row["calls"]
    assert calls == {("a", 6): 500, ("b", 8): 500}


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("way", ["selected", "run"])
@pytest.mark.parametrize(
    ("statement", "exception", "check"),
    [
        ("f['X']", "KeyError", "name-not-found"),
        ("f.create_group('x')", "ValueError", "name-exists"),
        ("h5py.File('absent.h5')", "FileNotFoundError", "file-open-failed"),
    ],
)
def test_uncaught_exception_keeps_its_traceback_and_is_explained(
    lab, way, statement, exception, check
):
    script = lab.script(f"{SAVE}    {statement}\n")
    native, outcome = lab.native(script), getattr(lab, way)(script)
    assert native.stderr.splitlines()[-1].startswith(exception)
    assert outcome.status == 1
    assert outcome.stderr.startswith(native.stderr)
    explanation = outcome.stderr.removeprefix(native.stderr)
    assert f"[{check}]" in explanation
    assert "script.py:4 in <module>" in explanation


@pytest.mark.needs("h5py")
def test_caught_exception_is_not_explained(lab):
    outcome = lab.selected(lab.script(f"{SAVE}    print(f.get('X'))\n"))
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "None\n", "")


def test_variable_alone_prints_the_scripts_line(lab):
    shutil.copy(HOSTS / "bare.py", lab.folder)
    outcome = lab.selected(lab.script(f"import bare\nbare.Hdf5('{LIBRARY}', 'a.h5').overrun()\n"))
    assert "error[selection-out-of-extent]" in outcome.stderr
    assert "script.py:2 in <module>" in outcome.stderr
