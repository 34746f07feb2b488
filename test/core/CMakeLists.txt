# core needs neither MPI nor a launcher. Its callers pass the time, so these tests make it up.
add_custom_target(core_tests)
foreach(name IN ITEMS activities clock limits map polls regions secrets settings threads timeline
                      wait_samples)
  add_executable(core_${name} ${name}.c)
  target_link_libraries(core_${name} PRIVATE
    rankscope_core rankscope_base Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(core_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_dependencies(core_tests core_${name})
  add_test(NAME core_${name} COMMAND core_${name})
  set_tests_properties(core_${name} PROPERTIES LABELS core)
endforeach()
