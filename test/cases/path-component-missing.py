# 1 rank. Misspells the middle of a path. Diagnosis: /run exists but has no member Fields; its
# members are fields and mesh, and fields differs only in case.
import h5py

path = "path-component-missing.h5"
with h5py.File(path, "w") as f:
    f["run/fields/density"] = [1.0]
    f["run/mesh"] = [0.0]
    f["run/Fields/density"]
