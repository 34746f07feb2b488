target_sources(rankscope_output PRIVATE
  advice.c claims.c nodes.c rules.c stage.c threads.c ${PROJECT_SOURCE_DIR}/core/placement/cores.c)
