# 1 rank. A child process opens a file that its parent still holds for writing. Diagnosis: the file
# is locked by another process (the parent, by pid and command), which has it open read-write; the
# file is not damaged.
import os
import subprocess
import sys

import h5py

path = "file-locked-by-other-process.h5"
if len(sys.argv) > 1:
    h5py.File(path, "r")
else:
    env = dict(os.environ, HDF5_USE_FILE_LOCKING="TRUE")
    if os.environ.get("HDF5_USE_FILE_LOCKING", "TRUE") != "TRUE":
        os.execve(sys.executable, [sys.executable, __file__], env)
    with h5py.File(path, "w") as f:
        f["x"] = [1, 2, 3]
        f.flush()
        sys.exit(subprocess.run([sys.executable, __file__, "reader"], env=env).returncode)
