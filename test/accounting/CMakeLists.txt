add_executable(accounting_losses test_losses.c)
add_executable(accounting_verdict test_verdict.c ${PROJECT_SOURCE_DIR}/output/commands/job/verdict.c)

foreach(name IN ITEMS losses verdict)
  target_link_libraries(accounting_${name} PRIVATE rankscope_synthetic)
  set_target_properties(accounting_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_test(NAME accounting_${name} COMMAND accounting_${name})
endforeach()
