/* Names for C++'s functions that debug information gives no mangled name: lambdas, and others that
 * no other file can call. */
#ifndef RS_OUTPUT_SYMBOLS_QUALIFY_H
#define RS_OUTPUT_SYMBOLS_QUALIFY_H

#include "output/read/strings.h"

#include <elfutils/libdw.h>

/* `name` after the scopes that the function was declared in, as in solve::{lambda:12}::operator().
 * In other languages, just `name`. */
rs_text rs_qualified_name(Dwarf_Die *function, rs_text name);

#endif
