# 1 rank. Stores 1200 short traces as the rows of one dataset.
import time

import h5py
import numpy as np

traces = [np.full(100, i, "f4") for i in range(1200)]
start = time.process_time()
with h5py.File("ok-traces-stacked.h5", "w") as f:
    f["traces"] = np.stack(traces)
print(f"{time.process_time() - start:.6f} s of CPU")
