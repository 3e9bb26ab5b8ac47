# Builds the manylinux wheel. The system root sets its tag: glibc 2.12, the only older one, lacks
# process_vm_readv, secure_getenv and O_PATH. config/dev puts this processor in place of linux-64.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64
  - sysroot_linux-64=2.17
  - cmake
  - ninja
  # Only the headers of these two are used.
  - hdf5=1.14.6=nompi*
  - elfutils
  - python=3.12
  - pip
  - scikit-build-core
  - auditwheel
  - patchelf
