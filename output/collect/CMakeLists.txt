# rankscope-collect, and the libraries that it shares with batch/.

find_package(ZLIB REQUIRED)

# Without HDF5, for commands that every rank starts.
add_library(rankscope_commands STATIC child.c slurm.c words.c ../memory.c)

add_library(rankscope_collect STATIC
  bundle.c choice.c frames.c gather.c inventory.c profile.c runs.c)
target_link_libraries(rankscope_collect PUBLIC rankscope_output rankscope_commands
                                        PRIVATE ZLIB::ZLIB)

add_executable(rankscope-collect main.c request.c search.c watch.c)
target_link_libraries(rankscope-collect PRIVATE rankscope_collect rankscope_common)
install(TARGETS rankscope-collect DESTINATION bin)

add_executable(rankscope-node node.c)
target_link_libraries(rankscope-node PRIVATE rankscope_collect)
rankscope_install_helper(rankscope-node)

target_sources(rankscope_output PRIVATE ../origin.c ../permissions.c ../../core/secrets.c)
