set(placement ${PROJECT_SOURCE_DIR}/core/placement)
add_executable(test_pin_plan test_plan.c ${placement}/cores.c ${placement}/describe.c ${placement}/plan.c)
target_link_libraries(test_pin_plan PRIVATE PkgConfig::HWLOC)

add_executable(test_placement_findings test_findings.c)
target_link_libraries(test_placement_findings PRIVATE rankscope_synthetic)

foreach(name IN ITEMS pin_plan placement_findings)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
