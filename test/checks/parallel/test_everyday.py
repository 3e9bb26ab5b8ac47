"""Everyday work with the libraries and tools built on HDF5 gives the same output and no alarm."""

import pytest

PYTABLES = """
import numpy as np
import tables as tb

class Particle(tb.IsDescription):
    name = tb.StringCol(16)
    id = tb.Int64Col()
    energy = tb.Float32Col()
    seen = tb.BoolCol()
    when = tb.Time64Col()
    class position(tb.IsDescription):
        xyz = tb.Float64Col(shape=3)
        phase = tb.ComplexCol(16)

with tb.open_file("t.h5", "w", title="run") as f:
    group = f.create_group("/", "detector")
    table = f.create_table(group, "hits", Particle, filters=tb.Filters(5, "zlib"))
    for i in range(2000):
        table.row["name"], table.row["id"], table.row["energy"] = f"p{i}", i << 33, i / 7
        table.row.append()
    table.flush()
    table.cols.energy.create_csindex()
    table.cols.name.create_index()
    table.attrs.notes = {"gain": 2}
    table.attrs.label = "größe"
    table.attrs.empty = ""
    f.create_array("/", "plain", np.arange(12, dtype=">i2").reshape(3, 4))
    f.create_carray("/", "blosc", obj=np.eye(50), filters=tb.Filters(5, "blosc"))
    f.create_earray("/", "log", tb.Float16Atom(), (0, 2)).append(np.ones((9, 2)))
    f.create_vlarray("/", "ragged", tb.Int32Atom()).append([1, 2, 3])
    f.create_vlarray("/", "text", tb.VLUnicodeAtom()).append("größe")
    f.create_soft_link("/", "latest", "/detector/hits")
with tb.open_file("t.h5", "a") as f:
    table = f.root.detector.hits
    print(len(table.read_where("energy > 280")), table.col("id")[-1], "absent" in f.root)
    table.modify_column(0, 2, column=[5, 6], colname="id")
    table.remove_rows(10, 20)
    table.copy("/", "sorted", sortby="energy")
    f.rename_node("/plain", "renamed")
    f.remove_node("/log")
    print([node._v_pathname for node in f], f.root.text[0], table.attrs.notes)
    f.copy_file("copy.h5", overwrite=True)
"""

NETCDF = """
import netCDF4
import numpy as np

for kind in "NETCDF4", "NETCDF4_CLASSIC":
    with netCDF4.Dataset("n.nc", "w", format=kind) as f:
        f.title, f.empty, f.levels = "ocean", "", [1.5, 2.5]
        f.createDimension("time", None)
        f.createDimension("x", 6)
        f.createVariable("x", "f4", "x")[:] = np.linspace(0, 1, 6)
        time = f.createVariable("time", "f8", "time")
        heat = f.createVariable("heat", "f4", ("time", "x"), zlib=True, fill_value=-999)
        packed = f.createVariable("packed", ">i2", ("time", "x"), endian="big")
        packed.scale_factor = 0.01
        f.createVariable("unwritten", "i4", ("time", "x"))
        for step in range(40):
            time[step], heat[step], packed[step] = 1.7e9 + step, np.arange(6) / 3, np.ones(6)
        if kind == "NETCDF4":
            group = f.createGroup("stations")
            group.createVariable("name", str, "x")[0] = "Tromsø"
            pair = group.createCompoundType(np.dtype([("a", "i4"), ("b", "f8")]), "pair")
            group.createVariable("pairs", pair, "x")[:] = np.ones(6, pair.dtype)
            ragged = group.createVLType("i4", "list")
            group.createVariable("ragged", ragged, "x")[1] = np.ones(3, "i4")
    with netCDF4.Dataset("n.nc", "a") as f:
        f["heat"][45, ::2] = 1
        f.title = "a longer title than before"
        f.renameVariable("packed", "scaled")
    with netCDF4.Dataset("n.nc") as f:
        print(f["heat"][:].sum(), f["scaled"][3], f["unwritten"][-1], f.title)
"""

