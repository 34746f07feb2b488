/* Reading memory of this process that may be unmapped at any moment. The kernel makes the copy, so
 * a bad address is an error and no fault. These change errno. */
#ifndef RS_SOURCES_STACKS_PEEK_H
#define RS_SOURCES_STACKS_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Copies up to the first page that cannot be read, and returns how much that was. Safe on any
 * thread and in a signal handler. */
size_t rs_peek_some(void *to, uintptr_t from, size_t size);

/* Copies all or fails. It goes through a cache, so only one thread at a time may use it. */
bool rs_peek(void *to, uintptr_t from, size_t size);

/* Empties that cache. */
void rs_peek_forget(void);

#endif
