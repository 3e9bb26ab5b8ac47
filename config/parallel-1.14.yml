# The main environment: its pytest drives the tests of all the others; lint and the demo use it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - hdf5=1.14.6=mpi_openmpi*
  - elfutils
  - cmocka
  - python=3.12
  - h5py=*=mpi_openmpi*
  - mpi4py
  - pytest
  - pytest-mpi
  - pytest-xdist
  - ruff=0.16
  - mypy
