# 1 rank; correct. Writes the dataset's fill value, which float32 rounds the same way both times.
import h5py
import numpy as np

with h5py.File("a.h5", "w") as f:
    d = f.create_dataset("sst", (2, 50), "f4", fillvalue=-99999999)
    d[0] = np.full(50, -99999999.0)
    d[1] = np.random.normal(280, 10, 50)
    assert (d[0] == d.fillvalue).all()
