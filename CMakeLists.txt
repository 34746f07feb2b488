cmake_minimum_required(VERSION 3.20)

# The version stands in one place, which the Python package's own build can reach too.
set(version_file ${CMAKE_CURRENT_SOURCE_DIR}/python/src/rankscope/__init__.py)
file(STRINGS ${version_file} release REGEX "^__version__ = ")
string(REGEX MATCH "[0-9.]+" release "${release}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_file})
project(rankscope VERSION ${release} DESCRIPTION "An MPI profiler to leave on" LANGUAGES C)

option(RANKSCOPE_WERROR "Treat compiler warnings as errors" OFF)
set(RANKSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(CTest)
include(cmake/Toolchain.cmake)
include(cmake/Glibc.cmake)
include(cmake/Library.cmake)

foreach(part IN ITEMS base core papi runtime pmpi include output adapters/gptl adapters/hooks
                      adapters/python adapters/coz adapters/gasp adapters/annotations batch examples)
  add_subdirectory(${part})
endforeach()

if(BUILD_TESTING)
  file(GLOB suites CONFIGURE_DEPENDS test/*/CMakeLists.txt)
  foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH directory)
    add_subdirectory(${directory})
  endforeach()
endif()

include(cmake/Package.cmake)
add_subdirectory(packaging)
