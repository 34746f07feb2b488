/* Every second of every thread, and of the job's core time, for the stages that follow. */
#ifndef RS_OUTPUT_STAGES_ACTIVITIES_ACTIVITIES_H
#define RS_OUTPUT_STAGES_ACTIVITIES_ACTIVITIES_H

#include "output/stages/activities/threads.h"
#include "output/stages/stage.h"

/* In `rank`: the threads of that rank. */
const struct rs_thread_times *rs_activities_of_rank(const struct rs_job *job, size_t *count);

/* The same: the main thread's seconds in each activity. */
const double *rs_main_thread_times(const struct rs_job *job);

/* As reports name it. */
const char *rs_activity_label(unsigned activity);

/* From `end` on: the seconds of core time in an activity, of either enum. */
double rs_core_time(const struct rs_job *job, unsigned activity);

/* A row of the table usage. */
struct rs_node_usage {
    rs_text host;
    int32_t cores, ranks;
    double cpu_time, memory_share;
    uint64_t memory, memory_limit;
    rs_text limited_by;
};

/* From `end` on. NULL if nothing is known of the host. */
const struct rs_node_usage *rs_usage_of(const struct rs_job *job, rs_text host);

#endif
