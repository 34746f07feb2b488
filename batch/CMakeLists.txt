# rankscope-run, the module file, and Slurm's plugin.

add_library(rankscope_launch STATIC builds.c flags.c preload.c program.c)
target_link_libraries(rankscope_launch PUBLIC rankscope_base)

add_executable(rankscope-run run.c)
target_link_libraries(rankscope-run PRIVATE rankscope_launch)
install(TARGETS rankscope-run DESTINATION bin)

# What rankscope-run matches a program against. Builds choose only neighbours of their own version,
# and a sanitized build needs its runtime preloaded, so it counts as a version apart.
file(REAL_PATH ${RS_MPI_LIBRARY} mpi_library)
cmake_path(REPLACE_FILENAME mpi_library ${RS_MPI_SONAME}) # a wheel has copies in place of links
string(JOIN + version ${PROJECT_VERSION} ${RANKSCOPE_SANITIZE})
set(description ${PROJECT_BINARY_DIR}/lib/rankscope/build.txt)
file(GENERATE OUTPUT ${description}
     CONTENT "version ${version}\nmpi_soname ${RS_MPI_SONAME}\nmpi_library ${mpi_library}\n")
install(FILES ${description} DESTINATION lib/rankscope)

set(modulefile ${PROJECT_BINARY_DIR}/share/modulefiles/rankscope/${PROJECT_VERSION})
configure_file(rankscope.modulefile ${modulefile} COPYONLY)
install(FILES ${modulefile} DESTINATION share/modulefiles/rankscope)

find_path(SLURM_INCLUDE_DIR slurm/spank.h DOC "Where Slurm's headers are, for the SPANK plugin")
if(SLURM_INCLUDE_DIR)
  rankscope_add_helper(rankscope-setup SOURCES slurm/setup.c LINK rankscope_launch)

  add_library(spank_rankscope MODULE slurm/as_user.c slurm/namespace.c slurm/spank.c)
  set_target_properties(spank_rankscope PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/rankscope)
  target_include_directories(spank_rankscope SYSTEM PRIVATE ${SLURM_INCLUDE_DIR})
  target_link_libraries(spank_rankscope PRIVATE ${CMAKE_DL_LIBS})
  install(TARGETS spank_rankscope DESTINATION lib/rankscope)
else()
  message(STATUS "Rankscope: slurm/spank.h was not found, so the Slurm plugin is left out")
endif()
