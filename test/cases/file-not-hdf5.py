# 1 rank. Opens a Git LFS pointer as if it were the data. Diagnosis: the file is 130 bytes of text,
# a Git LFS pointer to a 52428-byte object, and not HDF5; fetch it with git lfs pull.
import h5py

path = "file-not-hdf5.h5"
with open(path, "w") as f:
    f.write("version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 52428\n")
h5py.File(path, "r")
