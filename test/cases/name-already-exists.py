# 1 rank. Creates the same dataset twice. Diagnosis: /out/step already exists as a dataset of 3
# int64, created earlier in this run (and where).
import h5py
import numpy as np

path = "name-already-exists.h5"
with h5py.File(path, "w") as f:
    for _ in range(2):
        f.create_dataset("out/step", data=np.arange(3, dtype="i8"))
