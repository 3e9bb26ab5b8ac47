# 1 rank. A writer using the latest format exits without closing. Diagnosis: the superblock's write
# flag is set but no process has the file open, so the writer died; h5clear -s resets the flag and
# repairs nothing else.
import os

import h5py

path = "file-flagged-by-dead-writer.h5"
pid = os.fork()
if pid == 0:
    f = h5py.File(path, "w", libver="latest")
    f["x"] = [1, 2, 3]
    f.flush()
    os._exit(0)
os.waitpid(pid, 0)
h5py.File(path, "r")
