target_sources(rankscope_output PRIVATE events.c stage.c totals.c)
