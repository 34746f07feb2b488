/* Who took a rank's CPU. A launcher wakes to forward each piece that a rank prints, and on a full
 * node it takes a rank's core to do so. That is the job's own doing, and no shortage. */
#ifndef RS_OUTPUT_FINDINGS_CPU_WAITS_H
#define RS_OUTPUT_FINDINGS_CPU_WAITS_H

#include "output/stages/stage.h"

/* Seconds, of the thread that waited longest. */
struct rs_cpu_wait {
    double forwarding, other;
};

/* For `judge`. */
struct rs_cpu_wait rs_cpu_wait_of(const struct rs_job *job, size_t position);

#endif
