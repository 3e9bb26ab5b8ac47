# 1 rank. A loader opens the file for each sample, which lies in many automatic chunks. Diagnosis:
# store one sample in a chunk.
import time

import h5py
import numpy as np

path = "slow-loader-cuts-across-chunks.h5"
random = np.random.default_rng(0)
with h5py.File(path, "w") as f:
    images = random.integers(0, 40, (1000, 64, 64, 3), dtype="u1")
    f.create_dataset("images", data=images, compression=1)
start = time.process_time()
for i in random.permutation(1000)[:60]:
    with h5py.File(path) as f:
        f["images"][i]
print(f"{time.process_time() - start:.6f} s of CPU")
