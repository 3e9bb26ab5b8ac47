# 1 rank. Creates everything before SWMR writing begins, and more after opening the file again.
import h5py

with h5py.File("a.h5", "w", libver="latest") as f:
    x = f.create_dataset("x", (0,), "i8", maxshape=(None,))
    x.attrs["unit"] = 1
    f.swmr_mode = True
    x.resize((3,))
    x[:] = [1, 2, 3]
    x.flush()
with h5py.File("a.h5", "r+") as f:
    f["total"] = f["x"][:].sum()
    print("total", f["total"][()])
