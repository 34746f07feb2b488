/* What RANKSCOPE_TRACE_START says. */
#ifndef RS_SOURCES_TRACE_START_H
#define RS_SOURCES_TRACE_START_H

#include "base/formats/trace.h"

#include <stdbool.h>

struct rs_trace_start {
    enum rs_trace_trigger trigger;
    int64_t milliseconds; /* after the return of MPI_Init */
    const char *region;   /* points into the text */
};

/* `text` has no space at either end. False, with the default in *start, if it makes no sense. */
bool rs_trace_parse_start(const char *text, struct rs_trace_start *start);

#endif
