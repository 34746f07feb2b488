foreach(name IN ITEMS runs frames)
  add_executable(test_collect_${name} test_${name}.c)
  target_link_libraries(test_collect_${name} PRIVATE rankscope_collect)
  add_test(NAME collect_${name} COMMAND test_collect_${name})
endforeach()

# test_fuzz.py configures a build with Clang for this.
if(RANKSCOPE_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzz_collect fuzz_collect.c)
  target_link_libraries(fuzz_collect PRIVATE rankscope_collect)
  target_link_options(fuzz_collect PRIVATE -fsanitize=fuzzer)
endif()
