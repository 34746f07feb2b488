# rankscope_hdf5: HDF5 and zlib, for the helper programs.

# Loading a shared HDF5 and the libraries that it needs takes longer than a small job's whole file.
option(HDF5_USE_STATIC_LIBRARIES "Link HDF5 statically, where it has such a library" ON)

find_package(HDF5 1.10.3 QUIET COMPONENTS C)
if(NOT HDF5_FOUND)
  set(HDF5_USE_STATIC_LIBRARIES OFF)
  find_package(HDF5 1.10.3 REQUIRED COMPONENTS C)
endif()
find_package(ZLIB REQUIRED)
add_library(rankscope_hdf5 INTERFACE)
target_include_directories(rankscope_hdf5 SYSTEM INTERFACE ${HDF5_C_INCLUDE_DIRS})
target_link_options(rankscope_hdf5 INTERFACE LINKER:--as-needed)

# A parallel HDF5 includes mpi.h. We call nothing of its MPI, so the header of ours will do. Its
# shared library brings its own MPI, which may be another; an archive can only be given ours.
if(HDF5_IS_PARALLEL)
  target_include_directories(rankscope_hdf5 SYSTEM INTERFACE ${MPI_C_INCLUDE_DIRS})
endif()
foreach(library IN LISTS HDF5_C_LIBRARIES)
  if(HDF5_IS_PARALLEL AND library MATCHES "^(.*/libhdf5[^/]*)\\.a$")
    if(EXISTS ${CMAKE_MATCH_1}.so)
      set(library ${CMAKE_MATCH_1}.so)
    else()
      list(APPEND library ${MPI_C_LIBRARIES})
    endif()
  endif()
  target_link_libraries(rankscope_hdf5 INTERFACE ${library})
endforeach()
target_link_libraries(rankscope_hdf5 INTERFACE ZLIB::ZLIB)
