/* Programs of different shapes, in which one region can really be made faster. For four ranks.
 *
 *     shapes SHAPE STEPS REGION REDUCTION
 *
 * Prints the seconds that it took. Work is sleep, so that the ranks need no core each. */
#include <mpi.h>
#include <rankscope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { RANKS = 4, LARGE = 128 << 10 };

static int rank;
static const char *faster;
static double reduction;
static char out[2][LARGE], in[2][LARGE];

static void work(const char *region, double milliseconds)
{
    if (strcmp(region, faster) == 0)
        milliseconds *= 1 - reduction;
    rankscope_start(region);
    nanosleep(&(struct timespec){.tv_nsec = (long)(milliseconds * 1e6)}, NULL);
    rankscope_stop(region);
}

static void sum(void)
{
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void imbalance(void)
{
    work("assemble", 8);
    work("solve", 6 * (rank + 1));
    sum();
}

static void pipeline(void)
{
    static const char *const stages[RANKS] = {"read", "filter", "transform", "write"};
    static const double times[RANKS] = {10, 16, 24, 12};
    if (rank > 0)
        MPI_Recv(in, 8, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    work(stages[rank], times[rank]);
    if (rank < RANKS - 1)
        MPI_Send(out, 8, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
}

static void halo(void)
{
    MPI_Request requests[4];
    work("pack", rank == 1 ? 12 : 2);
    for (int side = 0; side < 2; side++) {
        int neighbour = (rank + (side ? 1 : RANKS - 1)) % RANKS;
        MPI_Irecv(in[side], LARGE, MPI_BYTE, neighbour, !side, MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(out[side], LARGE, MPI_BYTE, neighbour, side, MPI_COMM_WORLD, &requests[2 + side]);
    }
    work("interior", 12);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    work("border", rank == 1 ? 2 : 8);
    sum();
}

static void off_path(void)
{
    if (rank == 0)
        work("mesh", 24);
    else
        work("physics", 20);
    sum();
}

static void moving_path(void)
{
    if (rank == 0)
        work("ocean", 28);
    else
        work("land", rank == 2 ? 18 : 6);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void polling(void)
{
    if (rank == 0) {
        work("produce", 16);
        MPI_Send(out, 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Request request;
        MPI_Irecv(in, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
        work("prepare", 6);
        for (int done = 0; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        work("consume", 8);
    }
    sum();
}

static void large_sends(void)
{
    if (rank % 2 == 0) {
        work("render", 6);
        MPI_Send(out, LARGE, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
        work("advance", 10);
    } else {
        work("compress", 16);
        MPI_Recv(in, LARGE, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    sum();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*step)(void);
    } shapes[] = {{"imbalance", imbalance},    {"pipeline", pipeline},       {"halo", halo},
                  {"off_path", off_path},      {"moving_path", moving_path}, {"polling", polling},
                  {"large_sends", large_sends}};
    MPI_Init(&argc, &argv);
    double start = MPI_Wtime();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    faster = argv[3];
    reduction = atof(argv[4]);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (int step = 0; strcmp(shapes[i].name, argv[1]) == 0 && step < atoi(argv[2]); step++)
            shapes[i].step();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.6f\n", MPI_Wtime() - start);
    MPI_Finalize();
    return 0;
}
