# rankscope_output turns records into a profile. Stages in folders add their sources to it.

option(RANKSCOPE_WITH_LIBDW "Turn call sites into files and lines, if libdw is there" ON)

include(${PROJECT_SOURCE_DIR}/cmake/Hdf5.cmake)

add_library(rankscope_output STATIC
  checksums.c chunk.c destination.c figure.c file.c fold.c grid.c index.c labels.c memory.c merge.c outlet.c print.c
  printable.c ranges.c rank.c spill.c spread.c symbols.c table.c text.c view.c whereabouts.c
  tables/calls.c tables/communicators.c tables/notes.c tables/pairs.c tables/ranks.c
  tables/regions.c tables/run.c tables/sizes.c)
target_link_libraries(rankscope_output PUBLIC m PRIVATE rankscope_hdf5)

if(RANKSCOPE_WITH_LIBDW)
  pkg_check_modules(LIBDW IMPORTED_TARGET libdw>=0.171 libelf)
endif()
if(RANKSCOPE_WITH_LIBDW AND LIBDW_FOUND)
  target_sources(rankscope_output PRIVATE debuginfo.c demangle.c elf_file.c)
  # The demangler is in the C++ runtime, which is there even without a C++ compiler.
  target_link_libraries(rankscope_output PRIVATE PkgConfig::LIBDW -l:libstdc++.so.6)
else()
  message(STATUS "Without libdw, call sites will be module+offset rather than file:line")
  target_sources(rankscope_output PRIVATE debuginfo_none.c)
endif()

foreach(stage IN ITEMS placement counters progress trace analysis)
  add_subdirectory(${stage})
endforeach()

add_executable(rankscope-writer writer.c)
target_link_libraries(rankscope-writer PRIVATE rankscope_output)
rankscope_install_helper(rankscope-writer)
