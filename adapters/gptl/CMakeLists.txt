# One library for each dialect, since they give the same symbols different meanings.

include(../Adapter.cmake)

rankscope_glob(sources *.c)
add_library(rankscope_gptl_objects OBJECT ${sources} ${PROJECT_SOURCE_DIR}/base/proc.c)
target_link_libraries(rankscope_gptl_objects PUBLIC rankscope MPI::MPI_C Threads::Threads
  ${CMAKE_DL_LIBS} m)
# Pairing the counters of a stop into vectors costs more than it saves.
target_compile_options(rankscope_gptl_objects PUBLIC -fno-plt -fno-tree-slp-vectorize)

set(headers ${PROJECT_SOURCE_DIR}/include/rankscope)
rankscope_adapter_files(include/rankscope ${headers}/gptl_shared.h)

set(fortran_flag "")
if(CMAKE_Fortran_COMPILER)
  # An archive, so that C programs do not need the Fortran runtime.
  add_library(rankscope-gptlf STATIC ${headers}/gptl/gptl.f90 v8/namelist.f90)
  set(modules ${PROJECT_BINARY_DIR}/include/rankscope/gptl)
  set_target_properties(rankscope-gptlf PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
  target_include_directories(rankscope-gptlf PRIVATE ${headers}/gptl)
  install(TARGETS rankscope-gptlf DESTINATION lib)
  install(FILES ${modules}/gptl.mod DESTINATION include/rankscope/gptl)
  set(fortran_flag -lrankscope-gptlf)
endif()

rankscope_add_adapter(gptl SOURCES v8/api.c v8/layout.c LINK rankscope_gptl_objects
  DESCRIPTION "GPTL 8.1.1" FLAGS ${fortran_flag})
rankscope_add_adapter(gptl-cime SOURCES cime/api.c cime/layout.c LINK rankscope_gptl_objects
  DESCRIPTION "The GPTL of CIME and E3SM")
