# Run by cpack: recommends the Debian packages of the MPI and PAPI that we were built for, if they
# are packaged. A site's own are not.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(owners "")
  foreach(library IN LISTS CPACK_RANKSCOPE_OPENED_LIBRARIES)
    get_filename_component(file ${library} REALPATH)
    execute_process(COMMAND dpkg-query --search ${file} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^([a-z0-9+.-]+):")
      list(APPEND owners ${CMAKE_MATCH_1})
    endif()
  endforeach()
  list(JOIN owners ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
endif()
