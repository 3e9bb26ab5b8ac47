# 1 rank. Gives each of 1200 short traces a dataset. Diagnosis: 1200 datasets of 400 bytes.
import time

import h5py
import numpy as np

traces = [np.full(100, i, "f4") for i in range(1200)]
start = time.process_time()
with h5py.File("slow-dataset-for-each-trace.h5", "w") as f:
    for i, trace in enumerate(traces):
        f[f"trace{i}"] = trace
print(f"{time.process_time() - start:.6f} s of CPU")
