# Libraries over librankscope.so that stand in for another tool's.
include_guard()

# Puts files in the same place of the build tree and of the installation.
function(rankscope_adapter_files destination)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${destination}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION ${destination})
endfunction()

# librankscope-NAME.so, with the headers of include/rankscope/NAME and a pkg-config file.
# FLAGS go before the library on a program's link line; VARIABLES are lines of that file.
function(rankscope_add_adapter name)
  cmake_parse_arguments(PARSE_ARGV 1 adapter "" "DESCRIPTION;FLAGS;VARIABLES" "SOURCES;LINK")
  add_library(rankscope-${name} SHARED ${adapter_SOURCES})
  target_link_libraries(rankscope-${name} PRIVATE rankscope rankscope_old_glibc ${adapter_LINK})
  target_link_options(rankscope-${name} PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  set_target_properties(rankscope-${name} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH $ORIGIN)
  install(TARGETS rankscope-${name} DESTINATION lib)

  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/rankscope/${name}/*)
  rankscope_adapter_files(include/rankscope/${name} ${headers})

  set(file ${PROJECT_BINARY_DIR}/lib/pkgconfig/rankscope-${name}.pc)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/adapter.pc.in ${file} @ONLY)
  install(FILES ${file} DESTINATION lib/pkgconfig)
endfunction()
