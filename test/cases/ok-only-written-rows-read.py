# 1 rank, H5SAN_OPTIONS=enable=unwritten-read and a mean over the rows that were written; correct.
import h5py

with h5py.File("a.h5", "w") as f:
    f.create_dataset("x", (100, 3), "f8", chunks=(10, 3))[:50] = 1
with h5py.File("a.h5") as f:
    print(f["x"][:50].mean())
