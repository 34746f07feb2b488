/* For some seconds: 50% in half, 30% in third beneath middle, and 20% in fifth. With a period in
 * milliseconds, the clock paces each round. */
#include "test/stacks/work.h"

#include <mpi.h>
#include <stdlib.h>

static double period, round_start;

static inline __attribute__((always_inline)) void work_until(long steps, double phase)
{
    if (!period)
        work(steps);
    while (period && seconds_of(CLOCK_MONOTONIC) < round_start + phase * period)
        work(2000);
}

static PLANTED void half(void)
{
    work_until(500000, 0.5);
}

static PLANTED void third(void)
{
    work_until(300000, 0.8);
}

static PLANTED void middle(void)
{
    third();
    STAY();
}

static PLANTED void fifth(void)
{
    work_until(200000, 1);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    period = argc > 2 ? strtod(argv[2], NULL) / 1000 : 0;
    round_start = seconds_of(CLOCK_MONOTONIC);
    FOR_SECONDS(strtod(argv[1], NULL))
    {
        half();
        middle();
        fifth();
        round_start += period;
    }
    MPI_Finalize();
}
