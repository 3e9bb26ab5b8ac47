# Finds the HDF5 that a program compiles and links with. h5san's build uses this file, and so does
# find_package(h5san), because an install serves other HDF5 builds than the one it was made with.
# FindHDF5 is no help: it runs HDF5's compiler wrappers, which often name a compiler that is not
# installed.

# h5san_find_hdf5(FALLBACK_FOLDER...) defines the target h5san::hdf5 and sets H5SAN_HDF5_VERSION and
# H5SAN_HDF5_INCLUDE_DIRS. H5SAN_HDF5_PROBLEM says why there are no usable headers, and
# H5SAN_HDF5_LINK_PROBLEM why a program could not link; each is empty if all is well.
function(h5san_find_hdf5)
  set(H5SAN_HDF5_PROBLEM "" PARENT_SCOPE)
  set(H5SAN_HDF5_LINK_PROBLEM "" PARENT_SCOPE)

  # A project that has already found an HDF5 must not be given a second one.
  find_path(H5SAN_HDF5_INCLUDE_DIR H5public.h
    PATHS ${HDF5_INCLUDE_DIRS} ${HDF5_INCLUDE_DIR} NO_DEFAULT_PATH)
  find_path(H5SAN_HDF5_INCLUDE_DIR H5public.h
    HINTS ${HDF5_ROOT} ENV HDF5_ROOT ENV HDF5_DIR ENV CONDA_PREFIX ${ARGN}
    PATH_SUFFIXES include hdf5/openmpi hdf5/serial hdf5/mpich)
  set(headers "${H5SAN_HDF5_INCLUDE_DIR}")
  if(NOT headers)
    set(H5SAN_HDF5_PROBLEM "h5san needs HDF5 1.14 or later, and found none. Pass \
-DCMAKE_PREFIX_PATH=<prefix with HDF5>." PARENT_SCOPE)
    return()
  endif()

  file(STRINGS "${headers}/H5public.h" lines REGEX "^#define H5_VERS_(MAJOR|MINOR|RELEASE) ")
  string(REGEX REPLACE "#define H5_VERS_[A-Z]+ +([0-9]+)[^;]*" "\\1" lines "${lines}")
  string(REPLACE ";" "." version "${lines}")
  if(version VERSION_LESS 1.14)
    unset(H5SAN_HDF5_INCLUDE_DIR CACHE)
    set(H5SAN_HDF5_PROBLEM "h5san needs HDF5 1.14 or later, but the one in ${headers} is \
${version}. Pass -DCMAKE_PREFIX_PATH=<prefix with a newer HDF5>." PARENT_SCOPE)
    return()
  endif()

  # The library must belong to the headers. Debian repeats include/hdf5/serial under lib.
  string(REGEX MATCH "^(.*)/include(/.*)?$" _ "${headers}")
  set(folders "")
  foreach(lib "lib/${CMAKE_LIBRARY_ARCHITECTURE}" lib64 lib)
    list(APPEND folders "${CMAKE_MATCH_1}/${lib}${CMAKE_MATCH_2}")
  endforeach()
  find_library(H5SAN_HDF5_LIBRARY libhdf5.so PATHS ${folders} NO_DEFAULT_PATH)
  set(libraries "")
  if(H5SAN_HDF5_LIBRARY)
    set(libraries "${H5SAN_HDF5_LIBRARY}")
  else()
    set(H5SAN_HDF5_LINK_PROBLEM "h5san needs a shared HDF5, and found no libhdf5.so for the \
headers in ${headers}. Pass -DH5SAN_HDF5_LIBRARY=<path of libhdf5.so>." PARENT_SCOPE)
  endif()

  set(includes "${headers}")
  file(STRINGS "${headers}/H5pubconf.h" parallel REGEX "^#define H5_HAVE_PARALLEL")
  if(parallel AND EXISTS "${headers}/mpi.h")
    find_library(H5SAN_MPI_LIBRARY mpi PATHS ${folders} NO_DEFAULT_PATH)
    if(H5SAN_MPI_LIBRARY)
      list(APPEND libraries "${H5SAN_MPI_LIBRARY}")
    endif()
  elseif(parallel)
    set(language CXX)
    if(CMAKE_C_COMPILER_LOADED)
      set(language C)
    endif()
    find_package(MPI COMPONENTS ${language})
    if(NOT MPI_FOUND)
      set(H5SAN_HDF5_PROBLEM "The HDF5 in ${headers} is parallel, and h5san found no MPI. Put \
its mpicc on PATH." PARENT_SCOPE)
      return()
    endif()
    list(APPEND includes ${MPI_${language}_INCLUDE_DIRS})
    list(APPEND libraries ${MPI_${language}_LIBRARIES})
  endif()

  if(NOT TARGET h5san::hdf5)
    add_library(h5san::hdf5 INTERFACE IMPORTED GLOBAL)
    set_target_properties(h5san::hdf5 PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${includes}" INTERFACE_LINK_LIBRARIES "${libraries}")
  endif()
  set(H5SAN_HDF5_VERSION "${version}" PARENT_SCOPE)
  set(H5SAN_HDF5_INCLUDE_DIRS "${includes}" PARENT_SCOPE)
endfunction()
