# 1 rank. Keeps scratch data in a file of its own, where deleting it leaves no hole.
import time

import h5py
import numpy as np

raw = np.ones((64, 16384))
start = time.process_time()
with h5py.File("ok-scratch-in-own-file.h5", "w") as f, h5py.File("scratch.h5", "w") as scratch:
    scratch["raw"] = raw
    f["mean"] = scratch["raw"][:].mean(axis=0)
    del scratch["raw"]
print(f"{time.process_time() - start:.6f} s of CPU")
