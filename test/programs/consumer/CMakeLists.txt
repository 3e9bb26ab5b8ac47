# A project that uses h5san: fetched if H5SAN_REPOSITORY is set, else from an install.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)

if(H5SAN_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(h5san GIT_REPOSITORY "${H5SAN_REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(h5san)
else()
  find_package(h5san 0.1 REQUIRED)
endif()

add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE h5san::h5san)
add_custom_target(h5san_version ALL COMMAND h5san::command --version)

set_target_properties(consumer PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS consumer)
