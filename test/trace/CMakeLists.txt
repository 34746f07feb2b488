add_executable(test_trace_start test_start.c ${PROJECT_SOURCE_DIR}/sources/trace/start.c)
target_link_libraries(test_trace_start PRIVATE rankscope_base)
add_test(NAME trace_start COMMAND test_trace_start)

# pip builds the replay's loops. This holds them to the same warnings and linters as the rest.
add_library(rankscope_longest_path OBJECT
  ${PROJECT_SOURCE_DIR}/python/src/rankscope/whatif/longest_path.c)
