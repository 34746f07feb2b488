foreach(file IN ITEMS rankscope.h rankscope.f90)
  configure_file(${file} ${file} COPYONLY)
  install(FILES ${file} DESTINATION include)
endforeach()

if(CMAKE_Fortran_COMPILER)
  # Compiled for its .mod file alone.
  add_library(rankscope_module OBJECT rankscope.f90)
  set_target_properties(rankscope_module PROPERTIES
    Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} INCLUDE_DIRECTORIES "")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rankscope.mod DESTINATION include)
endif()
