# 1 rank. Appends rows of 4 values to chunks that are as wide as the rows.
import time

import h5py
import numpy as np

path = "ok-chunks-fit-rows.h5"
start = time.process_time()
with h5py.File(path, "w") as f:
    log = f.create_dataset("log", (0, 4), "f8", chunks=(128, 4), maxshape=(None, None))
    for step in range(1000):
        log.resize(step + 1, axis=0)
        log[step] = np.full(4, step)
print(f"{time.process_time() - start:.6f} s of CPU")
