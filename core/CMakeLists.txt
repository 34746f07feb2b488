rankscope_glob(sources *.c python/*.c)
add_library(rankscope_core OBJECT ${sources})
target_link_libraries(rankscope_core INTERFACE m)
set_property(SOURCE helper.c PROPERTY COMPILE_DEFINITIONS
  RS_INSTALLED_LIBRARY_DIRECTORY="${CMAKE_INSTALL_PREFIX}/lib")
rankscope_add_to_library(rankscope_core)
