/* Polling loops that measure their own time, to hold the sampled estimate against. Rank 0 prints
 * "region seconds" for each. */
#include "rankscope.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLLS = 4000000, LARGE = 32 << 20, MESSAGES = 20, PAUSE_US = 5000 };
enum { WORK_STEPS = 100, BLOCK = 20000 };

static void poll_in_vain(const char *region)
{
    rankscope_start(region);
    double start = MPI_Wtime();
    for (int turn = 0; turn < POLLS; turn++) {
        int flag;
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    }
    printf("%s %f\n", region, MPI_Wtime() - start);
    rankscope_stop(region);
}

static void work(void)
{
    static volatile unsigned sum;
    for (unsigned step = 0; step < WORK_STEPS; step++)
        sum += step;
}

/* Only the polls' share of the loop is MPI's: what they add to the same work without them. */
static void poll_between_work(const char *region)
{
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 3, MPI_COMM_SELF, &request);
    double added = 0;
    rankscope_start(region);
    for (int block = 0; block < POLLS / BLOCK; block++) {
        double start = MPI_Wtime();
        for (int turn = 0; turn < BLOCK; turn++)
            work();
        double middle = MPI_Wtime();
        for (int turn = 0, done; turn < BLOCK; turn++) {
            work();
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        }
        added += (MPI_Wtime() - middle) - (middle - start);
    }
    rankscope_stop(region);
    printf("%s %f\n", region, added);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 3, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void wait_by_polling(const char *region, int rank, int bytes)
{
    char *buffer = calloc(1, (size_t)bytes);
    double total = 0;
    rankscope_start(region);
    for (int message = 0; message < MESSAGES; message++) {
        if (rank == 1) {
            usleep(PAUSE_US);
            MPI_Ssend(buffer, bytes, MPI_BYTE, 0, 2, MPI_COMM_WORLD);
            continue;
        }
        MPI_Request request;
        MPI_Irecv(buffer, bytes, MPI_BYTE, 1, 2, MPI_COMM_WORLD, &request);
        double start = MPI_Wtime();
        for (int done = 0; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        total += MPI_Wtime() - start;
    }
    rankscope_stop(region);
    if (rank == 0)
        printf("%s %f\n", region, total);
    free(buffer);
}

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    wait_by_polling("small_messages", rank, 8);
    wait_by_polling("large_messages", rank, LARGE);
    if (rank == 0) {
        poll_in_vain("nothing_arrives");
        poll_between_work("between_work");
    }
    MPI_Finalize();
    return 0;
}
