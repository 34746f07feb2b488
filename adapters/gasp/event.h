/* What each system event means. */
#ifndef RS_GASP_EVENT_H
#define RS_GASP_EVENT_H

#include "adapters/gasp/context.h"

enum rs_gasp_rule {
    RS_GASP_PLAIN, /* a call that moves nothing */
    RS_GASP_TALLY, /* counted at its start and not timed, as it overlaps other events */
    RS_GASP_GET,
    RS_GASP_PUT,
    RS_GASP_COPY,
    RS_GASP_ALLOCATE,
    RS_GASP_ALLOCATE_TOGETHER,
    RS_GASP_STATIC,
    RS_GASP_BROADCAST,
    RS_GASP_SCATTER,
    RS_GASP_GATHER,
    RS_GASP_GATHER_ALL,
    RS_GASP_EXCHANGE,
    RS_GASP_PERMUTE,
    RS_GASP_REDUCE,
    RS_GASP_PREFIX_REDUCE,
    /* The rest are no calls. */
    RS_GASP_FUNCTION,
    RS_GASP_LOOP,
    RS_GASP_EXIT,
    RS_GASP_ABORT,
};

struct rs_gasp_event {
    const char *tag;
    struct rs_function function;
    enum rs_gasp_rule rule;
    /* Its first arguments: D and S, the shared destination and source; n, bytes or elements;
     * b, blocks or a block's elements; t, a reduction's type; i and p, an unused int and pointer.
     */
    const char *arguments;
};

/* By the name of its tag's macro; NULL if unknown. */
struct rs_gasp_event *rs_gasp_event_named(const char *tag);

#endif
