# 1 rank. Opens the file anew for every row. Diagnosis: the file was opened 500 times to read 64
# bytes each time, discarding its caches.
import time

import h5py
import numpy as np

path = "slow-reopen-per-read.h5"
with h5py.File(path, "w") as f:
    f["x"] = np.zeros((500, 8))
start = time.process_time()
for row in range(500):
    with h5py.File(path, "r") as f:
        f["x"][row]
print(f"{time.process_time() - start:.6f} s of CPU")
