"""incomplete-dataset, and unwritten-read between ranks."""

import pytest
from lab import finding_text

pytestmark = [pytest.mark.parallel, pytest.mark.needs("h5py", "mpi4py")]

START = """\
import os, h5py, numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
r = world.rank
def shared(name, mode="w"):
    return h5py.File(name, mode, driver="mpio", comm=world)
def new(name, shape, **how):
    return f.create_dataset(name, shape, "i4", **how)
"""

HOLES = """\
with shared("a.h5") as f:
    new("remainder", (302,))[r * 100 : r * 100 + 100] = 1
    new("gaps", (300,))[r * 100 : r * 100 + 99] = 1
    new("columns", (5, 31))[:, r * 10 : r * 10 + 10] = 1
    new("cyclic", (301,))[r:300:3] = 1
    x = new("by_rows", (31, 4))
    for row in range(10):
        x[r * 10 + row] = 1
    x = new("series", (0, 31), maxshape=(None, 31))
    for step in range(20):
        x.resize(step + 1, 0)
        x[step, r * 10 : r * 10 + 10] = 1
    x = new("regrown", (30,), maxshape=(None,))
    x[r * 10 : r * 10 + 10] = 1
    x.resize((29,))
    x.resize((30,))
    new("reopened", (31,))

    new("whole", (302,))[302 * r // 3 : 302 * (r + 1) // 3] = 1
    new("whole_cyclic", (301,))[r::3] = 1
    new("filled", (302,), fillvalue=-1)[r * 100 : r * 100 + 100] = 1
    new("sparse", (3000,))[r * 100 : r * 100 + 100] = 1
    x = new("preallocated", (100, 30))
    for step in range(99):
        x[step, r * 10 : r * 10 + 10] = 1
    x = new("logs", (300,))
    for entry in range(90):
        x[r * 100 + entry] = 1
    x = new("rank_sits_out", (201,))
    if r < 2:
        x[r * 100 : r * 100 + 100] = 1
    x = new("trimmed", (31,), maxshape=(None,))
    x[r * 10 : r * 10 + 10] = 1
    x.resize((30,))
    x = new("last_chunk_direct", (31,), chunks=(10,))
    x[r * 10 : r * 10 + 10] = 1
    if r == 0:
        x.id.write_direct_chunk((30,), bytes(40))
    new("finished_alone", (31,))[r * 10 : r * 10 + 10] = 1
with shared("a.h5", "r+") as f:
    f["reopened"][r * 10 : r * 10 + 10] = 1
if r == 0:
    with h5py.File("a.h5", "r+") as f:
        f["finished_alone"][30] = 1
    with h5py.File("made_alone.h5", "w") as f:
        new("made_alone", (31,))
world.barrier()
with shared("made_alone.h5", "r+") as f:
    f["made_alone"][r * 10 : r * 10 + 10] = 1
with shared("old.h5", "r+") as f:
    f["old"][r * 10 : r * 10 + 10] = 1
for length in (30, 31):
    with shared("again.h5") as f:
        if length == 31:
            f.create_group("first")
        new("again", (length,))[length * r // 3 : length * (r + 1) // 3] = 1
"""


def test_holes_are_placed_and_their_lookalikes_pass(lab):
    old = 'import h5py; h5py.File("old.h5", "w")["old"] = range(31)'
    assert lab.native(lab.script(old)).status == 0
    outcome = lab.run(lab.mpi(3, lab.script(START + HOLES)))
    assert outcome.status == 0, outcome.stderr
    found = {f["object"]: f for f in outcome.findings("incomplete-dataset")}
    assert {name: f["message"].split(", at ")[1] for name, f in found.items()} == {
        "/remainder": "[300..301]",
        "/gaps": "[99..299 step 100]",
        "/columns": "[0..4, 30]",
        "/cyclic": "[300]",
        "/by_rows": "[30, 0..3]",
        "/series": "[0..19, 30]",
        "/regrown": "[29]",
        "/reopened": "[30]",
        "/made_alone": "[30]",
    }
    assert found["/columns"]["message"].startswith("no rank wrote 5 elements of /columns in a.h5")
    assert [note for note in found["/columns"]["notes"] if "next to" in note] == [
        "next to that, rank 2 wrote [0..4, 20..29]"
    ]
    assert "remainder" in found["/remainder"]["help"]
    assert found["/remainder"]["location"]["line"] == 11
    assert not lab.report(lab.records, "--rank", "0-1", "--check", "incomplete-dataset")["findings"]


@pytest.mark.parametrize("ending", ["os._exit(0)", "raise SystemExit(3)"])
def test_job_that_ends_badly_is_silent(lab, ending):
    script = f"""\
with shared("a.h5") as f:
    new("x", (21,))[r * 10 : r * 10 + 10] = 1
MPI.Finalize()
if r:
    {ending}
"""
    outcome = lab.run(lab.mpi(2, lab.script(START + script)))
    assert [row["ranks"] for row in outcome.report["io"]] == [[0, 1]]
    assert not outcome.findings("incomplete-dataset")


def test_rank_may_read_what_another_wrote_but_not_what_none_did(lab):
    script = """\
with shared("a.h5") as f:
    for name, length in (("whole", 20), ("half", 40)):
        x = new(name, (length,), fill_time="never")
        x[r * 10 : r * 10 + 10] = 1
        f.flush()
        x[:]
if r == 0:
    with h5py.File("turns.h5", "w") as f:
        new("turns", (20,), fill_time="never")[:10] = 1
world.barrier()
if r == 1:
    with h5py.File("turns.h5", "r+") as f:
        f["turns"][10:] = 1
world.barrier()
with h5py.File("turns.h5") as f:
    f["turns"][:]
"""
    finding = lab.run(lab.mpi(2, lab.script(START + script))).finding("unwritten-read")
    assert (finding["object"], finding["ranks"]) == ("/half", [0, 1])
    assert "20 elements, at [20..39] of 40" in finding_text(finding)
