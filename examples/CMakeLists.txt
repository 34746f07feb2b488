# Programs that the manual and `./run demo` profile. They are not installed.
foreach(example IN ITEMS halo particles)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE rankscope MPI::MPI_C m)
  target_compile_options(${example} PRIVATE -g)
  set_target_properties(${example} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()
