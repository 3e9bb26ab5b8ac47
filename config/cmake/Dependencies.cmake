# h5san needs only the headers of HDF5 and libdw: it finds both libraries at run time.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "h5san runs on Linux only.")
endif()
find_package(Threads REQUIRED)

# FindHDF5 runs HDF5's compiler wrappers, which often name a compiler that is not installed.
set(hdf5_folders hdf5/openmpi hdf5/serial hdf5/mpich)
find_path(H5SAN_HDF5_INCLUDE_DIR H5public.h
  HINTS ${HDF5_ROOT} ENV HDF5_ROOT ENV HDF5_DIR ENV CONDA_PREFIX
  PATH_SUFFIXES include ${hdf5_folders})
if(NOT H5SAN_HDF5_INCLUDE_DIR)
  message(FATAL_ERROR "h5san needs HDF5 1.14 or later, and found none. Pass "
    "-DCMAKE_PREFIX_PATH=<prefix with HDF5>, or let config/dev set one up.")
endif()

file(STRINGS "${H5SAN_HDF5_INCLUDE_DIR}/H5public.h" lines
  REGEX "^#define H5_VERS_(MAJOR|MINOR|RELEASE) ")
string(REGEX REPLACE "#define H5_VERS_[A-Z]+ +([0-9]+)[^;]*" "\\1" lines "${lines}")
string(REPLACE ";" "." H5SAN_HDF5_VERSION "${lines}")
if(H5SAN_HDF5_VERSION VERSION_LESS 1.14)
  set(folder "${H5SAN_HDF5_INCLUDE_DIR}")
  unset(H5SAN_HDF5_INCLUDE_DIR CACHE)
  message(FATAL_ERROR "h5san needs HDF5 1.14 or later, but the one in ${folder} is "
    "${H5SAN_HDF5_VERSION}. Pass -DCMAKE_PREFIX_PATH=<prefix with a newer HDF5>, or let "
    "config/dev set one up.")
endif()
message(STATUS "h5san: HDF5 ${H5SAN_HDF5_VERSION} in ${H5SAN_HDF5_INCLUDE_DIR}")

set(H5SAN_HDF5_INCLUDE_DIRS "${H5SAN_HDF5_INCLUDE_DIR}")
file(STRINGS "${H5SAN_HDF5_INCLUDE_DIR}/H5pubconf.h" parallel REGEX "^#define H5_HAVE_PARALLEL")
if(parallel AND NOT EXISTS "${H5SAN_HDF5_INCLUDE_DIR}/mpi.h")
  find_package(MPI REQUIRED COMPONENTS C)
  list(APPEND H5SAN_HDF5_INCLUDE_DIRS ${MPI_C_INCLUDE_DIRS})
endif()

find_path(H5SAN_LIBDW_INCLUDE_DIR elfutils/libdwfl.h HINTS "${H5SAN_HDF5_INCLUDE_DIR}")
find_library(H5SAN_LIBDW NAMES libdw.so.1 dw HINTS "${H5SAN_LIBDW_INCLUDE_DIR}/../lib")
if(NOT H5SAN_LIBDW_INCLUDE_DIR OR NOT H5SAN_LIBDW)
  message(FATAL_ERROR "h5san needs elfutils' libdw for source lines. Install libdw-dev (Debian), "
    "elfutils-devel (Fedora) or elfutils (conda-forge).")
endif()

find_path(H5SAN_UTHASH_INCLUDE_DIR uthash.h)
if(NOT H5SAN_UTHASH_INCLUDE_DIR)
  message(STATUS "h5san: uthash is not installed (uthash-dev); fetching release 2.3.0")
  include(FetchContent)
  FetchContent_Declare(uthash
    GIT_REPOSITORY https://github.com/troydhanson/uthash.git
    GIT_TAG v2.3.0
    GIT_SHALLOW TRUE
    SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(uthash)
  set(H5SAN_UTHASH_INCLUDE_DIR "${uthash_SOURCE_DIR}/src")
endif()

# A compiler with a system root of its own does not look in /usr/include, and naming that folder
# would bring in the wrong C library's headers.
configure_file("${H5SAN_UTHASH_INCLUDE_DIR}/uthash.h" "${PROJECT_BINARY_DIR}/uthash/uthash.h" COPYONLY)
set(H5SAN_UTHASH_INCLUDE_DIR "${PROJECT_BINARY_DIR}/uthash")
