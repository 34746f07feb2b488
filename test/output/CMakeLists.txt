add_library(rankscope_synthetic STATIC synthetic.c sampled.c inspect.c)
target_link_libraries(rankscope_synthetic PUBLIC rankscope_output PRIVATE rankscope_hdf5)

function(output_program name)
  add_executable(output_${name} ${ARGN})
  set_target_properties(output_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(output_${name} PRIVATE rankscope_synthetic ZLIB::ZLIB ${CMAKE_DL_LIBS})
  # large_job.c names the program as a module without a build id.
  target_link_options(output_${name} PRIVATE LINKER:--build-id=none)
  target_compile_definitions(output_${name} PRIVATE WRITER="$<TARGET_FILE:rankscope-writer>")
  add_dependencies(output_${name} rankscope-writer)
endfunction()

function(output_test name)
  output_program(${name} test_${name}.c ${ARGN})
  # Their runs have one name, so each would remove the others' temporary files as leftovers.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_test(NAME output_${name} COMMAND output_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

find_package(ZLIB REQUIRED)

# For test_scale.py and test/bench/bench_scale.py.
output_program(scale scale.c large_job.c)
output_program(scale_model scale_model.c large_job.c)

output_test(parts)
output_test(sites)
output_test(tables)
output_test(view large_job.c)
output_test(grouping large_job.c)
output_test(deliver ../../runtime/courier.c ../../runtime/deliver.c ../../runtime/tree.c)
if(RANKSCOPE_WITH_LIBDW AND LIBDW_FOUND)
  output_test(demangle)
endif()
