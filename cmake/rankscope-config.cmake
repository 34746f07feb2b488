# find_package(rankscope) gives the targets rankscope::rankscope and rankscope::static.
#
# Link options come before every library on the command line, so the library is named in them: it
# then precedes MPI's in whatever order the targets are listed.

if(TARGET rankscope::rankscope)
  return()
endif()

get_filename_component(_rankscope_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_rankscope_lib "${_rankscope_prefix}/lib")

add_library(rankscope::rankscope SHARED IMPORTED)
set_target_properties(rankscope::rankscope PROPERTIES
  IMPORTED_LOCATION "${_rankscope_lib}/librankscope.so"
  INTERFACE_INCLUDE_DIRECTORIES "${_rankscope_prefix}/include"
  INTERFACE_LINK_OPTIONS "LINKER:--no-as-needed,${_rankscope_lib}/librankscope.so")

add_library(rankscope::static INTERFACE IMPORTED)
set_target_properties(rankscope::static PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${_rankscope_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m")
target_link_options(rankscope::static INTERFACE
  "LINKER:--no-as-needed,--export-dynamic,-rpath,${_rankscope_lib}"
  "LINKER:--whole-archive,${_rankscope_lib}/librankscope.a,--no-whole-archive")

unset(_rankscope_prefix)
unset(_rankscope_lib)
