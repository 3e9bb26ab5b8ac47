# 1 rank. Each row crosses 1,024 chunks. Diagnosis: the cache has the bytes, but only 521 slots.
import time

import h5py
import numpy as np

path = "slow-too-few-cache-slots.h5"
with h5py.File(path, "w") as f:
    data = np.arange(32 * 131072.0).reshape(32, 131072)
    f.create_dataset("x", data=data, chunks=(32, 128), compression="lzf")
start = time.process_time()
with h5py.File(path, rdcc_nbytes=67108864, rdcc_nslots=521) as f:
    dset = f["x"]
    for row in range(32):
        dset[row]
print(f"{time.process_time() - start:.6f} s of CPU")
