# 1 rank. Reads 200 rows, and nothing else.
import time

import h5py
import numpy as np

path = "ok-each-row-read-alone.h5"
with h5py.File(path, "w") as f:
    d = f.create_dataset("x", data=np.ones((2000, 500)))
    start = time.process_time()
    for i in range(200):
        d[i]
print(f"{time.process_time() - start:.6f} s of CPU")
