"""collective-mismatch compares what ranks write to an attribute."""

import pytest
from formats import FORMATS
from lab import TESTS, finding_text
from rank_scripts import MISMATCH, mismatch_in, said_of

STORED = TESTS / "records/format-2-steps"

ATTRIBUTE_VALUES = """\
import h5py, numpy as np
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank
def write(name, values, memory):
    with h5py.File(name, "w", driver="mpio", comm=MPI.COMM_WORLD) as f:
        f.attrs.create("a", np.zeros(len(values)))
        f.attrs.get_id("a").write(np.array(values, memory))
for i, other in enumerate(["f4", "i4", "i8", "i2", "u8", ">f8", ">i4", "g"]):
    write(f"same{i}.h5", range(100), ["f8", other][rank])
write("same-large.h5", [2**53 + 1, 2**31], ["i8", "u8"][rank])
write("same-nan.h5", [[np.nan, -np.nan][rank], np.inf], ["f8", "f4"][rank])
write("last.h5", [*range(-1, 98), rank], "i4")
write("large.h5", [2**53 + rank], "i8")
write("order.h5", [0.5, 2][:: 1 - 2 * rank], "f8")
"""


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_attribute_values_are_compared_whole_and_whatever_their_type_in_memory(lab):
    outcome = lab.run(lab.mpi(2, lab.script(ATTRIBUTE_VALUES)), timeout=60)
    found = {finding["file"]: finding for finding in outcome.findings(MISMATCH)}
    assert sorted(found) == ["large.h5", "last.h5", "order.h5"]
    assert "(value -1, 0, 1, 2, 3, 4, ...)" in "\n".join(found["last.h5"]["notes"])
    assert f"(value {2**53 + 1})" in said_of(found["large.h5"], "rank 1")[0]


START = """\
import h5py, numpy as np
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank
def shared(name):
    return h5py.File(name, "w", driver="mpio", comm=MPI.COMM_WORLD)
def attribute(owner, name, like):
    owner.attrs.create(name, like)
    return owner.attrs.get_id(name)
"""

AS_STORED = """
def write(name, stored, *of_ranks):
    with shared(name) as f:
        own = of_ranks[rank]
        memory = h5py.h5t.py_create(own.dtype, logical=True)
        attribute(f, "a", np.zeros(len(own), stored)).write(own, memory)
        written = f.attrs["a"].tolist()
    versions = {repr(one) for one in MPI.COMM_WORLD.allgather(written)}
    if not rank:
        print(name, len(versions))
tenths = np.arange(300) / 10
write("rounded.h5", "f4", tenths, tenths.astype("f4"))
write("cut.h5", "i4", tenths, tenths.astype("i8"))
write("clamped.h5", "u1", np.array([-5, 300]), np.array([0, 255], "u1"))
write("widened.h5", "i8", np.array([-5, 7], "i1"), np.array([-5, 7], ">i8"))
write("kept-apart.h5", "f8", tenths, tenths.astype("f4"))
write("negated.h5", "f8", tenths + 1, -tenths - 1)
write("moved.h5", "i4", *np.eye(20, dtype="i4")[[1, 8]])
write("nan.h5", "i4", np.array([np.nan]), np.array([0.0]))
short, wide = (h5py.enum_dtype({"a": n, "b": 2 * n}, kind) for n, kind in [(1, "i1"), (1000, "i4")])
write("names.h5", short, np.array([1000], wide), np.array([2000], wide))
pair = [("x", "f8"), ("y", "i4")]
write("reordered.h5", pair, np.array([(1, 2)], pair), np.array([(2, 1)], pair[::-1]))
write("exchanged.h5", pair, np.array([(1, 2)], pair), np.array([(1, 2)], pair[::-1]))
write("one-byte.h5", "i1", np.zeros(67, "i1"), np.arange(67, dtype="i1") // 66)
write("foreign.h5", ">f4", np.array([1.0, 2]), np.array([1, 3], ">f4"))
"""


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
@pytest.mark.parametrize("options", [None, "internals=0"])
def test_ranks_differ_exactly_if_hdf5_stores_different_numbers(lab, options):
    outcome = lab.run(lab.mpi(2, lab.script(START + AS_STORED)), options=options, timeout=60)
    versions = dict(line.split() for line in outcome.stdout.splitlines())
    differing = {name for name, count in versions.items() if count == "2"}
    assert (len(versions), len(differing)) == (13, 8)
    assert {finding["file"] for finding in outcome.findings(MISMATCH)} == differing


