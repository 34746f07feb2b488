target_sources(rankscope_objects PRIVATE
  deliver.c exit.c facts.c heartbeat.c identity.c marker.c pmi.c pmix.c regions.c regions_fortran.c
  roll_call.c runtime.c)
