# h5san needs only the headers of HDF5 and libdw: it finds both libraries at run time.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "h5san runs on Linux only.")
endif()
find_package(Threads REQUIRED)

include("${CMAKE_CURRENT_LIST_DIR}/HostHDF5.cmake")
h5san_find_hdf5()
find_path(H5SAN_LIBDW_INCLUDE_DIR elfutils/libdwfl.h HINTS "${H5SAN_HDF5_INCLUDE_DIR}")
find_library(H5SAN_LIBDW NAMES libdw.so.1 dw HINTS "${H5SAN_LIBDW_INCLUDE_DIR}/../lib")
set(libdw_problem "")
if(NOT H5SAN_LIBDW_INCLUDE_DIR OR NOT H5SAN_LIBDW)
  set(libdw_problem "h5san needs elfutils' libdw for source lines. Install libdw-dev (Debian), \
elfutils-devel (Fedora) or elfutils (conda-forge).")
endif()

if(SKBUILD AND (H5SAN_HDF5_PROBLEM OR libdw_problem))
  # pip takes no -D, and its user may never have needed a header before.
  string(REGEX REPLACE "Pass -DCMAKE_PREFIX_PATH=(.*)\\.$" "Install libhdf5-dev (Debian 13), \
hdf5-devel (Fedora) or hdf5 (conda-forge), or set HDF5_ROOT=\\1. The HDF5 inside h5py's wheel has \
no headers." hdf5_problem "${H5SAN_HDF5_PROBLEM}")
  message(FATAL_ERROR "pip is building h5san from source, which takes headers that its wheel does \
not need; `config/dev wheel` builds that with tools from conda-forge.\n${hdf5_problem}\n\
${libdw_problem}")
elseif(H5SAN_HDF5_PROBLEM)
  message(FATAL_ERROR "${H5SAN_HDF5_PROBLEM} config/dev can also set up all that h5san needs.")
elseif(libdw_problem)
  message(FATAL_ERROR "${libdw_problem}")
elseif(H5SAN_HDF5_LINK_PROBLEM AND NOT H5SAN_IS_TOP_LEVEL)
  message(WARNING "${H5SAN_HDF5_LINK_PROBLEM}")
endif()
message(STATUS "h5san: HDF5 ${H5SAN_HDF5_VERSION} in ${H5SAN_HDF5_INCLUDE_DIR}")

# One portable header, so the build machine's copy also serves a compiler with another system root.
find_path(H5SAN_UTHASH_INCLUDE_DIR uthash.h CMAKE_FIND_ROOT_PATH_BOTH)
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
