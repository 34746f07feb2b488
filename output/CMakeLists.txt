# rankscope_output turns records into a profile. Stages in folders add their sources to it.

find_package(HDF5 1.10.3 REQUIRED COMPONENTS C)

add_library(rankscope_output STATIC memory.c)
target_include_directories(rankscope_output SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(rankscope_output PUBLIC m PRIVATE ${HDF5_C_LIBRARIES})

foreach(stage IN ITEMS placement counters progress trace analysis)
  add_subdirectory(${stage})
endforeach()
