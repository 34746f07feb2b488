/* GPTL timers, Coz points, compiler hooks and MPI in one program. */
#include <coz.h>
#include <gptl.h>
#include <mpi.h>

static double field[8];

/* As in a model's timing module, a timer may outlive the function that starts it. */
__attribute__((noinline)) void wrapper(int (*call)(const char *), const char *name)
{
    call(name);
}

static __attribute__((noinline)) void reduce(void)
{
    GPTLstart("global sum");
    MPI_Allreduce(MPI_IN_PLACE, field, 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    GPTLstop("global sum");
}

__attribute__((noinline)) void step(void)
{
    COZ_BEGIN("request");
    wrapper(GPTLstart, "dynamics");
    reduce();
    wrapper(GPTLstop, "dynamics");
    COZ_END("request");
    COZ_PROGRESS_NAMED("steps");
}

int main(int argc, char **argv)
{
    int rank;
    GPTLinitialize();
    MPI_Init(&argc, &argv);
    GPTLstart("total");
    for (int i = 0; i < 5; i++)
        step();
    GPTLstop("total");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    GPTLpr(rank);
    return MPI_Finalize();
}
