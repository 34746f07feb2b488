rankscope_glob(sources *.c ../sources/*/*.c)
target_sources(rankscope_objects PRIVATE ${sources})
