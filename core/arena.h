/* Memory for core's own structures. It is not the program's heap, whose allocator may be the very
 * code being timed, or be interrupted by a signal handler that is. Thread-safe; keeps errno. */
#ifndef RS_CORE_ARENA_H
#define RS_CORE_ARENA_H

#include "base/compiler.h"

#include <stddef.h>

/* Zeroed and aligned to a cache line, or NULL. */
void *rs_arena_allocate(size_t size) RS_SHARED(arena_allocate);

/* `size` is what was asked for. Does nothing for NULL. */
void rs_arena_release(void *memory, size_t size) RS_SHARED(arena_release);

#endif
