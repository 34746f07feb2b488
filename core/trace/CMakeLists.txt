target_sources(rankscope_objects PRIVATE trace.c)
