"""Advice on a whole file: flushes, small objects and wasted space; its order; and who gets it."""

import pytest
from lab import HDF5

pytestmark = pytest.mark.needs("h5py")
MEBIBYTE = 1 << 20
H5REPACK = HDF5 / "bin/h5repack"
HEAD = "import h5py\nimport numpy as np\n"


def run(lab, text):
    outcome = lab.run(lab.script(text))
    assert outcome.status == 0, outcome.stderr
    return outcome


def advised(outcome, check):
    return {finding["file"]: finding for finding in outcome.findings(check)}


FLUSHES = """
def log(name, flushes, swmr=False):
    with h5py.File(name, "w", libver="latest") as f:
        x = f.create_dataset("x", (20000,), "f8", chunks=(20000,), compression="gzip")
        if swmr:
            f.swmr_mode = True
        for i in range(flushes):
            x[i * 50] = i
            f.flush()
log("often.h5", 300)
log("seldom.h5", 199)
log("swmr.h5", 300, swmr=True)
"""


def test_flushes_count_from_200_and_not_for_swmr(lab):
    found = advised(run(lab, HEAD + FLUSHES), "frequent-flush")
    assert list(found) == ["often.h5"]
    assert "300 times, after writing about 8 B" in found["often.h5"]["notes"][0]
    assert "flush()" in found["often.h5"]["help"]


OBJECTS = """
for name, count in ("many.h5", 1000), ("fewer.h5", 999):
    with h5py.File(name, "w") as f:
        for i in range(count):
            f[f"x{i}"] = np.ones(4)
with h5py.File("groups.h5", "w") as f:
    for i in range(1500):
        f.create_group(f"g{i}").attrs["n"] = i
with h5py.File("passing.h5", "w") as f:
    for i in range(1000):
        f[f"g{i}/x"] = 1
        del f[f"g{i}"]
"""


def test_objects_count_from_1000_that_stay(lab):
    found = advised(run(lab, HEAD + OBJECTS), "many-small-objects")
    assert sorted(found) == ["groups.h5", "many.h5"]
    assert "1000 datasets hold 32 B" in found["many.h5"]["notes"][0]
    assert "1500 groups" in found["groups.h5"]["notes"][0]


HOLES = """
def scratch(name, mebibytes, then=lambda f: None, **options):
    with h5py.File(name, "w", **options) as f:
        f.create_dataset("raw", data=np.ones(mebibytes << 17), track_times=False)
        f.create_dataset("kept", data=np.ones(4096), track_times=False)
        del f["raw"]
        then(f)
scratch("hole.h5", 5)
scratch("small.h5", 3)
scratch("filled.h5", 5, lambda f: f.create_dataset("new", data=np.ones(5 << 17), track_times=False))
scratch("at-end.h5", 5, lambda f: f.pop("kept"))
scratch("listed.h5", 5, fs_strategy="fsm", fs_persist=True)
scratch("memory.h5", 5, driver="core", backing_store=False)
scratch("paged.h5", 5, fs_strategy="page")
scratch("twice.h5", 3)
with h5py.File("twice.h5", "a") as f:
    f["raw"], f["more"] = np.ones(3 << 17), np.ones(4096)
    del f["raw"]
"""


def test_dead_space_is_what_stays_in_the_file_and_asking_changes_no_byte(lab):
    assert lab.native(lab.script(HEAD + HOLES)).status == 0
    # A header in the newer format holds the time.
    native = {name: (lab.folder / name).read_bytes() for name in ("hole.h5", "twice.h5")}
    sizes = {path.name: path.stat().st_size for path in lab.folder.glob("*.h5")}
    found = advised(run(lab, HEAD + HOLES), "wasted-space")
    assert sorted(found) == ["hole.h5", "paged.h5", "twice.h5"]
    assert found["hole.h5"]["message"].startswith("5 MiB of the 5 MiB")
    assert found["twice.h5"]["message"].startswith("6 MiB of the 6.1 MiB")
    assert native == {name: (lab.folder / name).read_bytes() for name in native}
    assert sizes == {path.name: path.stat().st_size for path in lab.folder.glob("*.h5")}


TINY = """
for name, libver in ("old.h5", "earliest"), ("new.h5", "latest"):
    with h5py.File(name, "w", libver=libver) as f:
        for i in range(1400):
            f.create_dataset(f"x{i}", data=np.ones((2, 2, 2), "u1"), compression="gzip")
"""


@pytest.mark.skipif(not H5REPACK.exists(), reason="needs HDF5's tools")
def test_repacking_recovers_the_indexes_of_tiny_datasets_and_gets_no_advice(lab):
    found = advised(run(lab, HEAD + TINY), "wasted-space")
    assert list(found) == ["old.h5"]
    assert "wastes at least 4.2 MiB" in found["old.h5"]["notes"][0]
    command = found["old.h5"]["help"].split("; ")[1].split(" writes")[0].split()
    repacked = lab.run([H5REPACK, *command[1:]])
    assert (repacked.status, repacked.alarms) == (0, [])
    sizes = [(lab.folder / name).stat().st_size for name in ("old.h5", "NEW.h5")]
    assert sizes[0] - sizes[1] >= 4.15 * MEBIBYTE


def test_advice_that_saves_most_comes_first(lab):
    outcome = run(lab, HEAD + HOLES + FLUSHES)
    assert [problem["check"] for problem in outcome.report["problems"]][:2] == [
        "frequent-flush",
        "wasted-space",
    ]


PYTABLES = """
import numpy as np, tables
with tables.open_file("own.h5", "w") as f:
    x = f.create_earray("/", "x", tables.Float64Atom(), (0,), filters=tables.Filters(4))
    for i in range(400):
        x.append([i])
        x.flush()
with tables.open_file("many.h5", "w") as f:
    for i in range(1200):
        f.create_array("/", f"x{i}", np.ones(4))
"""

NETCDF = """
import netCDF4
with netCDF4.Dataset("own.h5", "w") as f:
    f.createDimension("t", 20000)
    x = f.createVariable("x", "f8", "t", zlib=True)
    for i in range(400):
        x[i * 50] = i
        f.sync()
with netCDF4.Dataset("many.h5", "w") as f:
    for i in range(1000):
        f.createVariable(f"x{i}", "f8")[...] = i
"""


@pytest.mark.parametrize(
    ("text", "flush", "stack"),
    [
        pytest.param(PYTABLES, "flush()", "EArray", id="tables", marks=pytest.mark.needs("tables")),
        pytest.param(NETCDF, "sync()", "variable", id="netcdf", marks=pytest.mark.needs("netCDF4")),
    ],
)
def test_a_library_s_own_flushes_get_no_advice(lab, text, flush, stack):
    outcome = run(lab, text)
    assert list(advised(outcome, "frequent-flush")) == ["own.h5"]
    assert flush in outcome.text("frequent-flush")
    assert stack in outcome.text("many-small-objects")
