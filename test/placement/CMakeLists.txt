add_executable(test_pin_plan test_plan.c ${PROJECT_SOURCE_DIR}/sources/placement/plan.c
  ${PROJECT_SOURCE_DIR}/output/commands/topology/describe.c)
target_link_libraries(test_pin_plan PRIVATE rankscope_base PkgConfig::HWLOC)

add_executable(test_placement_findings test_findings.c)
target_link_libraries(test_placement_findings PRIVATE rankscope_synthetic)

foreach(name IN ITEMS pin_plan placement_findings)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
