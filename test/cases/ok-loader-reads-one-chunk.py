# 1 rank. A loader opens the file for each sample, which is one chunk.
import time

import h5py
import numpy as np

path = "ok-loader-reads-one-chunk.h5"
random = np.random.default_rng(0)
with h5py.File(path, "w") as f:
    images = random.integers(0, 40, (1000, 64, 64, 3), dtype="u1")
    f.create_dataset("images", data=images, compression=1, chunks=(1, 64, 64, 3))
start = time.process_time()
for i in random.permutation(1000)[:60]:
    with h5py.File(path) as f:
        f["images"][i]
print(f"{time.process_time() - start:.6f} s of CPU")
