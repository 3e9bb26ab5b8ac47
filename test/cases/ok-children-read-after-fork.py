# 1 rank; correct. Forked children read through their parent's handle, and each writes a file of its
# own. No diagnosis is expected.
import os

import h5py

with h5py.File("ok-children-read-after-fork.h5", "w") as f:
    f["x"] = [1, 2, 3]
    f.flush()
    for child in range(2):
        pid = os.fork()
        if pid == 0:
            with h5py.File(f"ok-child-{child}.h5", "w") as own:
                own["sum"] = f["x"][:].sum()
            os._exit(0)
        os.waitpid(pid, 0)
with h5py.File("ok-child-1.h5", "r") as f:
    print("the child summed", f["sum"][()])
