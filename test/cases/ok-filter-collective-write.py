# 2 ranks; correct. Writes a compressed dataset in collective mode.
import h5py
import numpy as np
from mpi4py import MPI

comm = MPI.COMM_WORLD
path = "ok-filter-collective-write.h5"
with h5py.File(path, "w", driver="mpio", comm=comm) as f:
    dset = f.create_dataset("x", (2, 100), "f8", chunks=(1, 100), compression="gzip")
    with dset.collective:
        dset[comm.rank] = np.ones(100)
    f.flush()
    if comm.rank == 0:
        print("sum", dset[:].sum())
