# Libraries that link rankscope_old_glibc load under glibc 2.28, whichever glibc built them: a
# container inherits LD_PRELOAD, and a library that it cannot load stops each of its programs.
#
# They are linked against stubs with 2.28's symbols. What newer headers call beyond those is defined
# in glibc/; test/install/test_glibc.py names any function that is missing there.

include(CheckLinkerFlag)
include(CheckSymbolExists)

set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(close_range unistd.h RS_HAS_CLOSE_RANGE)
unset(CMAKE_REQUIRED_DEFINITIONS)
if(NOT RS_HAS_CLOSE_RANGE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:SHELL:-include \"${CMAKE_CURRENT_LIST_DIR}/glibc/system_calls.h\">")
endif()

# A sanitizer's runtime needs the glibc that built it, and has to see our calls.
if(RANKSCOPE_SANITIZE)
  add_library(rankscope_old_glibc INTERFACE)
  return()
endif()

set(sources ${CMAKE_CURRENT_LIST_DIR}/glibc)
set(stubs ${PROJECT_BINARY_DIR}/glibc)
separate_arguments(compiler UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
if(CMAKE_SYSROOT)
  list(APPEND compiler --sysroot=${CMAKE_SYSROOT})
endif()
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${Python3_EXECUTABLE} ${sources}/stubs.py --release 2.28 --objdump ${CMAKE_OBJDUMP}
          --output ${stubs} ${CMAKE_C_COMPILER} ${compiler})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources}/stubs.py)

add_library(rankscope_old_glibc STATIC ${sources}/isoc23.c ${sources}/stat.c
  ${sources}/system_calls.c)
set_target_properties(rankscope_old_glibc PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${stubs}
  INTERFACE_LINK_DEPENDS ${sources}/stubs.py)
# As an option, the directory stays out of the run path.
target_link_options(rankscope_old_glibc INTERFACE -L${stubs})

# Some distributions' linkers default to these features, which need the loader of glibc 2.36.
foreach(feature IN ITEMS pack-relative-relocs mark-plt)
  string(MAKE_C_IDENTIFIER RS_LINKER_HAS_${feature} known)
  check_linker_flag(C LINKER:--fatal-warnings,-z,no${feature} ${known})
  if(${known})
    target_link_options(rankscope_old_glibc INTERFACE LINKER:-z,no${feature})
  endif()
endforeach()
