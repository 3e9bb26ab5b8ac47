# 1 rank, H5SAN_OPTIONS=enable=non-finite-value and NaN that marks missing data.
import h5py
import numpy as np

with h5py.File("a.h5", "w") as f:
    depth = f.create_dataset("depth", data=[1.5, np.nan], fillvalue=np.nan)
    depth.attrs["_FillValue"] = np.nan
