target_sources(rankscope_objects PRIVATE placement.c)
