/* Raises software-defined events by known amounts in nested regions. Rank r's amounts are r + 1
 * times those written here. "Late" is registered only after MPI_Init. */
#include <mpi.h>
#include <pthread.h>
#include <rankscope.h>
#include <sde_lib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long long cells, steps, late, factor;

static void *work_elsewhere(void *unused)
{
    rankscope_start("worker");
    cells += 5 * factor;
    rankscope_stop("worker");
    return unused;
}

/* MPI runs it inside MPI_Reduce_local. */
static void count_inside_mpi(void *in, void *out, int *length, MPI_Datatype *type)
{
    (void)in, (void)out, (void)length, (void)type;
    cells += 7 * factor;
}

static void call_mpi(void)
{
    MPI_Op operation;
    int in = 0, out = 0;
    MPI_Op_create(count_inside_mpi, 1, &operation);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, operation);
    MPI_Op_free(&operation);
}

static void recurse(int depth)
{
    rankscope_start("recursive");
    cells += factor;
    if (depth > 1)
        recurse(depth - 1);
    rankscope_stop("recursive");
}

int main(int argc, char **argv)
{
    const int mode = PAPI_SDE_RO | PAPI_SDE_DELTA;
    papi_handle_t library = papi_sde_init("Model");
    papi_sde_register_counter(library, "Cells", mode, PAPI_SDE_long_long, &cells);
    papi_sde_register_counter(library, "Steps", mode, PAPI_SDE_long_long, &steps);
    cells += 123456; /* before the run */
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    factor = rank + 1;
    papi_sde_register_counter(library, "Late", mode, PAPI_SDE_long_long, &late);

    cells += 10000 * factor;
    for (int step = 0; step < 3; step++) {
        rankscope_start("outer");
        cells += 100 * factor;
        steps++;
        rankscope_start("inner");
        cells += 10 * factor;
        late += 2 * factor;
        call_mpi();
        rankscope_stop("inner");
        rankscope_stop("outer");
    }
    recurse(4);
    pthread_t worker;
    pthread_create(&worker, NULL, work_elsewhere, NULL);
    pthread_join(worker, NULL);

    rankscope_start("left open");
    cells += 1000 * factor;
    if (argc > 1 && strcmp(argv[1], "die") == 0)
        _exit(0);
    MPI_Finalize();
    return 0;
}
