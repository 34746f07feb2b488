/* Prints the percentage of a few CPU seconds that interrupts and signals took from a spinning
 * thread. Time for other threads is left out. */
#include "test/stacks/work.h"

#include <mpi.h>
#include <stdio.h>
#include <sys/resource.h>

static int was_switched_out(void)
{
    static long before;
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    long switches = usage.ru_nivcsw - before;
    before = usage.ru_nivcsw;
    return switches != 0;
}

static PLANTED double spin(void)
{
    volatile char stack[20000] = {0}; /* so that a sample has a full copy to make */
    double lost = stack[0], before = seconds_of(CLOCK_MONOTONIC);
    for (int step = 0; step < 1000000; step++) {
        double now = seconds_of(CLOCK_MONOTONIC);
        if (now - before > 1e-6) {
            lost += was_switched_out() || now - before > 200e-6 ? 0 : now - before;
            now = seconds_of(CLOCK_MONOTONIC);
        }
        before = now;
    }
    return lost;
}

int main(int argc, char **argv)
{
    const double seconds = 2;
    double lost = 0;
    MPI_Init(&argc, &argv);
    FOR_SECONDS(seconds)
    lost += spin();
    printf("%f\n", lost / seconds * 100);
    MPI_Finalize();
}
