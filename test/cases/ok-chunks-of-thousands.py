# 1 rank. Stores 20000 values in chunks of 64 KiB.
import time

import h5py
import numpy as np

path = "ok-chunks-of-thousands.h5"
start = time.process_time()
with h5py.File(path, "w") as f:
    f.create_dataset("time", data=np.arange(20000.0), chunks=(8192,), maxshape=(None,))
print(f"{time.process_time() - start:.6f} s of CPU")
