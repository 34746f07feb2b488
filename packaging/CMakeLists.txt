# Manual pages, completions, and what `cpack` needs for Debian and RPM packages.

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/rankscope)

# The C commands are asked for their options, so they have to run here, as has the Python package.
if(NOT CMAKE_CROSSCOMPILING AND Python3_VERSION VERSION_GREATER_EQUAL 3.9)
  set(share ${PROJECT_BINARY_DIR}/share)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/manuals.d)
  rankscope_glob(generator manuals/*.py manuals/*.in)
  add_custom_command(OUTPUT ${share}/man/man1/rankscope.1
    COMMAND ${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0
            ${Python3_EXECUTABLE} -B -S ${CMAKE_CURRENT_SOURCE_DIR}/manuals/generate.py
            --depfile ${depfile} ${share}
            $<TARGET_FILE:rankscope-run> $<TARGET_FILE:rankscope-collect>
    DEPENDS ${generator} rankscope-run rankscope-collect DEPFILE ${depfile} VERBATIM
    COMMENT "Generating manual pages and completions")
  add_custom_target(manuals ALL DEPENDS ${share}/man/man1/rankscope.1)
  install(DIRECTORY ${share}/man ${share}/bash-completion ${share}/zsh DESTINATION share)
endif()

if(RS_MPI_SONAME MATCHES "abi")
  set(family mpi-abi)
elseif(RS_MPI_SONAME MATCHES "\\.so\\.(0|12)$")
  set(family mpich)
else()
  set(family openmpi)
endif()
set(RANKSCOPE_PACKAGE_MPI ${family} CACHE STRING "The MPI's name, in those of packages")

set(CPACK_GENERATOR DEB RPM)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME rankscope-${RANKSCOPE_PACKAGE_MPI})
set(CPACK_PACKAGE_VENDOR "the Rankscope authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR} CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION
"Rankscope tells where an MPI job's time went, who waited for whom, and what to
change. This package profiles programs that use ${RANKSCOPE_PACKAGE_MPI}. The reports are in
the Python package rankscope.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git;/\\.venv;__pycache__;^${PROJECT_SOURCE_DIR}/(build|dist)")

# Side by side, so that rankscope-run chooses among the builds.
set(CPACK_PACKAGING_INSTALL_PREFIX ${CMAKE_INSTALL_PREFIX})
if(CMAKE_INSTALL_PREFIX STREQUAL /usr/local)
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/rankscope/${RANKSCOPE_PACKAGE_MPI})
endif()
if(NOT CMAKE_INSTALL_PREFIX STREQUAL /usr)
  set(scripts ${CMAKE_CURRENT_BINARY_DIR})
  set(zsh_functions vendor-completions)
  configure_file(link.sh.in postinst @ONLY)
  set(zsh_functions site-functions)
  configure_file(link.sh.in post @ONLY)
  configure_file(unlink.sh.in prerm @ONLY)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${scripts}/postinst ${scripts}/prerm)
  set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${scripts}/post)
  set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${scripts}/prerm)
  set(CPACK_RPM_PACKAGE_REQUIRES_POST /usr/sbin/update-alternatives)
  set(CPACK_RPM_PACKAGE_REQUIRES_PREUN /usr/sbin/update-alternatives)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE BSD-3-Clause)
set(CPACK_RPM_PACKAGE_GROUP Development/Tools)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /opt /usr/share/man /usr/share/man/man1)
# The packages for two MPIs have identical helpers, whose links by build id would collide.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")

# The library opens these at run time, so no scan of its files finds them.
get_property(papi CACHE PAPI_LIBRARY PROPERTY VALUE)
set(CPACK_RANKSCOPE_OPENED_LIBRARIES ${RS_MPI_LIBRARY} ${papi})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/Recommends.cmake)

include(CPack)
