# 1 rank; correct. Reads a virtual dataset whose 2 source files are both there. No diagnosis is
# expected.
import h5py
import numpy as np

path = "ok-virtual-sources-present.h5"
layout = h5py.VirtualLayout((6,), "i8")
for i in range(2):
    with h5py.File(f"virtual-part-{i}.h5", "w") as f:
        f["x"] = np.array([1, 2, 3], dtype="i8") + 3 * i
    layout[3 * i : 3 * i + 3] = h5py.VirtualSource(f"virtual-part-{i}.h5", "x", shape=(3,))
with h5py.File(path, "w") as f:
    f.create_virtual_dataset("all", layout)
with h5py.File(path, "r") as f:
    print(f["all"][:])
