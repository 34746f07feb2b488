target_sources(rankscope_output PRIVATE findings.c stage.c)
