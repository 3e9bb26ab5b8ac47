# 1 rank. Stores a large array as an attribute in the earliest file format. Diagnosis: attribute
# weights needs 72000 bytes and this format allows under 65536; use a dataset or a lower format
# bound of 1.8 or later.
import h5py
import numpy as np

path = "attribute-too-large.h5"
with h5py.File(path, "w", libver="earliest") as f:
    f.attrs["weights"] = np.zeros(9000)
