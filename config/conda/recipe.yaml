# rattler-build build --recipe config/conda --channel conda-forge
package:
  name: h5san
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  # The module is plain Python, so one package serves every interpreter.
  python:
    version_independent: true
  dynamic_linking:
    rpath_allowlist: ["**/plugin/**"]
  script:
    # HDF5 loads the library through a link in lib/h5san/plugin, which is then its $ORIGIN. This
    # path leads from there to the environment's libdw, and from any other folder nowhere.
    - cmake -S . -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_PREFIX_PATH="$PREFIX"
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
      -DCMAKE_INSTALL_RPATH='$ORIGIN/../plugin/../..'
    - cmake --build conda-build --parallel "$CPU_COUNT"
    - cmake --install conda-build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    # CMake fetches uthash if the build machine has none.
    - git
  host:
    # Only its headers are used. The package checks parallel programs all the same.
    - hdf5 1.14.6.* nompi*
    - elfutils
    - python 3.12.*
  run:
    - hdf5 >=1.14
    - elfutils
    - python >=3.9
  # h5san links none of these: it binds to whichever HDF5 and MPI the program has loaded.
  ignore_run_exports:
    from_package:
      - hdf5
      - python

tests:
  - script:
      - h5san doctor
      - python -c "import h5san"

about:
  summary: A sanitizer for HDF5
  description: |
    A VOL connector that refuses reads and writes outside their dataset, explains failed calls with
    their source lines, and records how every transfer ran.
