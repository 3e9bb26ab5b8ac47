# Each folder is an object library. test/project/test_layers.py holds the arrows between them.

add_library(h5san_settings INTERFACE)
target_include_directories(h5san_settings INTERFACE . ../include "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(h5san_settings SYSTEM INTERFACE
  ${H5SAN_HDF5_INCLUDE_DIRS} "${H5SAN_LIBDW_INCLUDE_DIR}" "${H5SAN_UTHASH_INCLUDE_DIR}")
target_compile_definitions(h5san_settings INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64
  H5SAN_VERSION="${PROJECT_VERSION}" H5SAN_LIBDW_AT_BUILD="${H5SAN_LIBDW}")
# Designated initialisers leave members zero on purpose throughout.
target_compile_options(h5san_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers -fno-plt
  $<$<BOOL:${H5SAN_WERROR}>:-Werror>)
target_link_libraries(h5san_settings INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
if(H5SAN_SANITIZE)
  set(sanitized "$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,h5san_preload>>")
  target_compile_options(h5san_settings INTERFACE
    $<${sanitized}:-fsanitize=${H5SAN_SANITIZE}> -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(h5san_settings INTERFACE $<${sanitized}:-fsanitize=${H5SAN_SANITIZE}>)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

function(h5san_part name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(h5san_${name} OBJECT ${sources})
  target_link_libraries(h5san_${name} PUBLIC h5san_settings)
endfunction()

foreach(layer base model record symbol process runtime render cli)
  h5san_part(${layer} ${layer}/*.c)
endforeach()
h5san_part(hdf5 hdf5/*.c hdf5/private/*.c)
h5san_part(checks checks/dispatch.c checks/*/*.c)
h5san_part(hooks hooks/vol/*.c hooks/api/*.c hooks/inspect/*.c)
h5san_part(report report/*.c checks/report_dispatch.c checks/*/report/*.c)

file(GLOB embedded CONFIGURE_DEPENDS checks/*/*.c checks/*/report/*.c render/page/*)
string(REPLACE ";" "|" embedded_list "${embedded}")
add_custom_command(OUTPUT embedded.c
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=embedded.c "-DINPUTS=${embedded_list}"
    -P "${PROJECT_SOURCE_DIR}/config/cmake/Embed.cmake"
  DEPENDS ${embedded} ../config/cmake/Embed.cmake
  VERBATIM)
target_sources(h5san_render PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded.c")

# One file is both the plugin and the library that programs link. It must never be unloaded:
# HDF5 closes plugins in H5close, and the program may go on.
add_library(h5san SHARED)
target_link_libraries(h5san PRIVATE
  h5san_hooks h5san_checks h5san_runtime h5san_hdf5 h5san_process h5san_symbol h5san_record
  h5san_model h5san_base)
target_link_options(h5san PRIVATE LINKER:-z,nodelete)
if(NOT H5SAN_SANITIZE)
  target_link_options(h5san PRIVATE LINKER:--no-undefined)
endif()
target_include_directories(h5san INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_link_libraries(h5san INTERFACE h5san::hdf5)
add_library(h5san::h5san ALIAS h5san)

# The build tree has the install's layout, so the command also runs from there. The command finds
# the plugin relative to itself, so the folder names are fixed.
set(plugin_folder "${PROJECT_BINARY_DIR}/lib/h5san/plugin")
if(SKBUILD)
  # A wheel holds no links, and two files would be loaded as two libraries.
  set_target_properties(h5san PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${plugin_folder}")
  install(TARGETS h5san LIBRARY DESTINATION lib/h5san/plugin)
else()
  set_target_properties(h5san PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  file(MAKE_DIRECTORY "${plugin_folder}")
  file(CREATE_LINK ../../libh5san.so.0 "${plugin_folder}/libh5san.so" SYMBOLIC)
  install(TARGETS h5san EXPORT h5sanTargets LIBRARY DESTINATION lib)
  install(DIRECTORY "${plugin_folder}" DESTINATION lib/h5san)
  install(FILES ../include/h5san.h DESTINATION include)
endif()

add_executable(h5san_command)
target_link_libraries(h5san_command PRIVATE
  h5san_cli h5san_render h5san_report h5san_symbol h5san_record h5san_model h5san_base)
set_target_properties(h5san_command PROPERTIES
  OUTPUT_NAME h5san EXPORT_NAME command RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_executable(h5san::command ALIAS h5san_command)
install(TARGETS h5san_command EXPORT h5sanTargets RUNTIME DESTINATION bin)

# Every process under `h5san run` loads this, so it never depends on a sanitizer's runtime.
file(GLOB sources CONFIGURE_DEPENDS hooks/preload/*.c)
add_library(h5san_preload MODULE ${sources} base/plugin_path.c)
target_link_libraries(h5san_preload PRIVATE h5san_settings)
# In any build: malloc must be quick, and leave no frame on the stacks that a sanitizer keeps.
target_compile_options(h5san_preload PRIVATE -O2)
target_link_options(h5san_preload PRIVATE LINKER:--no-undefined LINKER:--as-needed)
set_target_properties(h5san_preload PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/h5san/preload")
add_dependencies(h5san_command h5san_preload)
install(TARGETS h5san_preload LIBRARY DESTINATION lib/h5san/preload)

add_subdirectory(python)
