find_package(ZLIB REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET GLOBAL hwloc>=2.1)

add_library(rankscope_collect STATIC
  collect/bundle.c collect/choice.c collect/frames.c collect/gather.c collect/inventory.c
  collect/profile.c collect/runs.c)
target_link_libraries(rankscope_collect PUBLIC rankscope_output PRIVATE ZLIB::ZLIB)

add_executable(rankscope-collect collect/main.c collect/request.c collect/search.c collect/watch.c)
target_link_libraries(rankscope-collect PRIVATE rankscope_collect)
install(TARGETS rankscope-collect DESTINATION bin)

rankscope_add_helper(rankscope-job LINK rankscope_collect
  SOURCES job/components.c job/controller.c job/guard.c job/main.c job/staging.c job/verdict.c)
rankscope_add_helper(rankscope-node SOURCES collect/node.c LINK rankscope_collect)
rankscope_add_helper(rankscope-select SOURCES select.c LINK rankscope_output)
rankscope_add_helper(rankscope-topology SOURCES topology/describe.c topology/main.c LINK PkgConfig::HWLOC)
rankscope_add_helper(rankscope-writer SOURCES writer.c LINK rankscope_output)
