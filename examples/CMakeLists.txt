# Programs that the manual and `./run demo` profile. They are not installed.
foreach(example IN ITEMS halo particles wave)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE MPI::MPI_C m)
  target_compile_options(${example} PRIVATE -g)
  set_target_properties(${example} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()
target_link_libraries(halo PRIVATE rankscope) # it marks regions
