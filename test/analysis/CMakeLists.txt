add_library(analysis_simulation STATIC simulation.c cast.c ${PROJECT_SOURCE_DIR}/core/marks.c
  ${PROJECT_SOURCE_DIR}/core/slow.c)
target_link_libraries(analysis_simulation PUBLIC rankscope_synthetic)

foreach(topic IN ITEMS causes figures findings orders roles waits)
  add_executable(test_analysis_${topic} test_${topic}.c)
  target_link_libraries(test_analysis_${topic} PRIVATE analysis_simulation)
  add_test(NAME analysis_${topic} COMMAND test_analysis_${topic})
endforeach()

# Their samples name their own functions, by their addresses, in a module without a build id.
if(RANKSCOPE_WITH_LIBDW AND LIBDW_FOUND)
  foreach(topic IN ITEMS kinds file_kinds)
    add_executable(test_analysis_${topic} test_${topic}.c kinds.c)
    target_link_libraries(test_analysis_${topic} PRIVATE analysis_simulation)
    target_link_options(test_analysis_${topic} PRIVATE -no-pie LINKER:--build-id=none)
    add_test(NAME analysis_${topic} COMMAND test_analysis_${topic})
  endforeach()
endif()
