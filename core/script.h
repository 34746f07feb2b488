/* Interpreted functions, noted in the record as lines in them turn up. Thread-safe; takes a lock.
 */
#ifndef RS_CORE_SCRIPT_H
#define RS_CORE_SCRIPT_H

#include "base/formats/record.h"

/* A line of a function, with the function's block as its module; zeros if the record is full.
 * A program can compile code without end, so beyond a limit all new functions are one. */
struct rs_code rs_script_locate(const char *name, const char *file, uint32_t line);

#endif
