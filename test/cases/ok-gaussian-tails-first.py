# 1 rank. A Gaussian's tails underflow in float32, but its centre, written later, survives.
import h5py
import numpy as np

pulse = np.exp(-(np.linspace(-25, 25, 101) ** 2))
with h5py.File("pulse.h5", "w") as f:
    stored = f.create_dataset("pulse", pulse.shape, "f4")
    stored[:20] = pulse[:20]
    stored[20:] = pulse[20:]
    f.create_dataset("time", data=0.1 + np.arange(100) / 4, dtype="f4")
