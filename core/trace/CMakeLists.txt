target_sources(rankscope_objects PRIVATE channels.c log.c start.c trace.c)
