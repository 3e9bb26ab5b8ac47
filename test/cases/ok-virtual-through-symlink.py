# 1 rank; correct. Opens a virtual dataset through a symbolic link, far from its source.
import os

import h5py
import numpy as np

os.makedirs("raw", exist_ok=True)
os.makedirs("mine", exist_ok=True)
with h5py.File("raw/part.h5", "w") as f:
    f["x"] = np.arange(4)
layout = h5py.VirtualLayout((4,), "i8")
layout[:] = h5py.VirtualSource("part.h5", "x", (4,))
with h5py.File("raw/all.h5", "w") as f:
    f.create_virtual_dataset("x", layout, fillvalue=-1)
if not os.path.islink("mine/all.h5"):
    os.symlink("../raw/all.h5", "mine/all.h5")
with h5py.File("mine/all.h5") as f:
    print(f["x"][:])
