target_sources(rankscope_objects PRIVATE
  cores.c kernel.c node.c openmp.c pin.c placement.c plan.c topology.c watch.c)

pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET GLOBAL hwloc>=2.1)
add_executable(rankscope-topology topology_main.c describe.c)
target_link_libraries(rankscope-topology PRIVATE PkgConfig::HWLOC)
rankscope_install_helper(rankscope-topology)
