target_sources(rankscope_output PRIVATE stage.c)
