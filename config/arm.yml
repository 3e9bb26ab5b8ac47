# For linux-aarch64. conda-forge's serial HDF5 is all that the emulated programs need from it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - hdf5=1.14.6=nompi*
