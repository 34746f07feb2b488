function(hotspots_program name)
  add_executable(hotspots_${name} ${ARGN})
  set_target_properties(hotspots_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(hotspots_${name} PRIVATE rankscope_synthetic)
endfunction()

hotspots_program(stage test_stage.c)
hotspots_program(thin test_thin.c)
hotspots_program(name name.c) # for test_names.py
add_test(NAME hotspots_stage COMMAND hotspots_stage)
add_test(NAME hotspots_thin COMMAND hotspots_thin)
