target_sources(rankscope_objects PRIVATE frames.c function.c gnu.c mute.c selection.c xl.c)

# Packing a frame's fields into vectors takes longer than storing them one by one.
set_property(SOURCE gnu.c TARGET_DIRECTORY rankscope_objects PROPERTY COMPILE_OPTIONS
  -fno-tree-slp-vectorize)
