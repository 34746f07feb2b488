/* Every second of every thread, and of the job's core time, for the stages that follow. */
#ifndef RS_OUTPUT_STAGES_ACTIVITIES_ACTIVITIES_H
#define RS_OUTPUT_STAGES_ACTIVITIES_ACTIVITIES_H

#include "output/stages/activities/threads.h"
#include "output/stages/stage.h"

/* In `rank`: the threads of that rank. */
const struct rs_thread_times *rs_activities_of_rank(const struct rs_job *job, size_t *count);

/* From `end` on: the seconds of core time in an activity, of either enum. */
double rs_core_time(const struct rs_job *job, unsigned activity);

#endif
