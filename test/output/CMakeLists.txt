add_library(rankscope_synthetic STATIC synthetic.c inspect.c)
target_link_libraries(rankscope_synthetic PUBLIC rankscope_output PRIVATE rankscope_hdf5)

# For test_scale.py and test/bench/bench_scale.py. It finds the writer through its run path, and
# its records name it as a module without a build id.
add_executable(output_scale scale.c large_job.c)
target_link_libraries(output_scale PRIVATE rankscope_synthetic rankscope_static)
target_link_options(output_scale PRIVATE LINKER:--build-id=none)
set_target_properties(output_scale PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

function(output_test name)
  add_executable(output_${name} test_${name}.c ${ARGN})
  set_target_properties(output_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(output_${name} PRIVATE rankscope_synthetic ZLIB::ZLIB ${CMAKE_DL_LIBS})
  add_test(NAME output_${name} COMMAND output_${name})
endfunction()

find_package(ZLIB REQUIRED)
output_test(parts)
output_test(tables)
output_test(view large_job.c)
output_test(deliver ${PROJECT_SOURCE_DIR}/runtime/deliver.c)
if(RANKSCOPE_WITH_LIBDW AND LIBDW_FOUND)
  output_test(demangle)
endif()
