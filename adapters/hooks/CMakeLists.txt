target_sources(rankscope_objects PRIVATE frames.c function.c gnu.c mute.c patterns.c selection.c xl.c)

add_executable(rankscope-select select_main.c patterns.c)
target_link_libraries(rankscope-select PRIVATE rankscope_output)
rankscope_install_helper(rankscope-select)

# Packing a frame's fields into vectors takes longer than storing them one by one.
set_property(SOURCE gnu.c TARGET_DIRECTORY rankscope_objects PROPERTY COMPILE_OPTIONS
  -fno-tree-slp-vectorize)
