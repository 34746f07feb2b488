# Compilers, flags and the MPI library, for every part.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the installed layout, so that both find their parts by relative paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE RS_VERSION="${PROJECT_VERSION}")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wstrict-prototypes>")
if(RANKSCOPE_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-Werror>)
endif()
if(RANKSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${RANKSCOPE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${RANKSCOPE_SANITIZE})
endif()

# Fortran is optional: without a compiler, only our Fortran modules are left out.
include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)

# Given one of MPI's compilers, take the other from beside it rather than from another MPI.
if(MPI_C_COMPILER AND NOT MPI_Fortran_COMPILER)
  find_program(mpi_c_path ${MPI_C_COMPILER} NO_CACHE)
  string(REGEX REPLACE "mpicc([^/]*)$" "mpif90\\1" sibling "${mpi_c_path}")
  if(EXISTS "${sibling}" AND NOT sibling STREQUAL mpi_c_path)
    set(MPI_Fortran_COMPILER ${sibling} CACHE FILEPATH "MPI's Fortran compiler")
  else()
    set(mpi_lacks_fortran ON)
  endif()
endif()
if(CMAKE_Fortran_COMPILER AND NOT mpi_lacks_fortran)
  find_package(MPI REQUIRED COMPONENTS C OPTIONAL_COMPONENTS Fortran)
else()
  find_package(MPI REQUIRED COMPONENTS C)
endif()

# MPI's libraries are opened by name at run time, if the program has not loaded them.
function(rankscope_soname variable library)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers ERROR_QUIET)
  string(REGEX MATCH "SONAME +([^\n]+)" match "${headers}")
  set(${variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()
foreach(library IN LISTS MPI_C_LIBRARIES)
  execute_process(COMMAND ${CMAKE_NM} -D --defined-only ${library} OUTPUT_VARIABLE symbols ERROR_QUIET)
  if(NOT RS_MPI_LIBRARY AND symbols MATCHES " PMPI_Init[@\n]")
    set(RS_MPI_LIBRARY ${library})
    rankscope_soname(RS_MPI_SONAME ${library})
  endif()
endforeach()
if(NOT RS_MPI_SONAME)
  message(FATAL_ERROR "Rankscope needs a shared MPI library; ${MPI_C_COMPILER} links none")
endif()

# Installs a program that the library starts (see core/helper.h).
function(rankscope_install_helper target)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/rankscope)
  install(TARGETS ${target} DESTINATION lib/rankscope)
endfunction()
