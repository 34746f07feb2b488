/* Turns a record's trace entries into the rows of trace_events and trace_transfers. */
#ifndef RS_OUTPUT_STAGES_TRACE_EVENTS_H
#define RS_OUTPUT_STAGES_TRACE_EVENTS_H

#include "output/stages/stage.h"

struct rs_event_tables {
    struct rs_table *events, *transfers;
    int64_t event_count, transfer_count;
};

void rs_event_tables_begin(struct rs_event_tables *tables, struct rs_job *job);

/* Writes what lies between two ticks, thread by thread. Regions that are open at either tick are
 * entered or left there. Returns how many events the rank had recorded between them. */
int64_t rs_event_tables_add(struct rs_event_tables *tables, const struct rs_rank *rank,
                            uint64_t opened, uint64_t closed);

/* Seconds from the rank's return of MPI_Init. */
static inline double rs_trace_seconds(const struct rs_rank *rank, uint64_t tick)
{
    return (double)(int64_t)(tick - rank->view->header->start_tick) * rank->seconds_per_tick;
}

#endif
