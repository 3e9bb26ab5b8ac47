# The fuzzers are a project of their own, since they need clang. docs/install.md runs them.
cmake_minimum_required(VERSION 3.18)
project(h5san_fuzzers LANGUAGES C)

if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "The fuzzers need libFuzzer: configure with -DCMAKE_C_COMPILER=clang")
endif()
add_compile_options(-g -O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
# Tracing comparisons makes the search for a similar name many times slower.
add_compile_options(-fno-sanitize-coverage=trace-cmp)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_subdirectory(../.. h5san EXCLUDE_FROM_ALL)

foreach(parser options suppressions records)
  add_executable(fuzz_${parser} ${parser}.c)
  target_link_libraries(fuzz_${parser} PRIVATE h5san_model h5san_base)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer,address,undefined)
endforeach()
target_link_libraries(fuzz_records PRIVATE h5san_render h5san_report h5san_symbol h5san_record)
