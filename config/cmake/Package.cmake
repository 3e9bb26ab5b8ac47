# What lets other builds and people find an install. Each file locates the install from its own
# place, so the install can be moved.

include(CMakePackageConfigHelpers)
set(package "${PROJECT_BINARY_DIR}/package")

configure_file(config/cmake/h5sanConfig.cmake.in "${package}/h5sanConfig.cmake" @ONLY)
# The public structures never change, and releases only add functions.
write_basic_package_version_file("${package}/h5sanConfigVersion.cmake"
  COMPATIBILITY SameMajorVersion)
install(EXPORT h5sanTargets NAMESPACE h5san:: DESTINATION lib/cmake/h5san)
install(FILES "${package}/h5sanConfig.cmake" "${package}/h5sanConfigVersion.cmake"
  config/cmake/HostHDF5.cmake DESTINATION lib/cmake/h5san)

configure_file(config/cmake/h5san.pc.in "${package}/h5san.pc" @ONLY)
install(FILES "${package}/h5san.pc" DESTINATION lib/pkgconfig)

configure_file(docs/h5san.1.in "${package}/h5san.1" @ONLY)
install(FILES "${package}/h5san.1" DESTINATION share/man/man1)
