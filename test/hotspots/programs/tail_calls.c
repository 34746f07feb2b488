/* Is only read, never run, so it needs no MPI. `marker` follows each call that is looked up. */
int MPI_Barrier(int), MPI_Send(int), mpi_barrier_(int), elsewhere(int), marker(void);

#define KEPT __attribute__((noinline))

KEPT int exported(int comm)
{
    return MPI_Barrier(comm + 1); /* exported */
}

KEPT static int hidden(int comm)
{
    if (comm > 5)
        return MPI_Send(comm);     /* hidden send */
    return mpi_barrier_(comm + 2); /* hidden barrier */
}

KEPT static int chained(int comm)
{
    return hidden(comm * 3);
}

int calls_exported(int comm)
{
    return exported(comm) + marker();
}

int calls_chained(int comm)
{
    return chained(comm) + marker();
}

int calls_elsewhere(int comm)
{
    return elsewhere(comm) + marker();
}

int calls_directly(int comm)
{
    return MPI_Barrier(comm) + marker(); /* directly */
}
