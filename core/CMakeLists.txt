# What the commands share with the library.
add_library(rankscope_common OBJECT settings.c setting_value.c spool.c text.c)
foreach(library IN ITEMS rankscope rankscope_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:rankscope_common>)
endforeach()

add_library(rankscope_core OBJECT
  arena.c call.c clock.c helper.c map.c module.c name.c observer.c pair.c poll.c proc.c record.c region.c
  sample.c slow.c storage.c thread.c timeline.c unload.c warn.c)
set_property(SOURCE helper.c PROPERTY COMPILE_DEFINITIONS
  RS_INSTALLED_LIBRARY_DIRECTORY="${CMAKE_INSTALL_PREFIX}/lib")
foreach(library IN ITEMS rankscope rankscope_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:rankscope_core>)
endforeach()
