# 1 rank. Compressed chunks with checksums hold mostly zeros, and are read back whole.
import h5py
import numpy as np

with h5py.File("a.h5", "w") as f:
    f.create_dataset("x", data=np.eye(100), chunks=(10, 100), compression="gzip", fletcher32=True)
with h5py.File("a.h5") as f:
    print("sum", f["x"][:].sum())
