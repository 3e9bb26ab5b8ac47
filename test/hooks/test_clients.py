"""HDF5's Fortran and C++ interfaces, netCDF-C, and HDF5's own tools under h5san."""

import shutil
from pathlib import Path

import pytest
from lab import TESTS, line_with

CLIENTS = TESTS / "programs/clients"


def line_of(source, text):
    return line_with(CLIENTS / source, text)


def place(row):
    return Path(row["location"]["file"]).name, row["location"]["line"]


@pytest.fixture
def program(lab, source, library):
    return lab.compile(CLIENTS / source, library)


LANGUAGES = pytest.mark.parametrize(
    ("source", "library", "write", "read"),
    [
        pytest.param(
            *("overrun.f90", "-lhdf5_fortran", "h5dwrite_f", "h5dread_f"),
            marks=pytest.mark.having("lib/libhdf5_fortran.so"),
            id="fortran",
        ),
        pytest.param(
            *("overrun.cpp", "-lhdf5_cpp", "dataset.write", "dataset.read"),
            marks=pytest.mark.having("lib/libhdf5_cpp.so"),
            id="c++",
        ),
    ],
)


@LANGUAGES
def test_overrun_is_refused_at_the_users_line(lab, program, source, write, read):
    outcome = lab.run([program, 8])
    assert (outcome.status, outcome.stdout) == (1, "refused\n 0 0 0 0\n")
    finding = outcome.finding("selection-out-of-extent")
    assert outcome.alarms == [finding]
    assert place(finding) == (source, line_of(source, write))
    assert finding["location"]["function"] == "save_values"


@LANGUAGES
def test_environment_variable_alone_names_the_users_line(lab, program, source, write, read):
    outcome = lab.selected([program, 8])
    assert f"{source}:{line_of(source, write)} in save_values" in outcome.stderr


@LANGUAGES
def test_correct_program_has_no_finding_and_its_lines_in_the_ledger(
    lab, program, source, write, read
):
    outcome = lab.run([program, 4])
    assert (outcome.status, outcome.stdout) == (0, "written\n 1 2 3 4\n")
    assert outcome.findings() == []
    assert {row["direction"]: (place(row), row["bytes"]) for row in outcome.report["io"]} == {
        "write": ((source, line_of(source, write)), 16),
        "read": ((source, line_of(source, read)), 16),
    }


@pytest.fixture
def frozen(lab):
    """The variables under which HDF5 stamps every object with the same time."""
    return {"LD_PRELOAD": lab.compile(CLIENTS / "frozen_clock.c", "-shared", "-fPIC")}


@pytest.mark.having("include/netcdf.h")
def test_netcdf_program_writes_the_same_file_and_has_its_lines_in_the_ledger(lab, frozen):
    program = lab.compile(CLIENTS / "netcdf.c", "-lnetcdf")
    native = lab.native([program], frozen)
    written = (lab.folder / "data.nc").read_bytes()
    assert native.stdout == " 0 0 1 10 2 20\n"
    assert lab.selected([program], env=frozen) == native
    assert (lab.folder / "data.nc").read_bytes() == written

    outcome = lab.run([program])
    assert (outcome.status, outcome.alarms) == (0, [])
    rows = [row for row in outcome.report["io"] if row["object"] == "/level"]
    assert {row["direction"]: (place(row), row["calls"], row["bytes"]) for row in rows} == {
        "write": (("netcdf.c", line_of("netcdf.c", "nc_put_vara_int")), 3, 24),
        "read": (("netcdf.c", line_of("netcdf.c", "nc_get_var_int")), 1, 24),
    }


@pytest.fixture
def samples(lab):
    """a.h5, its copy same.h5, and other.h5, which differs in one cell of the integer datasets."""
    program = lab.compile(CLIENTS / "sample.c")
    assert lab.native([program, "a.h5", 7]).status == 0
    assert lab.native([program, "other.h5", 9]).status == 0
    shutil.copy(lab.folder / "a.h5", lab.folder / "same.h5")


def assert_checked_without_alarm(lab, command, native):
    outcome = lab.run(command)
    assert (outcome.status, outcome.stdout) == (native.status, native.stdout)
    assert outcome.alarms == []
    return {row["object"] for row in outcome.report["io"]}


@pytest.mark.having("bin/h5dump")
@pytest.mark.usefixtures("samples")
@pytest.mark.parametrize(
    ("command", "status", "shown"),
    [
        ("h5dump a.h5", 0, '"north", "south"'),
        ("h5dump --properties --superblock a.h5", 0, "COMPRESSION DEFLATE { LEVEL 6 }"),
        ("h5dump -d /plain -s 1 -c 3 a.h5", 0, "(1): 1, 2, 3\n"),
        ("h5diff -v a.h5 same.h5", 0, "0 differences found"),
        ("h5diff -v a.h5 other.h5", 1, "1 differences found"),
    ],
)
def test_tool_prints_the_same_and_raises_no_alarm(lab, command, status, shown):
    native = lab.native(command.split())
    assert native.status == status, native.stderr
    assert shown in native.stdout
    assert lab.selected(command.split()) == native
    assert "/plain" in assert_checked_without_alarm(lab, command.split(), native)


@pytest.mark.having("bin/h5repack")
@pytest.mark.usefixtures("samples")
@pytest.mark.parametrize("flags", ["", "-m 1 -f GZIP=1", "-f NONE -l CONTI"])
def test_h5repack_writes_the_same_file_and_raises_no_alarm(lab, frozen, flags):
    command = ["h5repack", *flags.split(), "a.h5", "out.h5"]
    out = lab.folder / "out.h5"
    native = lab.native(command, frozen)
    assert native.status == 0, native.stderr
    expected = out.rename(lab.folder / "native.h5")

    assert lab.selected(command, env=frozen) == native
    assert out.read_bytes() == expected.read_bytes()
    assert "/references" in assert_checked_without_alarm(lab, command, native)
