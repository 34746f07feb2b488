/* Sends to a neighbour on a Cartesian communicator, and counts what the profiler asks of MPI
 * meanwhile. Built with -DSPY, this file is the library that counts, to be preloaded after it. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef SPY
long lookups;

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

int PMPI_Group_translate_ranks(MPI_Group from, int count, const int *ranks, MPI_Group to,
                               int *found)
{
    lookups += count;
    return REAL(PMPI_Group_translate_ranks)(from, count, ranks, to, found);
}

int PMPI_Comm_group(MPI_Comm comm, MPI_Group *group)
{
    lookups++;
    return REAL(PMPI_Comm_group)(comm, group);
}
#else
int main(int argc, char **argv)
{
    const long *lookups = dlsym(RTLD_DEFAULT, "lookups");
    int size, down, up, number = 0;
    MPI_Comm line;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &line);
    MPI_Cart_shift(line, 0, 1, &down, &up);
    long after_first = 0;
    for (int i = 0; i < 200; i++) {
        MPI_Sendrecv_replace(&number, 1, MPI_INT, up, 0, down, 0, line, MPI_STATUS_IGNORE);
        if (i == 0)
            after_first = *lookups;
    }
    printf("%ld %ld\n", after_first, *lookups);
    return MPI_Finalize();
}
#endif
