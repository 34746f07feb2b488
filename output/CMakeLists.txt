# rankscope_output turns records into a profile.

option(RANKSCOPE_WITH_LIBDW "Turn call sites into files and lines, if libdw is there" ON)

include(${PROJECT_SOURCE_DIR}/cmake/Hdf5.cmake)

rankscope_glob(sources files/*.c findings/*.c hdf5/*.c merge/*.c read/*.c reduce/*.c stages/*/*.c
  summary/*.c)
add_library(rankscope_output STATIC ${sources} symbols/routines.c symbols/symbols.c)
target_link_libraries(rankscope_output PUBLIC rankscope_base PRIVATE rankscope_hdf5)

if(RANKSCOPE_WITH_LIBDW)
  pkg_check_modules(LIBDW IMPORTED_TARGET libdw>=0.171 libelf)
endif()
if(RANKSCOPE_WITH_LIBDW AND LIBDW_FOUND)
  target_sources(rankscope_output PRIVATE symbols/branches.c symbols/debuginfo.c
    symbols/demangle.c symbols/elf_file.c symbols/qualify.c symbols/symbol_table.c symbols/tail_call.c)
  # The demangler is in the C++ runtime, which is there even without a C++ compiler.
  target_link_libraries(rankscope_output PRIVATE PkgConfig::LIBDW -l:libstdc++.so.6)
else()
  message(STATUS "Without libdw, call sites will be module+offset rather than file:line")
  target_sources(rankscope_output PRIVATE symbols/debuginfo_none.c)
endif()

add_subdirectory(commands)
