"""One install on whichever HDF5 and MPI the process has, known or not."""

import subprocess

import imitations
import pytest
from imitations import HOSTS, LIBRARY
from lab import IMPORTABLE, PLUGINS, line_with

OVERRUN = HOSTS / "overrun.c"
WRITE_LINE = line_with(OVERRUN, "H5Dwrite(")
UNCHECKED = "its calls are not being checked"
BARE = {"PYTHONPATH": HOSTS, "PYTHONDONTWRITEBYTECODE": 1}


def test_plugin_needs_no_hdf5_mpi_or_python():
    dynamic = subprocess.check_output(["readelf", "-d", PLUGINS / "libh5san.so"], text=True)
    needed = [line for line in dynamic.splitlines() if "(NEEDED)" in line]
    assert any("libc.so" in line for line in needed)
    assert not [line for line in needed if any(x in line for x in ("hdf5", "mpi", "python"))]


def test_correct_program_is_left_alone(lab):
    outcome = lab.selected([lab.compile(OVERRUN), 8])
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "wrote 7\n", "")


def test_overrun_is_refused_at_its_line(lab):
    outcome = lab.run([lab.compile(OVERRUN), 16])
    assert outcome.stdout == "refused 0\n"
    assert outcome.finding("selection-out-of-extent")["location"]["line"] == WRITE_LINE


@pytest.mark.parallel
def test_ranks_and_modes_come_from_the_hosts_mpi(lab):
    outcome = lab.run(lab.mpi(2, [lab.compile(OVERRUN, "-DWITH_MPI"), 8]), timeout=60)
    rows = {(row["direction"], row["io_mode"], *row["ranks"]) for row in outcome.report["io"]}
    assert rows == {(way, "H5D_MPIO_CONTIGUOUS_COLLECTIVE", 0, 1) for way in ("read", "write")}


@pytest.mark.parallel
@pytest.mark.parametrize(("count", "said", "status"), [(8, "wrote 7", 0), (16, "refused 0", 1)])
def test_unknown_mpi_is_named_and_transfers_are_still_checked(lab, count, said, status):
    command = imitations.install_that_knows_no_mpi(lab.folder / "install")
    job = lab.mpi(2, [lab.compile(OVERRUN, "-DWITH_MPI"), count])
    outcome = lab.native([command, "run", "--", *job], timeout=60)
    assert (outcome.status, outcome.stdout) == (status, f"{said}\n" * 2), outcome.stderr
    assert "ranks are not compared" in outcome.stderr
    assert "collective-mismatch" not in outcome.stderr


def test_old_release_runs_normally_and_is_named_once(lab):
    outcome = lab.selected(
        [lab.compile(OVERRUN), 8], env=imitations.other_release(lab.folder, 1, 12)
    )
    assert (outcome.status, outcome.stdout) == (0, "wrote 7\n"), outcome.stderr
    (line,) = outcome.stderr.splitlines()
    assert line.startswith("h5san: HDF5 1.12.0 ")
    assert line.endswith(UNCHECKED)


def test_run_does_not_pass_an_old_release_as_clean(lab):
    variables = [f"{k}={v}" for k, v in imitations.other_release(lab.folder, 1, 12).items()]
    outcome = lab.h5san("run", "--", "env", *variables, lab.compile(OVERRUN), 8)
    assert (outcome.status, outcome.stdout) == (2, "wrote 7\n")
    assert "nothing was checked" in outcome.stderr


@pytest.mark.parametrize("way", ["selected", "run"])
@pytest.mark.parametrize("cause", ["is newer than", "does not export H5P_peek", "internals=0"])
def test_public_interface_refuses_an_overrun_and_names_its_limits_once(lab, cause, way):
    if "newer" in cause:
        env = imitations.other_release(lab.folder, 3, 0)
    elif "export" in cause:
        env = imitations.hiding(lab.folder, "H5P_peek")
    else:
        env = {}
    command = ["env", *(f"{k}={v}" for k, v in env.items()), lab.compile(OVERRUN), 16]
    outcome = getattr(lab, way)(command, options=None if env else cause)
    assert outcome.stdout == "refused 0\n", outcome.stderr
    assert f"overrun.c:{WRITE_LINE}" in outcome.stderr
    (line,) = (line for line in outcome.stderr.splitlines() if "public interface" in line)
    assert cause in line
    assert "H5S_PLIST" in line


def test_variables_come_from_the_checked_copy_and_not_from_a_global_one(lab):
    script = lab.script(f"""\
import ctypes, os
from bare import Hdf5
ctypes.CDLL({str(imitations.other_variables(lab.folder))!r}, os.RTLD_GLOBAL)
ctypes.CDLL({str(LIBRARY)!r}, os.RTLD_DEEPBIND)
copy = Hdf5({str(LIBRARY)!r}, "a.h5")
print(copy.write(), copy.overrun())
""")
    outcome = lab.selected(script, env=BARE)
    assert outcome.stdout == "0 -1\n", outcome.stderr
    assert "script.py:6" in outcome.stderr


def test_unknown_release_hears_nothing_unless_h5san_is_selected(lab):
    env = imitations.other_release(lab.folder, 3, 0) | {"HDF5_PLUGIN_PATH": PLUGINS}
    outcome = lab.native([lab.compile(OVERRUN), 8], env)
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "wrote 7\n", "")


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("start", ["import h5py; h5san.enable()", "h5san.enable(); import h5py"])
def test_module_checks_a_wheels_private_hdf5(lab, start):
    private = imitations.h5py_wheel(lab.folder)
    script = lab.script(f"""\
import h5san; {start}
with h5san.collect() as findings, h5py.File("a.h5", "w") as f:
    f.get("absent")
print(findings[0].check, findings[0].line, *h5san._library.hdf5_copies())
""")
    env = imitations.search_path(lab.folder) | IMPORTABLE
    outcome = lab.native(script, env)
    assert outcome.stdout == f"name-not-found 3 {private}\n", outcome.stderr
