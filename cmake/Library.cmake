# librankscope.so and librankscope.a. Each part adds its sources to rankscope_objects.
#
# The library depends on the C library alone. It is loaded into launchers, shells and programs with
# their own MPI, hwloc or PAPI, so it finds those at run time.

add_library(rankscope_objects OBJECT)

# GCC takes RS_LIKELY for 90%, and pairs additions in vector registers, which is slower here.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(RS_HOT_PATH_FLAGS --param=builtin-expect-probability=99 -fno-tree-vectorize)
endif()
target_compile_options(rankscope_objects PRIVATE ${RS_HOT_PATH_FLAGS} -fno-plt)

add_library(rankscope SHARED $<TARGET_OBJECTS:rankscope_objects>)
set_target_properties(rankscope PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(rankscope PRIVATE rankscope_old_glibc Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(rankscope PRIVATE LINKER:-z,nodelete
  LINKER:--dynamic-list=${CMAKE_CURRENT_LIST_DIR}/preemptible.list)

add_library(rankscope_static STATIC $<TARGET_OBJECTS:rankscope_objects>)
set_target_properties(rankscope_static PROPERTIES OUTPUT_NAME rankscope)
target_link_libraries(rankscope_static PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)

# For objects that have flags or users of their own.
function(rankscope_add_to_library objects)
  target_sources(rankscope PRIVATE $<TARGET_OBJECTS:${objects}>)
  target_sources(rankscope_static PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()
