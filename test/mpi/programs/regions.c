/* Regions as programs use and misuse them. Without an argument, MPI is never started. */
#include "test/check.h"

#include <mpi.h>
#include <rankscope.h>

static void descend(int depth)
{
    rankscope_start("recursive");
    if (depth > 1)
        descend(depth - 1);
    rankscope_stop("recursive");
}

static void return_without_stopping(void)
{
    rankscope_start("forgotten");
}

static void use_mpi(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        rankscope_start("only on 1");
        rankscope_stop("only on 1");
    }
    for (int i = 0; i < 50; i++) {
        rankscope_start("step");
        return_without_stopping();
        rankscope_stop("step");
    }
    rankscope_start("left open");
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    (void)argv;
    CHECK_EQUAL(rankscope_start("setup"), 0);
    CHECK_EQUAL(rankscope_start("read a/b 100%"), 0);
    CHECK_EQUAL(rankscope_stop("read a/b 100%"), 0);
    descend(4);
    CHECK_EQUAL(rankscope_stop("setup"), 0);
    if (argc > 1)
        use_mpi();
    return 3 * (argc == 1);
}
