/* Region names, kept once for the process. Thread-safe; these take a lock and keep errno. */
#ifndef RS_CORE_NAME_H
#define RS_CORE_NAME_H

#include "base/compiler.h"
#include "base/formats/record.h"

#include <stddef.h>

enum { RS_NAME_LIMIT = 4096 }; /* bytes */

/* Each returns the same block for the same arguments, and rs_name_other() once the record is full.
 * The text need not be terminated, and must have 1 to RS_NAME_LIMIT bytes; file may be NULL. */
struct rs_name_block *rs_name_of_text(const char *text, size_t length) RS_SHARED(name_of_text);
struct rs_name_block *rs_name_of_source(const char *text, size_t length, const char *file,
                                        uint32_t line) RS_SHARED(name_of_source);
struct rs_name_block *rs_name_of_function(const void *entry) RS_SHARED(name_of_function);

/* "(other)". */
struct rs_name_block *rs_name_other(void) RS_SHARED(name_other);

/* The name that rs_name_of_text gave, or NULL; it adds none. */
struct rs_name_block *rs_name_find(const char *text, size_t length) RS_SHARED(name_find);

#endif
