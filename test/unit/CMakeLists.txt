find_path(H5SAN_CMOCKA_INCLUDE_DIR cmocka.h HINTS "${H5SAN_HDF5_INCLUDE_DIR}")
find_library(H5SAN_CMOCKA cmocka HINTS "${H5SAN_CMOCKA_INCLUDE_DIR}/../lib")
if(NOT H5SAN_CMOCKA_INCLUDE_DIR OR NOT H5SAN_CMOCKA)
  message(WARNING "cmocka was not found, so the unit tests are not built. Install it, or pass "
    "-DBUILD_TESTING=OFF.")
  return()
endif()

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_include_directories(${name} SYSTEM PRIVATE "${H5SAN_CMOCKA_INCLUDE_DIR}")
  target_link_libraries(${name} PRIVATE
    h5san_report h5san_symbol h5san_record h5san_model h5san_base "${H5SAN_CMOCKA}")
  add_test(NAME ${name} COMMAND ${name})
endforeach()
