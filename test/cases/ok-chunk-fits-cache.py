# 1 rank. Reads a compressed 2 MiB chunk row by row through a cache that holds it.
import time

import h5py
import numpy as np

path = "ok-chunk-fits-cache.h5"
with h5py.File(path, "w") as f:
    data = np.arange(64 * 4096.0).reshape(64, 4096)
    f.create_dataset("x", data=data, chunks=(64, 4096), compression="gzip")
start = time.process_time()
with h5py.File(path, "r", rdcc_nbytes=2097152, rdcc_nslots=521) as f:
    dset = f["x"]
    for row in range(64):
        dset[row]
print(f"{time.process_time() - start:.6f} s of CPU")