XARRAY = """
import numpy as np
import pandas as pd
import xarray as xr

data = xr.Dataset(
    {"heat": (("time", "site"), np.arange(30.0).reshape(10, 3)), "ok": ("site", [True] * 3)},
    {"time": pd.date_range("2020-01-01", periods=10), "site": ["a", "bb", "ccc"]},
    {"history": "made up"},
)
packing = {"dtype": "i2", "scale_factor": 0.1, "_FillValue": -1, "zlib": True}
data.to_netcdf("x.nc", engine="netcdf4", encoding={"heat": packing}, unlimited_dims=["time"])
data.mean("time").to_netcdf("x.nc", "a", engine="netcdf4", group="mean")
for group in None, "mean":
    with xr.open_dataset("x.nc", engine="netcdf4", group=group) as back:
        print(back.heat.sel(site=["a", "ccc"]).values.round(1).tolist())
"""

PANDAS = """
import numpy as np
import pandas as pd

frame = pd.DataFrame(
    {"n": np.arange(500), "x": np.arange(500) / 3, "name": [f"row {i}" for i in range(500)]},
    pd.date_range("2020-01-01", periods=500, freq="h"),
)
frame.to_hdf("p.h5", key="fixed", mode="w")
frame.iloc[:0].to_hdf("p.h5", key="empty")
frame.astype({"name": "category"}).to_hdf("p.h5", key="kinds", format="table")
for _ in range(2):
    frame.to_hdf("p.h5", key="a/t", format="table", append=True, data_columns=True, complevel=5)
print(pd.read_hdf("p.h5", "fixed").equals(frame), len(pd.read_hdf("p.h5", "a/t", where="n > 489")))
with pd.HDFStore("p.h5") as store:
    store.remove("a/t", where="n < 5")
    store["fixed"] = frame.x
    print(store.keys(), [len(part) for part in store.select("a/t", chunksize=400)])
"""

SAMPLE = """
import h5py
import numpy as np

with h5py.File("in.h5", "w") as f:
    f.create_dataset("grid", data=np.arange(6000.0).reshape(60, 100), chunks=(6, 10))
    f.create_dataset("g/log", data=np.arange(3000, dtype=">i4"), maxshape=(None,), compression=1)
    f["g/names"] = ["alpha", "beta"]
    f["g/fixed"] = np.array([b"full", b"ab"])
    f["kind"] = np.dtype([("id", "i8"), ("name", "S4"), ("v", "f4", 3)])
    f.create_dataset("g/table", data=np.ones(400, f["kind"].dtype), dtype=f["kind"])
    f["scalar"], f["none"], f["soft"] = 1.5, h5py.Empty("f4"), h5py.SoftLink("/grid")
    f["x"] = np.arange(60)
    f["x"].make_scale("x")
    f["grid"].dims[0].attach_scale(f["x"])
    f["grid"].attrs.update(unit="K", fixed=np.bytes_("full"), range=[0, 1], log=f["g/log"].ref)
"""


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(PYTABLES, id="pytables", marks=pytest.mark.needs("tables")),
        pytest.param(NETCDF, id="netcdf4", marks=pytest.mark.needs("netCDF4")),
        pytest.param(XARRAY, id="xarray", marks=pytest.mark.needs("xarray", "netCDF4")),
        pytest.param(PANDAS, id="pandas", marks=pytest.mark.needs("pandas", "tables")),
    ],
)
def test_library_gives_the_same_output_and_no_alarm(lab, script):
    outcome = lab.like_native(lab.script(script))
    assert outcome.problems == []
    assert outcome.status == 0, outcome.stderr
    assert {row["direction"] for row in outcome.report["io"]} == {"read", "write"}


@pytest.mark.needs("h5py")
@pytest.mark.having("bin/h5repack")
@pytest.mark.parametrize(
    "flags",
    ["", "-f SHUF -f GZIP=6", "-l grid:CHUNK=20x20 -f grid:GZIP=1", "-f NONE -l CONTI", "-n -L"],
)
def test_h5repack_copies_the_data_with_no_alarm(lab, flags):
    assert lab.native(lab.script(SAMPLE)).status == 0
    assert lab.native(["h5repack", *flags.split(), "in.h5", "native.h5"]).status == 0
    outcome = lab.run(["h5repack", *flags.split(), "in.h5", "out.h5"])
    assert outcome.problems == []
    assert outcome.status == 0, outcome.stderr
    assert lab.native(["h5diff", "native.h5", "out.h5"]).status == 0
