/* What the adapter keeps for one UPC thread. */
#ifndef RS_GASP_CONTEXT_H
#define RS_GASP_CONTEXT_H

#include "core/activity.h"
#include "core/call.h"
#include "include/rankscope/gasp/gasp.h"
#include "include/rankscope/gasp/rankscope_gasp.h"

/* A function, loop or user event that has started. */
struct rs_gasp_frame {
    unsigned tag;
    const char *name;                  /* the runtime's or ours; it outlives the frame */
    const struct rs_name_block *block; /* NULL if it started while measuring was off */
};

struct _gasp_context_S {
    const struct rankscope_gasp_runtime *runtime;
    int thread, threads;
    int on;
    bool busy;            /* in the adapter: what its upcalls raise is not the program's */
    struct rs_map events; /* struct rs_gasp_event, by tag */

    struct rs_site *site; /* of the call in flight; NULL if none */
    unsigned call_tag;
    struct rs_span span;

    struct rs_gasp_frame *frames;
    size_t frame_count, frame_capacity;
    struct rs_map names;      /* name blocks, by name and place */
    struct rs_map user_names; /* by tag */
    struct rs_map user_tags;  /* the same strings' tags, by the string's hash */
};

/* Where the runtime says that an event comes from. */
struct rs_gasp_place {
    const char *file; /* may be NULL */
    uint32_t line;
};

#endif
