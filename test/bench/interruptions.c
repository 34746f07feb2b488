/* Prints the percentage of a few CPU seconds that brief interruptions took from a spinning thread.
 */
#include "test/stacks/work.h"

#include <mpi.h>
#include <stdio.h>

static PLANTED double spin(void)
{
    volatile char stack[20000] = {0}; /* so that a sample has a full copy to make */
    double lost = stack[0], before = seconds_of(CLOCK_MONOTONIC);
    for (int step = 0; step < 1000000; step++) {
        double now = seconds_of(CLOCK_MONOTONIC);
        lost += now - before > 1e-6 && now - before < 200e-6 ? now - before : 0;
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
