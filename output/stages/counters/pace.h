/* How fast a rank's leading thread got through its instructions outside MPI. */
#ifndef RS_OUTPUT_STAGES_COUNTERS_PACE_H
#define RS_OUTPUT_STAGES_COUNTERS_PACE_H

#include "output/stages/stage.h"

/* Spinning in MPI counts instructions too. So this covers all work if the counters were read around
 * MPI's calls, and otherwise the regions with next to no MPI. Zeroes if there were no such counts.
 */
struct rs_pace {
    double seconds, instructions, cycles;
};

/* In `rank`, after the counters' stage. */
struct rs_pace rs_pace_of_rank(const struct rs_job *job);

#endif
