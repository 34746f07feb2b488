target_sources(rankscope_objects PRIVATE coz.c)
