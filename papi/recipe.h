/* What PAPI would ask of the kernel for a set of the processor's events, so that we can ask it
 * ourselves. A preset is a weighted sum of native events, and libpfm encodes those.
 *
 * PAPI reopens every event whenever another set starts, lets children inherit the descriptors, and
 * cannot sample without signals. */
#ifndef RS_PAPI_RECIPE_H
#define RS_PAPI_RECIPE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum { RS_MAX_NATIVES = 24, RS_MAX_TERMS = 96 };

/* Start from zeroes. */
struct rs_recipe {
    bool is_unknown; /* for some event, so only PAPI can count the set */
    uint32_t event_count, native_count, term_count;
    struct perf_event_attr natives[RS_MAX_NATIVES];
    struct rs_term {
        uint8_t event, native;
        int32_t weight;
    } terms[RS_MAX_TERMS];
};

/* Adds an event of PAPI's perf_event component, and tells whether it takes a hardware counter.
 * Needs a started PAPI. */
bool rs_recipe_add(struct rs_recipe *recipe, int code);

#endif
