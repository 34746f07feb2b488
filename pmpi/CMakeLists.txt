set(mpi_libraries ${RS_MPI_LIBRARY} ${RS_MPI_BINDINGS})

foreach(library IN LISTS mpi_libraries)
  rankscope_soname(soname ${library})
  file(REAL_PATH ${library} file)
  cmake_path(REPLACE_FILENAME file ${soname})
  string(APPEND quoted_libraries "\"${file}\", ")
endforeach()
configure_file(build.h.in build.h @ONLY)

set(mpi_flags ${MPI_C_COMPILE_OPTIONS})
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
list(TRANSFORM MPI_C_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE mpi_definitions)
file(GLOB generator generate/*.py)
set(generated plain_entries.c ruled_entries.c fortran_entries.c)
add_custom_command(
  OUTPUT functions.h ${generated}
  COMMAND ${CMAKE_C_COMPILER} ${mpi_flags} ${mpi_includes} ${mpi_definitions}
          -E -P ${CMAKE_CURRENT_SOURCE_DIR}/generate/declarations.h -o mpi.i
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate/generate.py --nm ${CMAKE_NM}
          --header mpi.i --rules ${CMAKE_CURRENT_SOURCE_DIR}/rules.txt --output . ${mpi_libraries}
  DEPENDS ${generator} generate/declarations.h rules.txt traits.txt ${mpi_libraries}
  COMMENT "Generating the wrappers for ${RS_MPI_SONAME}"
  VERBATIM)

add_library(rankscope_pmpi OBJECT ${generated}
  attribute.c awaited.c call.c collective.c comm.c completion.c datatype.c entry.c file.c finish.c
  group.c handle_table.c library.c lifecycle.c mpi4py.c neighbours.c p2p.c peek.c references.c
  request.c route.c state.c symbol.c volume.c world.c)
target_include_directories(rankscope_pmpi SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(rankscope_pmpi PRIVATE ${MPI_C_COMPILE_DEFINITIONS})
target_compile_options(rankscope_pmpi PRIVATE ${mpi_flags} -Wno-deprecated-declarations)
target_compile_options(rankscope_pmpi PRIVATE ${RS_HOT_PATH_FLAGS} -fno-builtin)
# Full debug information for generated code, or optimising it under sanitizers, takes far too long.
set_property(SOURCE ${generated} PROPERTY COMPILE_OPTIONS -g1)
# A loop over two requests must not take longer to set up than to run.
set_property(SOURCE ruled_entries.c APPEND PROPERTY COMPILE_OPTIONS
  $<$<C_COMPILER_ID:GNU>:-fno-ivopts>)
if(RANKSCOPE_SANITIZE)
  set_property(SOURCE ${generated} APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()
foreach(library IN ITEMS rankscope rankscope_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:rankscope_pmpi>)
endforeach()

# A program that has the archive knows of us.
target_sources(rankscope PRIVATE lookup.c)
set_property(SOURCE lookup.c TARGET_DIRECTORY rankscope PROPERTY COMPILE_OPTIONS
  -O2 -foptimize-sibling-calls -fno-sanitize=all)
