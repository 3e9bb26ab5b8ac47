cmake_minimum_required(VERSION 3.18)
project(h5san VERSION 0.1.0 DESCRIPTION "A sanitizer for HDF5" LANGUAGES C)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(H5SAN_IS_TOP_LEVEL ON)
  option(BUILD_TESTING "Build the unit tests, which need cmocka" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  endif()
endif()
option(H5SAN_WERROR "Treat warnings as errors" OFF)
set(H5SAN_SANITIZE "" CACHE STRING "Compiler sanitizers to build with, as in address,undefined")

# A transfer passes through a dozen small modules. Optimised as one, they touch far less code.
if(NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION AND NOT H5SAN_SANITIZE)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION LANGUAGES C)
endif()

include(config/cmake/Dependencies.cmake)
add_subdirectory(src)
include(config/cmake/Package.cmake)

if(H5SAN_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(test/unit)
endif()
