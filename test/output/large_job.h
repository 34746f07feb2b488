/* The records of a made-up stencil job, of any number of ranks. Times are random, so they compress
 * no better than real ones, and one rank is slow, so that there is something to find. */
#ifndef RS_TEST_OUTPUT_LARGE_JOB_H
#define RS_TEST_OUTPUT_LARGE_JOB_H

#include "base/formats/record.h"

enum {
    JOB_CALL_ROWS = 100,
    JOB_REGIONS = 30,
    JOB_NEIGHBOURS = 26,
    JOB_TIMELINE_BINS = 96,
    JOB_RANKS_PER_HOST = 128,
};

/* How many distinct stacks a rank has, of twice as many in the job. Set it before the first record.
 */
extern int large_job_stacks;

/* Valid until the next call. */
const struct rs_record_header *large_job_record(int rank, int world_size);

#endif
