add_executable(python_versions versions.c)
target_link_libraries(python_versions PRIVATE
  rankscope_core rankscope_base Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(python_versions PROPERTIES RUNTIME_OUTPUT_DIRECTORY . ENABLE_EXPORTS ON)
add_test(NAME python_versions COMMAND python_versions)
