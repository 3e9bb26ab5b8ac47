# 1 rank. Keeps scratch data beside its result, and deletes it. Diagnosis: 8 MiB stay in the file.
import time

import h5py
import numpy as np

raw = np.ones((64, 16384))
start = time.process_time()
with h5py.File("slow-deleted-scratch-data.h5", "w") as f:
    f["raw"] = raw
    f["mean"] = f["raw"][:].mean(axis=0)
    del f["raw"]
print(f"{time.process_time() - start:.6f} s of CPU")
