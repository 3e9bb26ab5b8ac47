# 1 rank; correct. Everyday h5py idioms that fail inside HDF5 on purpose: mode a on a new file, get
# and except KeyError on absent names. No diagnosis is expected.
import os

import h5py

path = "ok-h5py-probing.h5"
if os.path.exists(path):
    os.remove(path)
with h5py.File(path, "a") as f:
    assert f.get("missing") is None
    assert f.attrs.get("missing") is None
    assert "a/b/c" not in f
    try:
        log = f["log"]
    except KeyError:
        log = f.create_dataset("log", (0,), "f8", maxshape=(None,), chunks=(1024,))
    for step in range(5):
        log.resize((step + 1,))
        log[step] = step
    f.require_group("a/b").attrs["steps"] = 5
