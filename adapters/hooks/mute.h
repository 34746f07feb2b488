/* Functions of -finstrument-functions within which nothing is timed. It takes no lock or memory. */
#ifndef RS_ADAPTERS_HOOKS_MUTE_H
#define RS_ADAPTERS_HOOKS_MUTE_H

#include "adapters/hooks/hooks.h"

#define RS_NO_SLOT ((size_t)1 << (8 * sizeof(size_t) - 1))

/* What a hook knows of the function that called it. */
struct rs_hook_event {
    uintptr_t function, return_address;
    uintptr_t hook_site, stack_pointer;
};

/* While key is not 0, this function and all that it calls are not timed. */
extern RS_THREAD_LOCAL struct rs_hook_frame rs_muted;

/* How far above the stack pointer the return address is, in bytes and less than `limit`; RS_NO_SLOT
 * for a hook that was called by hand with some other value. `hint` is where it was before. */
size_t rs_find_slot(const struct rs_hook_event *event, size_t hint, size_t limit);

/* A signal handler may have interrupted anything, and the program's own allocator holds its locks
 * while it calls other functions. Noting a new function there could wait for ever. */
bool rs_must_stay_out(const struct rs_hook_event *event);

void rs_mute(const struct rs_hook_event *event, size_t slot_offset);

/* It may have been left by longjmp, and its stack may have been freed since. */
bool rs_is_still_muted(const struct rs_hook_event *event);

#endif
