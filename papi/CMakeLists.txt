target_sources(rankscope_objects PRIVATE counters.c)
