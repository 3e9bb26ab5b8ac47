# 1 rank. Writes through a file opened read-only. Diagnosis: /x cannot be written because the file
# was opened with mode r (H5F_ACC_RDONLY), and where.
import h5py

path = "write-to-read-only-file.h5"
with h5py.File(path, "w") as f:
    f["x"] = [1, 2, 3]
with h5py.File(path, "r") as f:
    f["x"][0] = 7
