# Installs the library with its CMake package and pkg-config files. They name their paths relative
# to themselves, so they serve the build tree and a moved installation alike.
#
# A profiler needs more of the linker than a library does, and both kinds of file ask for it:
# - --no-as-needed stays on. The program may name no symbol of ours, when its MPI calls are in a
#   library; or none of MPI's, once we have supplied them all.
# - The archive is linked whole, and its symbols exported, for the program's libraries to call.
# - The run path leads the program to the library, and a static copy to the writer.

include(CMakePackageConfigHelpers)

install(TARGETS rankscope rankscope_static DESTINATION lib)

set(package_directory ${PROJECT_BINARY_DIR}/lib/cmake/rankscope)
configure_file(cmake/rankscope-config.cmake ${package_directory}/rankscope-config.cmake COPYONLY)
write_basic_package_version_file(${package_directory}/rankscope-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${package_directory} DESTINATION lib/cmake)

function(rankscope_pkg_config name libs)
  set(file ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc)
  configure_file(cmake/rankscope.pc.in ${file} @ONLY)
  install(FILES ${file} DESTINATION lib/pkgconfig)
endfunction()

# Each group of flags is one word, since pkg-config and its users reorder and merge words.
rankscope_pkg_config(rankscope [[-L${libdir} -Wl,--no-as-needed,-lrankscope -lrankscope]])
rankscope_pkg_config(rankscope-static
  [[-Wl,--no-as-needed,--export-dynamic,--whole-archive,${libdir}/librankscope.a,--no-whole-archive -pthread -ldl -lm]])
