"""Overwrites a file that is still open, through each of xarray's two engines."""

import numpy
import xarray

data = xarray.Dataset({"t": ("n", numpy.arange(4.0))})
for engine in ("netcdf4", "h5netcdf"):
    data.to_netcdf(f"{engine}.nc", engine=engine)

held = xarray.open_dataset("netcdf4.nc", engine="netcdf4")
try:
    data.to_netcdf("netcdf4.nc", engine="netcdf4")  # fault through netcdf4
except OSError:
    print("netcdf4 failed")

also_held = xarray.open_dataset("h5netcdf.nc", engine="h5netcdf")
try:
    data.to_netcdf("h5netcdf.nc", engine="h5netcdf")  # fault through h5netcdf
except OSError:
    print("h5netcdf failed")
