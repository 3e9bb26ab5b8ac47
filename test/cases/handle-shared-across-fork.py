# 1 rank. Two forked children write through the handle that their parent opened. Diagnosis: a file
# opened in one process is modified in 2 others after fork; each has its own stale metadata, and
# neither /a nor /b survives.
import os

import h5py
import numpy as np

path = "handle-shared-across-fork.h5"
f = h5py.File(path, "w")
for name in ("a", "b"):
    pid = os.fork()
    if pid == 0:
        f[name] = np.arange(1000)
        f.flush()
        os._exit(0)
    os.waitpid(pid, 0)
f["parent"] = [1]
f.close()
with h5py.File(path, "r") as f:
    print("objects in the file:", list(f))
