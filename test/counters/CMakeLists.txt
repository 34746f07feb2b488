add_executable(test_counters_energy test_energy.c)
add_test(NAME counters_energy COMMAND test_counters_energy)

add_executable(test_counters_formula test_formula.c ${PROJECT_SOURCE_DIR}/papi/formula.c)
add_test(NAME counters_formula COMMAND test_counters_formula)

add_executable(test_counters_bound test_bound.c ${PROJECT_SOURCE_DIR}/output/stages/counters/bound.c)
target_link_libraries(test_counters_bound PRIVATE m)
add_test(NAME counters_bound COMMAND test_counters_bound)
