/* Splits each thread's time into activities. */
#ifndef RS_OUTPUT_STAGES_ACTIVITIES_THREADS_H
#define RS_OUTPUT_STAGES_ACTIVITIES_THREADS_H

#include "output/read/rank.h"

/* These follow enum rs_activity. A record has them as part of RS_ACTIVITY_COMPUTE. */
enum rs_other_activity {
    RS_ACTIVITY_BLOCKED = RS_ACTIVITIES,
    RS_ACTIVITY_CPU_WAIT,
    RS_ACTIVITY_PAUSED,
    RS_ALL_ACTIVITIES,
};

struct rs_thread_times {
    int32_t thread;
    /* They sum to the thread's life. For the main thread and OpenMP's workers, that is the run,
     * except that workers which replace one another share it. */
    double times[RS_ALL_ACTIVITIES];
    double life;
    double cpu_time, ready_time; /* in calls as well */
    double seats;                /* in OpenMP's teams: 0 or 1, or a worker's share of the run */
    bool is_worker;
    bool polls_are_sampled;
};

/* Adds a struct rs_thread_times for each of the rank's threads, under its uint16_t number. */
void rs_split_threads(const struct rs_rank *rank, struct rs_index *threads);

/* The seconds that a thread's row has for an activity when the record ends, with the call in
 * flight. They may include some from before the run. */
double rs_row_time(const struct rs_rank *rank, const struct rs_thread_row *row,
                   enum rs_activity activity);

/* How many cores the threads need, and how the time of those cores was spent. A core is blocked
 * when no thread has anything else to do on it, so threads that only sleep count for nothing. */
unsigned rs_split_cores(const struct rs_rank *rank, const struct rs_thread_times *threads,
                        size_t count, double times[RS_ALL_ACTIVITIES]);

#endif
