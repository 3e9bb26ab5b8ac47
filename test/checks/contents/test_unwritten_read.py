"""unwritten-read within a process, and in files that others wrote."""

import re

import pytest
from lab import finding_text

pytestmark = pytest.mark.needs("h5py")

EARLIER = """\
import h5py
with h5py.File("old.h5", "w") as f:
    f.create_dataset("old_chunks", (25, 6), "i4", chunks=(10, 3))[:15] = 1
    f.create_dataset("old_never", (20,), "i4", chunks=(10,), fill_time="never")[:10] = 1
    f.create_dataset("old_empty", (5,), "i4")
    f.create_dataset("old_half", (10,), "i4")[:5] = 1
    f.create_dataset("old_completed", (20,), "i4", chunks=(10,))[:10] = 1
"""

READS = """\
import h5py, subprocess, sys, numpy as np

def new(name, shape, **how):
    return f.create_dataset(name, shape, "i4", **how)

with h5py.File("a.h5", "w") as f:
    x = new("half", (10, 3)); x[:6] = 1; x[:]
    x = new("never", (10,), fill_time="never", fillvalue=4); x[:9] = 1; x[:]
    x = new("odd", (100,)); x[::2] = 1; x[::2]; x[10:20]
    x = new("points", (10,)); x[np.arange(10) % 9 > 0] = 1; x[[1, 5, 9]]
    x = new("regrown", (10,), maxshape=(None,)); x[:] = 1; x.resize((4,)); x.resize((6,)); x[:]
    new("sums", (4,), fill_time="never")[:] += 1
    new("scalar", ())[()]
    new("replaced", (10,))[:] = 1; del f["replaced"]; new("replaced", (10,))[:]

    x = new("part", (10,)); x[:5] = 1; x[2:5]
    x = new("filled", (10,), fillvalue=-1); x[:]
    x = new("direct", (15,), chunks=(10,), fill_time="never")
    for start in (0, 10):
        x.id.write_direct_chunk((start,), bytes(40))
    x[:]
    x = new("two_handles", (10,)); x[:5] = 1; f["link"] = x; f["link"][5:] = 1; x[:]
    new("gone", (10,))[:1] = 1; del f["gone"], x; f.copy("two_handles", "copy"); f["copy"][:]
    open("raw", "wb").write(bytes(40)); new("external", (10,), external="raw")[:]
with h5py.File("b.h5", "w") as f:
    new("closed", (10,))[:5] = 1
with h5py.File("b.h5") as f:
    f["closed"][:]
with h5py.File("c.h5", "w") as f:
    new("unseen", (10,), fill_time="never")[:5] = 1
other = "import h5py; h5py.File('c.h5', 'r+')['unseen'][5:] = 1"
subprocess.run([sys.executable, "-c", other], env={}, check=True)
with h5py.File("c.h5") as f:
    f["unseen"][:]
with h5py.File("old.h5", "r+") as f:
    f["old_completed"][10:] = 1
    for x in f.values():
        x[:]
"""


def places(lab, options):
    assert lab.native(lab.script(EARLIER)).status == 0
    outcome = lab.run(lab.script(READS), options=options)
    assert outcome.status == 0, outcome.stderr
    return {
        f["object"]: re.search("never written: (.*)", finding_text(f))[1]
        for f in outcome.findings("unwritten-read")
    }


NEVER_FILLED = {"/never": "1 element, at [9] of 10", "/old_never": "10 elements, at [10..19] of 20"}


@pytest.mark.parametrize("internals", [1, 0])
def test_asked_for_it_places_what_nobody_wrote(lab, internals):
    assert places(lab, f"enable=unwritten-read:internals={internals}") == NEVER_FILLED | {
        "/half": "12 elements, at [6..9, 0..2] of 10 x 3",
        "/odd": "5 elements, at [11..19 step 2] of 100",
        "/points": "1 element, at [9] of 10",
        "/regrown": "2 elements, at [4..5] of 6",
        "/sums": "4 elements, at [0..3] of 4",
        "/scalar": "1 element, at [0] of 1",
        "/replaced": "10 elements, at [0..9] of 10",
        "/closed": "5 elements, at [5..9] of 10",
        "/old_chunks": "30 elements, at [20..24, 0..5] of 25 x 6",
        "/old_empty": "5 elements, at [0..4] of 5",
    }


def test_by_default_only_garbage_is_reported(lab):
    assert places(lab, None) == NEVER_FILLED


