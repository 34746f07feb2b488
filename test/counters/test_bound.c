/* A reading is given only where the counts support it. */
#include "output/stages/counters/bound.h"
#include "test/check.h"

#include <math.h>

/* A second at 3 GHz, with misses of the last level. */
static struct rs_processor_use second_of(double ipc, double misses_per_1000)
{
    return (struct rs_processor_use){
        .counts = {3e9 * ipc, 3e9, 3e6 * ipc * misses_per_1000, NAN, 1e9},
        .miss_cycles = 400,
        .clock_rate = 3};
}

#define READS(use, reading) CHECK(strcmp(rs_bound_by(&(use)), reading) == 0)

static void check_doubts(struct rs_processor_use clear, const char *reading)
{
    READS(clear, reading);
    struct rs_processor_use other = clear;
    other.counts[RS_ROLE_MISSES] = NAN;
    READS(other, "");
    other = clear;
    other.waiting = 0.2;
    READS(other, "");
    other = clear;
    other.counts[RS_ROLE_TIME] *= 2; /* asleep, or in the kernel */
    READS(other, "");
    other = clear;
    other.is_sampled = true;
    READS(other, reading);
    for (int role = 0; role < RS_ROLES; role++)
        other.counts[role] /= 50;
    READS(other, "");
    other.is_sampled = false;
    READS(other, reading);
}

int main(void)
{
    struct rs_processor_use stream = second_of(0.5, 40), dense = second_of(3, 0.1);
    check_doubts(stream, "memory");
    check_doubts(dense, "computing");

    struct rs_processor_use divisions = second_of(0.3, 0), denormals = second_of(0.05, 10);
    struct rs_processor_use between = second_of(1.2, 3), prefetched = second_of(2, 10);
    READS(divisions, "");
    READS(denormals, "");
    READS(between, "");
    READS(prefetched, "");

    struct rs_processor_use chase = second_of(0.02, 200);
    READS(chase, "memory");
    chase.miss_cycles = 80; /* those misses may all hit in the next level */
    READS(chase, "");
    return 0;
}
