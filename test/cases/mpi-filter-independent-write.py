# 2 ranks. Writes a compressed dataset without collective mode. Diagnosis: /x uses gzip, so parallel
# writes must be collective; both ranks used independent transfer (use dset.collective).
import h5py
import numpy as np
from mpi4py import MPI

comm = MPI.COMM_WORLD
path = "mpi-filter-independent-write.h5"
with h5py.File(path, "w", driver="mpio", comm=comm) as f:
    dset = f.create_dataset("x", (2, 100), "f8", chunks=(1, 100), compression="gzip")
    dset[comm.rank] = np.ones(100)
