# Runs only what the others cannot: the libraries above HDF5, and the packages.
# config/dev_select.py chooses the tests.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - hdf5=1.14.6=nompi*
  - elfutils
  - cmocka
  - python=3.12
  - h5py
  - libnetcdf
  - netcdf4
  - pytables
  - xarray
  - h5netcdf
  - pandas
  - pytest
  - pytest-rerunfailures
  - ipykernel
  - jupyter_client
  # Not netcdf-fortran: its builds for this HDF5 need a libnetcdf that has no filter plugins.
  - highfive
  - anndata
  - rattler-build