def test_it_can_be_disabled(lab):
    assert places(lab, "disable=unwritten-read") == {}


def test_scattered_points_make_a_map_unknown_and_never_wrong(lab):
    script = """\
import h5py, numpy as np
def write(x, points):
    space = x.id.get_space()
    space.select_elements(points.reshape(-1, 1))
    x.id.write(h5py.h5s.create_simple(points.shape), space, points)
rng = np.random.default_rng(1)
with h5py.File("p.h5", "w") as f:
    for i in range(300):
        x = f.create_dataset(f"whole{i}", (400,), "i8", fill_time="never")
        for half in np.split(rng.permutation(400), 2):
            write(x, half)
        x[:]
    x = f.create_dataset("strided", (30_000,), "i8", fill_time="never")
    write(x, np.arange(0, 30_000, 2))
    x[-4:]
"""
    outcome = lab.run(lab.script(script))
    assert [finding["object"] for finding in outcome.findings("unwritten-read")] == ["/strided"]


def test_scattered_reads_leave_the_allowance_of_writes_alone(lab):
    script = """\
import h5py, numpy as np
def move(how, x, points):
    space = x.id.get_space()
    space.select_elements(points)
    how(h5py.h5s.create_simple((len(points),)), space, np.ones(len(points)))
rng = np.random.default_rng(1)
with h5py.File("p.h5", "w") as f:
    x = f.create_dataset("read", (4000,), "f8", fill_time="never")
    x[:1999], x[2001:] = 1, 1
    for i in range(30):
        move(x.id.read, x, rng.choice(np.r_[:1999, 2001:4000], (200, 1)))
    x = f.create_dataset("squares", (3600,), "f8", fill_time="never")
    move(x.id.write, x, np.arange(60).reshape(-1, 1) ** 2)
    x[49], x[50]
"""
    outcome = lab.run(lab.script(script))
    assert outcome.status == 0, outcome.stderr
    (finding,) = outcome.findings("unwritten-read")
    assert "1 element, at [50] of 3600" in finding_text(finding)


def test_write_through_a_virtual_dataset_counts(lab):
    script = """\
import h5py
with h5py.File("d.h5", "w") as f:
    layout = h5py.VirtualLayout((10,), "i4")
    x = f.create_dataset("x", (10,), "i4", fill_time="never")
    layout[:] = h5py.VirtualSource(x)
    f.create_virtual_dataset("view", layout)[:] = 1
    print(x[:].sum())
"""
    outcome = lab.run(lab.script(script))
    assert (outcome.stdout, outcome.alarms) == ("10\n", [])


def test_looking_for_chunks_leaves_the_files_bytes_alone(lab):
    script = """\
import h5py, hashlib
with h5py.File("a.h5", "w") as f:
    f.create_dataset("x", (40,), "i4", chunks=(10,), compression="gzip", fill_time="never")
with h5py.File("a.h5", "r+") as f:
    x = f["x"]
    x[:5] = 1
    x[:20]
    x[30:] = 2
    x[5:10] = range(5)
print(hashlib.sha256(open("a.h5", "rb").read()).hexdigest())
"""
    assert "at [10..19]" in lab.like_native(lab.script(script)).text("unwritten-read")


@pytest.mark.needs("netCDF4")
def test_netcdf_variable_is_reported_only_without_filling(lab):
    script = """\
import netCDF4
with netCDF4.Dataset("a.nc", "w") as f:
    f.createDimension("t", None)
    f.createDimension("x", 4)
    for name, fill, end in (("filled", None, 2), ("whole", False, 4), ("half", False, 2)):
        v = f.createVariable(name, "f4", ("t", "x"), fill_value=fill)
        v[0, :end] = 1
        v[:]
"""
    assert lab.run(lab.script(script)).finding("unwritten-read")["object"] == "/half"


SHIFTED = """\
import h5py, numpy as np
with h5py.File("a.h5", "w") as f:
    x = f.create_dataset("x", (20,), "i4", fill_time="never")
    space = x.id.get_space()
    space.select_hyperslab((0,), (4,), (5,), (2,))
    space.offset_simple((3,))
    x.id.write(h5py.h5s.create_simple((8,)), space, np.ones(8, "i4"))
    x[3::5], x[4::5], x[:]
"""


def test_strided_write_counts_where_its_offset_puts_it(lab):
    (finding,) = lab.run(lab.script(SHIFTED)).report["findings"]
    assert (finding["check"], finding["count"]) == ("unwritten-read", 1)
    assert "12 " in finding_text(finding)
