"""`h5san doctor` proves that h5san works, or names the problem and its fix."""

import re
import subprocess
import sys

import imitations
import pytest
from imitations import HOSTS
from lab import HDF5, HDF5_VERSION, PARALLEL, PYTHON


def doctor(lab, *command, env=None, h5san="h5san"):
    """The exit status, and the text under each label."""
    outcome = lab.native([h5san, "doctor", "--", *command], env)
    said = {"status": outcome.status}
    for line in outcome.stdout.splitlines():
        label, text = line.split(None, 1)
        said[label] = f"{said[label]}\n{text}" if label in said else text
    return said


def assert_problem(said, problem, fix):
    assert problem in said["problem"]
    assert fix in said["fix"]
    assert (said["status"], said["verdict"]) == (1, "h5san will not check everything here")


def assert_healthy(said):
    assert "problem" not in said, said
    release = ".".join(map(str, HDF5_VERSION))
    assert said["HDF5"].startswith(f"{release}, {HDF5}/")
    assert re.match("Open MPI|MPICH" if PARALLEL else "none", said["MPI"])
    assert said["connector"] == "attaches"
    assert said["proof"].endswith("dimension 0 selects 0..15, but the dataset ends at 7 (shape 8)")
    assert (said["status"], said["verdict"]) == (0, "h5san works here")


def build(lab, source, *flags):
    (lab.folder / "program.c").write_text(source)
    command = ["cc", "program.c", "-o", "program", "-Wl,--no-as-needed", *flags]
    subprocess.run(command, cwd=lab.folder, check=True)
    return "./program"


@pytest.fixture
def program(lab):
    return lab.compile(HOSTS / "overrun.c")


@pytest.mark.parametrize("launcher", [[], ["env", "A=1"]])
def test_healthy_program_gets_a_proof_and_is_not_run(lab, program, launcher):
    assert_healthy(doctor(lab, *launcher, program, env={"TMPDIR": lab.folder}))
    assert list(lab.folder.iterdir()) == []


def test_users_options_neither_spoil_the_proof_nor_leave_records(lab, program):
    env = {"HDF5_VOL_CONNECTOR": "h5san enforce=0:record_dir=out"}
    assert_healthy(doctor(lab, program, env=env))
    assert list(lab.folder.iterdir()) == []


@pytest.mark.parallel
def test_program_is_found_behind_mpirun(lab, program):
    assert_healthy(doctor(lab, *lab.mpi(2, [program])))


@pytest.mark.needs("h5py")
def test_python_is_examined_by_default_by_name_and_through_a_script(lab):
    script = lab.folder / "tool"
    script.write_text("#!/usr/bin/env python\nopen('ran', 'w')\n")
    script.chmod(0o755)
    for command in ([], [PYTHON, script], [script]):
        assert_healthy(doctor(lab, *command))
    assert not (lab.folder / "ran").exists()


def test_python_without_an_hdf5_package_is_told_so(lab):
    for name in ("h5py", "netCDF4", "tables"):
        (lab.folder / f"{name}.py").write_text("raise ImportError")
    assert_problem(doctor(lab, sys.executable), "can import none of", "name the interpreter")


@pytest.mark.needs("h5py")
def test_two_copies_are_both_tried(lab):
    private = imitations.h5py_wheel(lab.folder)
    (lab.folder / "netCDF4.py").write_text(f"import ctypes; ctypes.CDLL('{imitations.LIBRARY}')")
    said = doctor(lab, PYTHON, env=imitations.search_path(lab.folder))
    assert str(private) in said["HDF5"]
    assert "each of these 2 is checked" in said["copies"]
    assert "h5san works here" in said["verdict"]


def test_old_release_is_named(lab):
    imitations.claim_release(lab.folder / "libhdf5.so", 1, 12)
    said = doctor(lab, build(lab, "int main(void) {}", lab.folder / "libhdf5.so"))
    assert said["HDF5"].startswith("1.12.0, ")
    assert_problem(said, "too old", "1.14 or later")


def test_newer_release_is_checked_through_the_public_api(lab):
    imitations.claim_release(lab.folder / "libhdf5.so", 3, 0)
    said = doctor(lab, build(lab, "int main(void) {}", lab.folder / "libhdf5.so"))
    assert "public API alone" in said["note"]


def test_hdf5_that_the_loader_cannot_find_is_named(lab):
    imitations.claim_release(lab.folder / "libhdf5-gone.so", 1, 14)
    said = doctor(lab, build(lab, "int main(void) {}", "-L.", "-lhdf5-gone"))
    assert_problem(said, "libhdf5-gone.so, which the loader cannot find", "LD_LIBRARY_PATH")


@pytest.mark.parametrize(
    ("number", "problem", "fix"),
    [("1.14.6", "statically", "shared libhdf5"), ("%s", "not linked with", "h5san run")],
)
def test_static_hdf5_is_told_from_none_by_its_version_text(lab, number, problem, fix):
    source = f'const char text[] = "HDF5 library version: {number}"; int main(void) {{}}'
    assert_problem(doctor(lab, build(lab, source)), problem, fix)


@pytest.mark.parametrize(
    ("env", "problem", "fix"),
    [
        ({"HDF5_PLUGIN_PRELOAD": "::"}, "disables all plugins", "unset HDF5_PLUGIN_PRELOAD"),
        ({"HDF5_VOL_CONNECTOR": "daos"}, "another connector", "'daos'"),
        ({"H5SAN_OPTIONS": "enfroce=1"}, "enforce", "H5SAN_OPTIONS"),
        ({"HDF5_VOL_CONNECTOR": "absent under_vol=0"}, "did not attach", "try without it"),
    ],
)
def test_problem_in_the_environment_is_named(lab, program, env, problem, fix):
    assert_problem(doctor(lab, program, env=env), problem, fix)


def test_missing_command_is_named(lab):
    assert_problem(doctor(lab, "./absent"), "./absent: command not found", "name the program")


@pytest.mark.parallel
def test_unknown_mpi_is_named_beside_the_proof(lab, program):
    h5san = imitations.install_that_knows_no_mpi(lab.folder / "install")
    said = doctor(lab, program, h5san=h5san)
    assert "was refused" in said["proof"]
    assert_problem(said, "ranks are not compared", "Open MPI")


@pytest.mark.parametrize(
    ("name", "above"),
    [
        ("libhdf5_parallel_gnu.so.310", "libhdf5_hl_parallel_gnu.so.310"),
        ("libhdf5_parallel_gnu_123.so.200", "libhdf5_fortran_parallel_gnu_123.so.200"),
        ("libhdf5_cray.so.310", "libhdf5hl_fortran_cray.so.310"),
        ("libhdf5_openmpi.so.310", "libhdf5_openmpi_hl.so.310"),
    ],
)
def test_vendors_hdf5_is_told_from_the_libraries_above_it(lab, name, above):
    for library in (above, name):
        empty = ["cc", "-shared", "-xc", "/dev/null", "-o", library, f"-Wl,-soname,{library}"]
        subprocess.run(empty, cwd=lab.folder, check=True)
    said = doctor(lab, build(lab, "int main(void) {}", f"./{above}", f"./{name}"))
    assert_problem(said, f"it needs {name}, which the loader cannot find", "load HDF5's module")
