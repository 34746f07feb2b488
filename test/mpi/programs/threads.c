/* MPI_THREAD_MULTIPLE on 2 ranks, with a region for each way of using threads. */
#include "test/check.h"

#include <mpi.h>
#include <pthread.h>
#include <rankscope.h>
#include <sched.h>

enum { THREADS = 4, ROUNDS = 100, BATCH = 4, SHORT_LIVES = 2000 };

static int other;
static char out[1000];

static void in_threads(int count, void *(*work)(void *))
{
    static int numbers[THREADS] = {0, 1, 2, 3};
    pthread_t threads[THREADS];
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, work, &numbers[i]) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Thread t's messages have 10 (t + 1) bytes. A handle that one thread frees is at once another's.
 */
static void *poll_for_messages(void *number)
{
    int tag = *(int *)number, indices[2 * BATCH], done;
    char in[BATCH][100];
    MPI_Request requests[2 * BATCH];
    rankscope_start("testsome");
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < BATCH; i++) {
            MPI_Irecv(in[i], 100, MPI_BYTE, other, tag, MPI_COMM_WORLD, &requests[i]);
            MPI_Isend(out, 10 * (tag + 1), MPI_BYTE, other, tag, MPI_COMM_WORLD,
                      &requests[BATCH + i]);
        }
        do {
            MPI_Testsome(2 * BATCH, requests, &done, indices, MPI_STATUSES_IGNORE);
            if (!done)
                sched_yield();
        } while (done != MPI_UNDEFINED);
    }
    rankscope_stop("testsome");
    return NULL;
}

static MPI_Request handed_over[THREADS][ROUNDS];

static void *post_receives(void *number)
{
    static char in[THREADS][ROUNDS][100];
    int tag = *(int *)number;
    rankscope_start("posted");
    for (int i = 0; i < ROUNDS; i++)
        MPI_Irecv(in[tag][i], 100, MPI_BYTE, other, tag, MPI_COMM_WORLD, &handed_over[tag][i]);
    rankscope_stop("posted");
    return NULL;
}

static void *complete_receives(void *number)
{
    int tag = *(int *)number;
    rankscope_start("completed");
    for (int i = 0; i < ROUNDS; i++)
        MPI_Send(out, 7, MPI_BYTE, other, tag, MPI_COMM_WORLD);
    MPI_Waitall(ROUNDS, handed_over[(tag + 1) % THREADS], MPI_STATUSES_IGNORE);
    rankscope_stop("completed");
    return NULL;
}

/* Handles of types and communicators also pass from thread to thread. */
static void with_openmp(void)
{
    MPI_Comm comms[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
#pragma omp parallel for num_threads(THREADS)
    for (int t = 0; t < THREADS; t++) {
        rankscope_start("openmp");
        for (int size = 1; size <= ROUNDS; size++) {
            MPI_Datatype type;
            MPI_Type_contiguous(size, MPI_BYTE, &type);
            MPI_Type_commit(&type);
            MPI_Bcast(out, t + 1, type, 0, comms[t]);
            MPI_Type_free(&type);
        }
        MPI_Comm_free(&comms[t]);
        rankscope_stop("openmp");
    }
}

static void *live_briefly(void *unused)
{
    rankscope_start("brief");
    MPI_Bcast(out, 3, MPI_BYTE, 0, MPI_COMM_SELF);
    rankscope_stop("brief");
    return unused;
}

static long resident_pages(void)
{
    long pages;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(fscanf(file, "%*d %ld", &pages) == 1);
    fclose(file);
    return pages;
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;

    in_threads(THREADS, poll_for_messages);
    in_threads(THREADS, post_receives);
    in_threads(THREADS, complete_receives);
    long before = 0;
    for (int i = 0; i < SHORT_LIVES; i++) {
        in_threads(1, live_briefly);
        if (i == SHORT_LIVES / 10)
            before = resident_pages();
    }
    printf("%ld\n", resident_pages() - before);
    with_openmp();
    return MPI_Finalize();
}
