file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(rankscope_objects PRIVATE ${sources})
