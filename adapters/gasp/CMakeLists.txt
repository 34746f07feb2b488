include(../Adapter.cmake)

rankscope_add_adapter(gasp SOURCES call.c event.c gasp.c mailbox.c region.c world.c
  LINK Threads::Threads DESCRIPTION "The tool side of GASP 1.5"
  FLAGS -Wl,--wrap=__upc_exit # see source/rankscope_gasp.c
  VARIABLES [[sourcedir=${prefix}/share/rankscope/gasp]])

# These are compiled into each program, since they depend on its UPC runtime.
rankscope_adapter_files(share/rankscope/gasp source/rankscope_gasp.c source/rankscope_upcalls.upc)
