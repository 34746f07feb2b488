/* Every kind of transfer that a trace must match, step after step, around a ring.
 *
 *     traffic STEPS [pcontrol | skip_setup | kill | threads | one_sided]
 *
 * A message's size tells its step, so a wrong match shows as two sizes. */
#include <mpi.h>
#include <pthread.h>
#include <rankscope.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROOM = 4096, LAG = 3 };
enum { TAG_LAGGING, TAG_TWINS, TAG_PROBED, TAG_MATCHED, TAG_PERSISTENT, TAG_POLLED, TAG_THREAD };

static int rank, left, right;
static char out[ROOM], in[2][ROOM];

/* Two wildcard receives that complete in the opposite order to their posting. */
static void twins(int size, MPI_Comm comm)
{
    MPI_Request receives[2], sends[2];
    for (int i = 0; i < 2; i++)
        MPI_Irecv(in[i], ROOM, MPI_BYTE, MPI_ANY_SOURCE, TAG_TWINS, comm, &receives[i]);
    for (int i = 0; i < 2; i++)
        MPI_Issend(out, size + 1000 * i, MPI_BYTE, right, TAG_TWINS, comm, &sends[i]);
    MPI_Request reversed[2] = {receives[1], receives[0]};
    MPI_Waitall(2, reversed, MPI_STATUSES_IGNORE);
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
}

static void probes(int size)
{
    MPI_Request sends[2];
    MPI_Message message;
    MPI_Isend(out, size, MPI_BYTE, right, TAG_PROBED, MPI_COMM_WORLD, &sends[0]);
    MPI_Isend(out, size, MPI_BYTE, right, TAG_MATCHED, MPI_COMM_WORLD, &sends[1]);
    MPI_Probe(left, TAG_PROBED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, ROOM, MPI_BYTE, left, TAG_PROBED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(left, TAG_MATCHED, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, ROOM, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
}

/* Rank 1 polls for a sleeping rank 0. Then all poll with a region around each poll. */
static void busy_wait(void)
{
    if (rank == 0) {
        rankscope_start("nap");
        usleep(50000);
        rankscope_stop("nap");
        MPI_Send(out, 1, MPI_BYTE, 1, TAG_POLLED, MPI_COMM_WORLD);
    } else if (rank == 1) {
        for (int found = 0; !found;)
            MPI_Iprobe(0, TAG_POLLED, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1, MPI_BYTE, 0, TAG_POLLED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (int i = 0, found; i < 1000; i++) {
        rankscope_start("poll");
        MPI_Iprobe(rank, TAG_POLLED, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        rankscope_stop("poll");
    }
}

static void *exchange_on_thread(void *unused)
{
    char byte = 0;
    rankscope_start("worker");
    MPI_Sendrecv_replace(&byte, 1, MPI_BYTE, right, TAG_THREAD, left, TAG_THREAD, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    rankscope_stop("worker");
    return unused;
}

static void put(void)
{
    MPI_Win window;
    char *memory;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 8, MPI_BYTE, right, 0, 8, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void step(int number, MPI_Comm twin, MPI_Comm half, MPI_Request persistent[2])
{
    int size = 1 + number % 200;
    MPI_Request request;
    MPI_Send(out, size, MPI_BYTE, right, TAG_LAGGING, MPI_COMM_WORLD);
    if (number >= LAG)
        MPI_Recv(in, ROOM, MPI_BYTE, left, TAG_LAGGING, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    twins(size, twin);
    probes(size);
    MPI_Startall(2, persistent);
    MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
    MPI_Send(out, size, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Bcast(in, 8, MPI_BYTE, 0, half);
    MPI_Iallreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    rankscope_start("overlap");
    usleep(100);
    rankscope_stop("overlap");
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int steps = atoi(argv[1]), ranks, provided;
    const char *mode = argc > 2 ? argv[2] : "";
    int threads = strcmp(mode, "threads") == 0, skips_setup = strcmp(mode, "skip_setup") == 0;
    MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;
    if (skips_setup)
        MPI_Pcontrol(0);

    MPI_Comm twin, half;
    MPI_Request persistent[2];
    MPI_Comm_dup(MPI_COMM_WORLD, &twin);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, -rank, &half);
    MPI_Recv_init(in, ROOM, MPI_BYTE, left, TAG_PERSISTENT, MPI_COMM_WORLD, &persistent[0]);
    MPI_Send_init(out, 300, MPI_BYTE, right, TAG_PERSISTENT, MPI_COMM_WORLD, &persistent[1]);
    busy_wait();

    rankscope_start("main");
    for (int number = 0; number < steps; number++) {
        if (number == steps / 2 && strcmp(mode, "kill") == 0 && rank == 0)
            raise(SIGKILL);
        if (number == steps / 4 && (skips_setup || strcmp(mode, "pcontrol") == 0))
            MPI_Pcontrol(1);
        if (number == steps / 2 && strcmp(mode, "pcontrol") == 0)
            MPI_Pcontrol(0);
        const char *region = number < steps / 2 ? "early" : "late";
        rankscope_start(region);
        step(number, twin, half, persistent);
        rankscope_stop(region);
    }
    rankscope_stop("main");
    for (int i = 0; i < LAG; i++)
        MPI_Recv(in, ROOM, MPI_BYTE, left, TAG_LAGGING, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    pthread_t thread;
    if (threads && pthread_create(&thread, NULL, exchange_on_thread, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(mode, "one_sided") == 0)
        put();
    MPI_Finalize();
    return 0;
}
