target_sources(rankscope_objects PRIVATE
  deliver.c heartbeat.c identity.c marker.c regions.c regions_fortran.c runtime.c)
