"""Buffers that are judged by the variables in the debug information."""

import shutil

import pytest
from lab import COMPILERS, SELECTION

OVERRUN, TYPE, CUT = "buffer-overrun", "buffer-type", "unterminated-string"
IN_C = {
    "/stack": (OVERRUN, "needs 44 bytes, but the variable few has 40"),
    "/interior": (OVERRUN, "needs 48 bytes, but the variable few has 40"),
    "/realigned": (OVERRUN, "needs 68 bytes, but the variable aligned has 64"),
    "/static": (OVERRUN, "needs 28 bytes, but the static variable table has 24"),
    "/last_row": (OVERRUN, "needs 244 bytes, but the variable grid has 240"),
    "/float_for_double": (TYPE, "float32, but doubles holds double"),
    "/float_for_integer": (TYPE, "float32, but integers holds int"),
    "/width": (TYPE, "int32, but longs holds long"),
    "/order": (TYPE, "int32 big-endian, but integers holds int"),
    "/varying": (TYPE, "int64, but varying holds double"),
    "/row_pointers": (TYPE, "float64, but matrix holds double *"),
    "/global_pointer": (TYPE, "float32, but shared_values holds double"),
    "/compound_size": (TYPE, "has 12 bytes, and the buffer's elements have 16"),
    "/compound_offsets": (TYPE, "member mass has 8 bytes at offset 8, where the buffer has int id"),
    "/characters": (TYPE, "variable-length string, but text holds char"),
    "/cut_variable": (CUT, "a text of 13 bytes in a null-terminated type of 4"),
    "/cut_block": (CUT, "a text of 13 bytes in a null-terminated type of 4"),
    "/cut_literal": (CUT, "a text of 9 bytes in a null-terminated type of 4"),
}
IN_CXX = {
    "/array_size": (OVERRUN, "needs 20 bytes, but the variable fixed has 16"),
    "/array_type": (TYPE, "float32, but fixed holds int"),
    "/vector_type": (TYPE, "float32, but values holds double"),
    "/nested": (TYPE, "float64, but nested holds"),
}
IN_FORTRAN = {
    "/local_size": (OVERRUN, "needs 20 bytes, but the variable counts has 16"),
    "/local_type": (TYPE, "float32, but counts holds integer(kind=4)"),
    "/allocatable": (TYPE, "float32, but grown holds real(kind=8)"),
    "/module_size": (OVERRUN, "needs 48 bytes, but the static variable pressure has 24"),
    "/common_size": (OVERRUN, "needs 20 bytes, but the storage that holds first has 16"),
}

pytestmark = pytest.mark.unsanitized


def assert_finds(report, expected):
    found = {item["object"]: item for item in report["findings"]}
    assert {name: item["check"] for name, item in found.items()} == {
        name: check for name, (check, _) in expected.items()
    }
    for name, (_, words) in expected.items():
        assert words in " ".join([found[name]["message"], *found[name]["notes"]])


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_judges_the_variables_of_c(lab, monkeypatch, compiler, level):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    monkeypatch.setitem(COMPILERS, ".c", [compiler, "-std=c11"])
    program = lab.compile("programs/buffers/variables.c", level, f"-DBY_{compiler}")
    assert_finds(lab.run([program]).report, IN_C)


def test_judges_the_containers_of_cxx(lab):
    assert_finds(lab.run([lab.compile("programs/buffers/containers.cpp")]).report, IN_CXX)


@pytest.mark.having("include/hdf5.mod")
@pytest.mark.skipif(not shutil.which("gfortran"), reason="no gfortran")
def test_judges_the_storage_of_fortran(lab):
    program = lab.compile("programs/buffers/storage.f90", "-lhdf5_fortran")
    assert_finds(lab.run([program]).report, IN_FORTRAN)


def test_without_debug_information_judges_by_symbols_even_after_a_crash(lab):
    outcome = lab.run([lab.compile("programs/buffers/variables.c", "-g0"), "crash"])
    (found,) = [
        item for item in outcome.report["findings"] if item["check"] in (OVERRUN, TYPE, CUT)
    ]
    assert IN_C["/static"][1] in found["message"]
    assert "buffers not judged: stack variables and types in variables (no -g)\n" in outcome.stderr


def test_says_that_heap_blocks_need_the_preload(lab):
    records = lab.folder / "records"
    program = lab.compile("cases/doubles-passed-as-floats.c")
    lab.native([program], SELECTION | {"H5SAN_OPTIONS": f"record_dir={records}"})
    said = lab.h5san("report", records).stdout
    assert "buffers not judged: heap blocks (no preload; use h5san run)\n" in said
    assert "warning[buffer-type]" in said
