# conda-forge has no parallel h5py for HDF5 2.x, so only compiled programs run here.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - hdf5=2.2.0=mpi_openmpi*
  - elfutils
  - cmocka
  # gfortran 14 and older cannot read this HDF5's Fortran modules.
  - gfortran
