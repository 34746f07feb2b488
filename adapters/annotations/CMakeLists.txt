# What Kokkos, NVTX and PerfStubs share, and those three.
rankscope_glob(sources *.c ../kokkos/*.c ../nvtx/*.c ../perfstubs/*.c)
target_sources(rankscope_objects PRIVATE ${sources})

# Packing an entry's fields into a vector takes longer than storing them one by one.
set_property(SOURCE ${sources} TARGET_DIRECTORY rankscope_objects PROPERTY COMPILE_OPTIONS
  -fno-tree-slp-vectorize)