# Each is written often through one handle, and differs in the last write but one.
REWRITES = """
def rewrite(name, value_at, between=lambda f: None):
    with shared(name) as f:
        kept = attribute(f.create_group("g"), "a", value_at(0))
        for i in range(12):
            kept.write(np.array(value_at(i + 100 * (i == 10 and rank))))
            if i == 7:
                between(f)
        kept.close()
rewrite("numbers.h5", lambda i: [i / 4, -1e300, 3, 4, 5, 6, 7])
rewrite("floats.h5", lambda i: np.float32(i / 10))
rewrite("text.h5", lambda i: np.bytes_(f"step %{i:03}"))
rewrite("records.h5", lambda i: np.array([(-i, 0.5), (2, i)], "i2,f8"))
rewrite("labelled.h5", lambda i: np.array((i, b"ab"), "u8,S4"))
rewrite("renamed.h5", float, lambda f: h5py.h5a.rename(f["g"].id, b"a", b"b"))
"""
REWRITTEN = {
    "numbers": ("a of /g (value {}, -1e+300, 3, 4, 5, 6, ...)", 2.25, 2.5, 27.5),
    "floats": ("a of /g (value {})", 0.9, 1, 11),
    "text": ('a of /g (value "step %{:03}")', 9, 10, 110),
    "records": ("a of /g (value -{0}, 2, 0.5, {0})", 9, 10, 110),
    "labelled": ('a of /g (value {}, "ab")', 9, 10, 110),
    "renamed": ("b of /g (value {})", 9, 10, 110),
}


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_a_late_rewrite_is_told_with_its_values_and_its_names_at_that_time(lab):
    lab.run(lab.mpi(2, lab.script(START + REWRITES)), timeout=60)
    for name, (words, before, *of_ranks) in REWRITTEN.items():
        finding = mismatch_in(lab, f"{name}.h5")
        assert f"shared was writing attribute {words.format(before)}" in finding_text(finding)
        for rank, value in enumerate(of_ranks):
            assert words.format(value) in said_of(finding, f"rank {rank}")[0]


CHANGED_TYPE = """
with shared("a.h5") as f:
    kept, memory = attribute(f, "a", np.zeros(2)), h5py.h5t.STD_I64LE.copy()
    for i in range(8):
        kept.write(np.array([i, 1], "i8"), memory)
    if rank:
        memory.set_order(h5py.h5t.ORDER_BE)
    kept.write(np.array([5, 6], ["<i8", ">i8"][rank]), memory)
    kept.close()
"""


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_memory_type_that_changes_behind_its_id_is_read_anew(lab):
    outcome = lab.run(lab.mpi(2, lab.script(START + CHANGED_TYPE)), timeout=60)
    assert outcome.status == 0, outcome.stderr
    assert outcome.findings(MISMATCH) == []


def test_stored_records_with_short_steps_open_whole(lab):
    report = lab.report(STORED)
    (finding,) = (row for row in report["findings"] if row["check"] == MISMATCH)
    assert finding["message"].endswith("at collective call 13")
    assert "shared was H5Awrite on attribute step of / (value 9)" in finding_text(finding)
    assert "(value 10)" in said_of(finding, "rank 0")[0]
    assert "(value -7)" in said_of(finding, "rank 1")[0]
    assert [process["complete"] for process in report["processes"]] == [True, True]
    for form in FORMATS:
        assert lab.h5san("report", STORED, "--format", form).status == 0, form
