list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR})
find_package(PAPI)
set(RANKSCOPE_HAS_PAPI ${PAPI_FOUND} CACHE INTERNAL "")

add_executable(rankscope-events)
rankscope_install_helper(rankscope-events)

if(NOT PAPI_FOUND)
  message(STATUS "Without PAPI, RANKSCOPE_EVENTS counts nothing. Set PAPI_ROOT if you have it.")
  target_sources(rankscope_objects PRIVATE absent.c)
  target_sources(rankscope-events PRIVATE list_absent.c)
  return()
endif()

# Compute nodes often lack the link that has no version in its name.
file(REAL_PATH ${PAPI_LIBRARY} papi_file)

set(shared derived.c library.c names.c set.c trial.c)
target_sources(rankscope_objects PRIVATE
  ${shared} adapter.c counters.c courtesy.c meter.c plan.c request.c rows.c session.c turns.c)
target_sources(rankscope-events PRIVATE ${shared} list.c)
target_link_libraries(rankscope-events PRIVATE rankscope_common ${CMAKE_DL_LIBS})
foreach(target IN ITEMS rankscope_objects rankscope-events)
  target_include_directories(${target} SYSTEM PRIVATE ${PAPI_INCLUDE_DIR})
endforeach()
set_source_files_properties(library.c TARGET_DIRECTORY rankscope_objects rankscope-events
  PROPERTIES COMPILE_DEFINITIONS RS_PAPI_FILE="${papi_file}")
