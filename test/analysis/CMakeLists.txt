add_library(analysis_simulation STATIC simulation.c cast.c ${PROJECT_SOURCE_DIR}/core/marks.c
  ${PROJECT_SOURCE_DIR}/core/slow.c)
target_link_libraries(analysis_simulation PUBLIC rankscope_synthetic)

foreach(topic IN ITEMS causes figures findings orders roles waits)
  add_executable(test_analysis_${topic} test_${topic}.c)
  target_link_libraries(test_analysis_${topic} PRIVATE analysis_simulation)
  add_test(NAME analysis_${topic} COMMAND test_analysis_${topic})
endforeach()
