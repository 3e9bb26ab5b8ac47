"""Findings and ledger rows carry the stack that led to them."""

from collections import Counter

import pytest
from lab import line_with

SHAPES = "programs/stack_shapes.c"
HELPER = "cases/helper-called-from-two-lines.c"


def own_lines(row):
    return tuple(frame["line"] for frame in row["stack"] if not frame["library"])


@pytest.mark.parametrize(
    "flags",
    ["-O0", "-O2", "-O2 -fno-omit-frame-pointer", "-O2 -mstackrealign -no-pie -gdwarf-4"],
)
def test_frames_of_any_shape_are_followed_and_recursion_counts_once(lab, flags):
    outcome = lab.run([lab.compile(SHAPES, "-fno-ipa-icf", "-fno-crossjumping", *flags.split())])
    stacks = [map(int, line.split()) for line in outcome.stdout.splitlines()]
    expected = Counter(tuple(dict.fromkeys(stack)) for stack in stacks)
    assert len(expected) == 14
    assert {own_lines(row): row["calls"] for row in outcome.report["io"]} == expected


def test_helpers_callers_are_printed_and_told_apart(lab):
    outcome = lab.run([lab.compile(HELPER)])
    write, caller = line_with(HELPER, "/* here */"), line_with(HELPER, "/* named */")
    assert own_lines(outcome.finding("lossy-conversion")) == (write, caller)
    assert f"lines.c:{write} in save\n" in outcome.stderr
    assert f"lines.c:{caller} in main\n" in outcome.stderr.split("  from ")[1]
    assert len({own_lines(row) for row in outcome.report["io"]}) == 3


def test_stack_is_printed_without_the_command_too(lab):
    printed = lab.selected([lab.compile(HELPER, "-O2")]).stderr
    assert f"lines.c:{line_with(HELPER, '/* named */')} in main\n" in printed


@pytest.mark.needs("h5py")
def test_python_frames_have_the_compiled_ones_beneath_them(lab):
    script = """import h5py, numpy
def save(f, name, value):
    f.create_dataset(name, (1,), "i1")[:] = numpy.array([value])
def descend(f, levels):
    return descend(f, levels - 1) if levels else save(f, "b", 999)
with h5py.File("f.h5", "w") as f:
    save(f, "a", 1)
    descend(f, 50)
"""
    outcome = lab.run(lab.script(script))
    finding = outcome.finding("lossy-conversion")
    assert own_lines(finding) == (3, 5, 8)
    beneath = finding["stack"][:-3]
    assert {frame["library"] for frame in beneath} == {"h5py"}
    assert ".so" in beneath[0]["module"]
    assert beneath[-1]["file"].endswith("dataset.py")
    assert "  through h5py\n" in outcome.stderr


def test_opened_object_is_placed_by_its_stack(lab):
    (lab.folder / "open.c").write_text("""#include <hdf5.h>
static hid_t open_it(void) { return H5Fopen("f.h5", H5F_ACC_RDONLY, H5P_DEFAULT); }
int main(void) {
    H5Fclose(H5Fcreate("f.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    hid_t file = open_it();
    H5Gcreate2(file, "g", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    return H5Fclose(file);
}""")
    outcome = lab.run([lab.compile(lab.folder / "open.c")])
    assert "open.c:2 (from open.c:5)" in outcome.text("read-only-file")
