set(scheduler ${PROJECT_SOURCE_DIR}/sources/scheduler)
add_executable(activities_estimate test_estimate.c ${scheduler}/estimate.c)
target_link_libraries(activities_estimate PRIVATE m)

add_executable(activities_allocation test_allocation.c ${scheduler}/allocation.c)
target_link_libraries(activities_allocation PRIVATE rankscope_static)

foreach(name IN ITEMS tables summary)
  add_executable(activities_${name} test_${name}.c)
  target_link_libraries(activities_${name} PRIVATE rankscope_synthetic)
endforeach()

foreach(name IN ITEMS estimate allocation tables summary)
  set_target_properties(activities_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_test(NAME activities_${name} COMMAND activities_${name})
endforeach()
