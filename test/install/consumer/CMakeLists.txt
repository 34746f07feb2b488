# A user's project. MPI is listed first on purpose: the package must still get in front of it.
cmake_minimum_required(VERSION 3.20)
project(consumer C CXX)

find_package(MPI REQUIRED COMPONENTS C)
find_package(rankscope 0.1 REQUIRED)
add_link_options(LINKER:--as-needed)

set(programs ${CHECKOUT}/test/mpi/programs)
add_library(solver SHARED ${programs}/solver.cpp)
target_link_libraries(solver PRIVATE MPI::MPI_C)

foreach(kind IN ITEMS rankscope static)
  add_executable(halo_${kind} ${CHECKOUT}/examples/halo.c)
  target_link_libraries(halo_${kind} MPI::MPI_C rankscope::${kind} m)

  add_executable(solver_${kind} ${programs}/solver_main.c)
  target_compile_definitions(solver_${kind} PRIVATE LINKED)
  target_include_directories(solver_${kind} PRIVATE ${CHECKOUT})
  target_link_libraries(solver_${kind} solver MPI::MPI_C rankscope::${kind})
endforeach()
