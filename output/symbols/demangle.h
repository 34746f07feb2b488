/* Function names as their authors wrote them. */
#ifndef RS_OUTPUT_SYMBOLS_DEMANGLE_H
#define RS_OUTPUT_SYMBOLS_DEMANGLE_H

#include "output/read/strings.h"

/* A C, C++ or gfortran symbol's qualified name, with no return type, parameters or clone suffix. */
rs_text rs_bare_name(const char *symbol);

#endif
