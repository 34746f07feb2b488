/* timing.summary: every timer's spread over the ranks of a communicator. */
#ifndef RS_GPTL_SUMMARY_H
#define RS_GPTL_SUMMARY_H

#include "adapters/gptl/list.h"
#include "adapters/gptl/spread.h"
#include "core/map.h"

struct rs_gptl_summary {
    struct rs_gptl_list spreads; /* in the order of their first rank, thread and use */
    struct rs_map by_name;
    int ranks;
    int own_threads;
    bool threaded;  /* some rank has several */
    int name_width; /* the longest name's, quotes included */
};

#endif
