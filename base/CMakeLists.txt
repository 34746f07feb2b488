# What the library and the commands share. Only commands may use command/, which prints, starts
# children and exits when memory runs out.
rankscope_glob(sources *.c)
add_library(rankscope_base_objects OBJECT ${sources})
rankscope_add_to_library(rankscope_base_objects)

rankscope_glob(sources command/*.c)
add_library(rankscope_base STATIC ${sources} $<TARGET_OBJECTS:rankscope_base_objects>)
target_link_libraries(rankscope_base PUBLIC m)

# The sources' own settings join those of settings.def.
rankscope_glob(settings RELATIVE ${PROJECT_SOURCE_DIR} ../papi/settings.def ../sources/*/settings.def)
list(TRANSFORM settings REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" settings ${settings})
file(CONFIGURE OUTPUT sources_settings.def CONTENT "${settings}")
