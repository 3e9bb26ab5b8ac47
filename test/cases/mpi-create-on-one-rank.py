# 3 ranks; hangs. Only rank 0 creates a dataset. Diagnosis: rank 0 created /header but ranks 1-2
# never did and went on to close the file; creation is collective.
import h5py
import numpy as np
from mpi4py import MPI

comm = MPI.COMM_WORLD
path = "mpi-create-on-one-rank.h5"
with h5py.File(path, "w", driver="mpio", comm=comm) as f:
    if comm.rank == 0:
        f["header"] = np.arange(1000)
