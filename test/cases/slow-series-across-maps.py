# 1 rank. Reads 20 time series from chunks of one map each. Diagnosis: chunk along time, since a
# cache would have to hold the whole dataset.
import time

import h5py
import numpy as np

path = "slow-series-across-maps.h5"
random = np.random.default_rng(0)
with h5py.File(path, "w") as f:
    maps = random.integers(0, 40, (256, 128, 128)).astype("f4")
    f.create_dataset("t", data=maps, compression="lzf", chunks=(1, 128, 128))
start = time.process_time()
with h5py.File(path, rdcc_nbytes=1048576) as f:
    t = f["t"]
    for y, x in random.integers(0, 128, (20, 2)):
        t[:, y, x]
print(f"{time.process_time() - start:.6f} s of CPU")
