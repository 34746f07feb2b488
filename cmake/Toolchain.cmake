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
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
  # These take a nested designator, such as .a.b, for a forgotten field.
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wno-missing-field-initializers>)
endif()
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

include(${CMAKE_CURRENT_LIST_DIR}/Mpi.cmake)

# Every file that matches is built, so a new source or stage needs no line here.
macro(rankscope_glob variable)
  file(GLOB ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# A program in lib/rankscope, which the library or a command starts (see core/helper.h).
function(rankscope_add_helper target)
  cmake_parse_arguments(PARSE_ARGV 1 helper "" "" "SOURCES;LINK")
  add_executable(${target} ${helper_SOURCES})
  target_link_libraries(${target} PRIVATE ${helper_LINK})
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/rankscope)
  install(TARGETS ${target} DESTINATION lib/rankscope)
endfunction()
