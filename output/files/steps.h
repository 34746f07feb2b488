/* A batch job's notes on its runs, from which the verdict at its end is made. They are kept in the
 * file that RS_STEPS_VARIABLE names, which is set only where somebody will take it away again. */
#ifndef RS_OUTPUT_FILES_STEPS_H
#define RS_OUTPUT_FILES_STEPS_H

#include <stddef.h>
#include <stdint.h>

enum { RS_STEP_CAUSES = 24 };

/* The two causes of lost cores that are no kind of finding. */
#define RS_UNUSED_CORES "unused_cores"
#define RS_NO_FINDING "no_finding"

/* Texts end in a zero. Cores and bytes are as in the tables allocation and losses. */
struct rs_step_note {
    uint64_t size;  /* of this struct, as a check */
    uint64_t nodes; /* a checksum of the allocation's node list */
    double start, wall_time;
    double cores, used_cores, memory, used_memory;
    char run[64], step[16], command[104], finding[32];
    struct rs_step_loss {
        char cause[32]; /* empty after the last */
        double cores;
    } losses[RS_STEP_CAUSES];
};

/* Does nothing unless that job keeps notes, or if they cannot be written. */
void rs_steps_add(const char *job, const struct rs_step_note *note);

/* Removes the job's notes and returns them, to be freed. Of a run that was merged again, only the
 * last is kept. */
struct rs_step_note *rs_steps_take(const char *job, size_t *count);

#endif
