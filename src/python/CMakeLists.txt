# The module is plain Python that calls libh5san through ctypes, so one copy serves every
# interpreter. The metadata beside it is how pytest finds the plugin.
set(folder "${PROJECT_BINARY_DIR}/lib/h5san/python")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" h5san/*.py h5san/py.typed)
foreach(source ${sources})
  configure_file("${source}" "${folder}/${source}" COPYONLY)
endforeach()
set(metadata "${folder}/h5san-${PROJECT_VERSION}.dist-info")
set(fields METADATA)
if(SKBUILD)
  # A wheel may hold no .dist-info but its own.
  set(metadata "${folder}/h5san.egg-info")
  set(fields PKG-INFO)
endif()
file(CONFIGURE OUTPUT "${metadata}/${fields}" CONTENT
  "Metadata-Version: 2.1\nName: h5san\nVersion: ${PROJECT_VERSION}\nRequires-Python: >=3.9\n")
file(CONFIGURE OUTPUT "${metadata}/entry_points.txt" CONTENT
  "[pytest11]\nh5san = h5san.pytest_plugin\n")
install(DIRECTORY "${folder}" DESTINATION lib/h5san PATTERN __pycache__ EXCLUDE)

# In a wheel, the copy above is what `h5san run` offers to the interpreters of other environments.
if(SKBUILD)
  install(DIRECTORY "${folder}/h5san" DESTINATION "${SKBUILD_PLATLIB_DIR}")
  return()
endif()

# A Python in the same prefix, as in a conda or virtual environment, then needs no PYTHONPATH.
install(CODE [[
  file(GLOB sites "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/python3*/site-packages")
  foreach(site ${sites})
    file(WRITE "${site}/h5san.pth" "../../h5san/python\n")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${site}/h5san.pth")
  endforeach()
]])
