# 1 rank; correct. Renames a chunked dataset, and copies it to one of lower rank with its old name.
import h5py
import numpy as np

with h5py.File("reuse.h5", "w") as f:
    old = f.create_dataset("x", data=np.arange(24.0).reshape(4, 6), chunks=(2, 3))
    f.move("x", "x_old")
    new = f.create_dataset("x", (24,), "f8", chunks=(6,))
    for i in range(4):
        new[6 * i : 6 * i + 6] = old[i]
    print("ok", new[:].sum())
