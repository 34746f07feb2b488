# What the commands share with the library.
add_library(rankscope_common OBJECT secrets.c settings.c setting_value.c spool.c text.c)
foreach(library IN ITEMS rankscope rankscope_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:rankscope_common>)
endforeach()

add_library(rankscope_core OBJECT
  arena.c call.c clock.c descriptors.c helper.c map.c mapping.c module.c name.c observer.c pair.c poll.c proc.c prune.c record.c region.c
  sample.c slow.c start.c storage.c symbol.c thread.c timeline.c timer.c unload.c warn.c workers.c)
target_link_libraries(rankscope_core INTERFACE m)
set_property(SOURCE helper.c PROPERTY COMPILE_DEFINITIONS
  RS_INSTALLED_LIBRARY_DIRECTORY="${CMAKE_INSTALL_PREFIX}/lib")
foreach(library IN ITEMS rankscope rankscope_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:rankscope_core>)
endforeach()
