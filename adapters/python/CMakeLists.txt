target_sources(rankscope_objects PRIVATE tasks.c)
