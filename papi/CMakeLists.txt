list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR})
find_package(PAPI)
set(RANKSCOPE_HAS_PAPI ${PAPI_FOUND} CACHE INTERNAL "")

rankscope_add_helper(rankscope-events LINK rankscope_base ${CMAKE_DL_LIBS})

if(NOT PAPI_FOUND)
  message(STATUS "Without PAPI, RANKSCOPE_EVENTS counts nothing. Set PAPI_ROOT if you have it.")
  target_sources(rankscope_objects PRIVATE absent.c)
  target_sources(rankscope-events PRIVATE list_absent.c)
  return()
endif()

cmake_path(GET PAPI_LIBRARY PARENT_PATH papi_directory)
rankscope_soname(papi_soname ${PAPI_LIBRARY})

set(shared availability.c derived.c library.c names.c set.c)
target_sources(rankscope_objects PRIVATE
  ${shared} adapter.c counters.c energy.c event_list.c formula.c perf_group.c meter.c places.c plan.c
  program_use.c recipe.c rows.c session.c)
target_sources(rankscope-events PRIVATE ${shared} list.c)
foreach(target IN ITEMS rankscope_objects rankscope-events)
  target_include_directories(${target} SYSTEM PRIVATE ${PAPI_INCLUDE_DIR})
endforeach()
set_source_files_properties(library.c TARGET_DIRECTORY rankscope_objects rankscope-events
  PROPERTIES COMPILE_DEFINITIONS
  "RS_PAPI_DIRECTORY=\"${papi_directory}\";RS_PAPI_SONAME=\"${papi_soname}\"")
