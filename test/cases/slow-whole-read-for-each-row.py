# 1 rank. Diagnosis: d[:][i] reads the whole dataset for each of 200 rows.
import time

import h5py
import numpy as np

path = "slow-whole-read-for-each-row.h5"
with h5py.File(path, "w") as f:
    d = f.create_dataset("x", data=np.ones((2000, 500)))
    start = time.process_time()
    for i in range(200):
        d[:][i]
print(f"{time.process_time() - start:.6f} s of CPU")
