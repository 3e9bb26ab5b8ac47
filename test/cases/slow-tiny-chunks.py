# 1 rank. Uses a chunk of one element. Diagnosis: /time is 20000 chunks of 8 bytes each, so the
# index outweighs the 160000 bytes of data.
import time

import h5py
import numpy as np

path = "slow-tiny-chunks.h5"
start = time.process_time()
with h5py.File(path, "w") as f:
    f.create_dataset("time", data=np.arange(20000.0), chunks=(1,), maxshape=(None,))
print(f"{time.process_time() - start:.6f} s of CPU")
