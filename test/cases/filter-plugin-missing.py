# 1 rank. Reads chunks stored with a filter that is not installed. Diagnosis: /x needs filter 32008
# (bitshuffle), which is in no plugin directory (listed); set HDF5_PLUGIN_PATH or import hdf5plugin.
import h5py

path = "filter-plugin-missing.h5"
with h5py.File(path, "w") as f:
    dset = f.create_dataset(
        "x", (16,), "i4", chunks=(16,), compression=32008, allow_unknown_filter=True
    )
    dset.id.write_direct_chunk((0,), bytes(64))
with h5py.File(path, "r") as f:
    f["x"][:]
