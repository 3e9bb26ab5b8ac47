# 1 rank. Opens the file once and reads it row by row.
import time

import h5py
import numpy as np

path = "ok-file-kept-open.h5"
with h5py.File(path, "w") as f:
    f["x"] = np.zeros((500, 8))
start = time.process_time()
with h5py.File(path, "r") as f:
    dset = f["x"]
    for row in range(500):
        dset[row]
print(f"{time.process_time() - start:.6f} s of CPU")
