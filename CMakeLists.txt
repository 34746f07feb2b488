cmake_minimum_required(VERSION 3.20)
project(rankscope VERSION 0.1.0 DESCRIPTION "An MPI profiler to leave on" LANGUAGES C)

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
