"""What parallel h5py programs commonly do, all of it correct."""

import h5py
import numpy as np
from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size = comm.rank, comm.size

with h5py.File("everyday.h5", "a", driver="mpio", comm=comm) as f:
    f.attrs["title"] = "a run"
    f.attrs["names"] = ["x", "y", "z"]
    f.attrs["origin"] = np.array([0.0, np.nan, np.inf])
    f.attrs["nothing"] = h5py.Empty("f4")
    f.attrs["flag"] = True
    padded = np.full(16, rank, "u1").view(np.dtype([("a", "i1"), ("b", "f8")], align=True))
    padded["a"], padded["b"] = 1, 2.5
    f.attrs["padded"] = padded
    f["kind"] = padded.dtype
    f.create_dataset("labels", (2,), "S4", fillvalue=b"none")
    f.create_dataset("pairs", (2,), padded.dtype, fillvalue=padded[0])
    f["axis"] = np.arange(4.0)
    f["axis"].make_scale("x")
    series = f.create_dataset("series", (0, size), "f8", maxshape=(None, size), fillvalue=-1)
    packed = f.create_dataset("packed", (size, 4), "i4", chunks=(1, 4), compression="gzip")
    packed.dims[1].attach_scale(f["axis"])
    with packed.collective:
        packed[rank] = np.arange(4, dtype="i4") + rank
    for step in range(3):
        series.resize(step + 1, axis=0)
        with series.collective:
            series[step, rank] = step + rank
        f.attrs["step"] = step
        group = f.require_group(f"steps/{step}")
        group.create_dataset("count", (size,), "i8")[rank] = rank
        f.flush()
    f["latest"] = h5py.SoftLink("/steps/2")
    f["same"] = series
    f.attrs["where"] = series.ref
    f.move("steps/0", "first")
    del f["steps/1"]
    if rank == 0:
        f.visititems(lambda name, item: dict(item.attrs))
        assert "absent" not in f
        f.require_group("first")
        f["first/count"][0] = 7

with h5py.File(f"own-{rank}.h5", "w") as f:
    f[f"of-{rank}"] = np.arange(rank + 1)

with h5py.File("everyday.h5", "r", driver="mpio", comm=comm) as f:
    if rank == size - 1:
        print("last row", f["series"][2].tolist())
