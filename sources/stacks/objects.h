/* The process's executable mappings, by /proc. The loader is never asked: a fork while we held its
 * lock would leave that held in the child. For one thread at a time, which may open files. */
#ifndef RS_SOURCES_STACKS_OBJECTS_H
#define RS_SOURCES_STACKS_OBJECTS_H

#include "sources/stacks/eh_frame.h"

struct rs_object {
    struct rs_address_range code;
    uintptr_t bias;  /* 0 for code in no file */
    uintptr_t table; /* its .eh_frame_hdr, or 0 */
    uint32_t module; /* its block, or 0 */
};

/* Changes when an object that was given out is gone. What was derived from any is void then. */
extern unsigned rs_objects_era;

/* Before a batch, at `now` by rs_nanoseconds. Objects must prove that they are still there once a
 * second, and in each batch around an unloading. */
void rs_objects_doubt(uint64_t now);

/* Tells that a library is about to be unloaded. Thread-safe. */
void rs_objects_expect_unloading(void);

/* The one that holds an address, or NULL; valid until the next call. Only for an address that
 * `should_be_code` are the mappings read again, and that only now and then. */
const struct rs_object *rs_object_at(uintptr_t address, bool should_be_code);

#endif
