"""Opening a virtual dataset copies the file's access list, and with it the communicator."""

import h5py
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    with h5py.File("a.h5", "w") as f:
        f["source"] = [1, 2]
        layout = h5py.VirtualLayout((2,), "i8")
        layout[:] = h5py.VirtualSource(f["source"])
        f.create_virtual_dataset("virtual", layout)
world.Barrier()

with h5py.File("a.h5", "r+", driver="mpio", comm=world) as f:
    f["virtual"]
    if world.rank == 0:
        f["source"]
        f["virtual"]
