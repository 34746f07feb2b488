/* Programs with one planted fault each, or their healthy twins. Each rank prints how long it really
 * waited, from the times at which the ranks arrived. They must share a machine, and so a clock.
 * Work is sleep, so that more ranks than cores can keep time.
 *
 * Usage: planted NAME faulty|healthy STEPS */
#include <mpi.h>
#include <rankscope.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_STEPS = 2000, MOST_RANKS = 16, WORK_US = 4000, LARGE = 1 << 22 };

static int rank, ranks, step, steps;
static bool faulty;
static MPI_Comm half;
static MPI_File file;
static char outgoing[LARGE], incoming[LARGE];
static double arrivals[MOST_STEPS];
static unsigned needs[MOST_STEPS]; /* a bit for each rank without which this one cannot go on */

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void work(const char *region, bool late, int delay_us)
{
    if (region)
        rankscope_start(region);
    usleep(WORK_US + (faulty && late ? delay_us : 0));
    if (region)
        rankscope_stop(region);
}

static void arrive(unsigned needed)
{
    needs[step] = needed;
    arrivals[step] = now();
}

static void allreduce(MPI_Comm comm, unsigned members)
{
    arrive(members);
    MPI_Allreduce(outgoing, incoming, 1, MPI_INT, MPI_SUM, comm);
}

static void straggler(void)
{
    work("solve", rank == 1, WORK_US);
    allreduce(MPI_COMM_WORLD, ~0U);
}

static void no_regions(void)
{
    work(NULL, rank == 1, WORK_US);
    allreduce(MPI_COMM_WORLD, ~0U);
}

static void rotating(void)
{
    work("refine", rank == step % ranks, 2 * WORK_US);
    allreduce(MPI_COMM_WORLD, ~0U);
}

static void uneven(void)
{
    work("physics", rank >= ranks / 2, WORK_US);
    allreduce(MPI_COMM_WORLD, ~0U);
}

static void spike(void)
{
    work("solve", rank == 1 && step == steps / 2, steps * WORK_US);
    allreduce(MPI_COMM_WORLD, ~0U);
}

static void halves(void)
{
    work("solve", rank == 1, WORK_US);
    allreduce(half, rank % 2 ? 0xaaaaU : 0x5555U);
}

static void nonblocking(void)
{
    work("solve", rank == 1, WORK_US);
    MPI_Request request;
    arrive(~0U);
    MPI_Iallreduce(outgoing, incoming, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void serial(void)
{
    work("solve", false, 0);
    if (faulty && rank == 0)
        work("input", false, 0);
    arrive(1);
    MPI_Bcast(outgoing, 8, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void reduce(void)
{
    work("solve", rank == 1, WORK_US);
    arrive(rank == 0 ? ~0U : 0);
    MPI_Reduce(outgoing, incoming, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}

static void send_to_partner(int bytes, int late)
{
    work("produce", rank == late, 2 * WORK_US);
    arrive(rank % 2 || bytes > 8 ? 1U << (rank ^ 1) : 0); /* a small send needs no receiver */
    if (rank % 2)
        MPI_Recv(incoming, bytes, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(outgoing, bytes, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
}

static void small_late(void)
{
    send_to_partner(8, 0);
}

static void large_late(void)
{
    send_to_partner(LARGE / 2, 0);
}

static void late_receiver(void)
{
    send_to_partner(LARGE / 2, 1);
}

static void halo(void)
{
    work("solve", rank == 1, WORK_US);
    int neighbours[2] = {(rank + 1) % ranks, (rank + ranks - 1) % ranks};
    MPI_Request requests[4];
    MPI_Status statuses[4];
    arrive(1U << neighbours[0] | 1U << neighbours[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Irecv(incoming + 200 * i, 200, MPI_BYTE, neighbours[i], i, MPI_COMM_WORLD,
                  &requests[i]);
        MPI_Isend(outgoing, 200, MPI_BYTE, neighbours[1 - i], i, MPI_COMM_WORLD, &requests[2 + i]);
    }
    MPI_Waitall(4, requests, statuses);
}

/* The pairs take turns, where their twins work at the same time. */
static void pipeline(void)
{
    bool sends = rank % 2 == step % 2;
    if (sends || !faulty)
        work("stage", false, 0);
    arrive(sends ? 0 : 1U << (rank ^ 1));
    if (sends)
        MPI_Send(outgoing, 8, MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(incoming, 8, MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void flood(void)
{
    work("solve", false, 0);
    int values = 8000, each = faulty ? 1 : values;
    for (int i = 0; i < values; i += each)
        MPI_Sendrecv(outgoing, each, MPI_INT, rank ^ 1, 0, incoming, each, MPI_INT, rank ^ 1, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void polling(void)
{
    work("solve", false, 0);
    int found;
    for (int i = 0; i < (faulty ? 40000 : 1); i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void files(void)
{
    work("solve", false, 0);
    int values = 2000, each = faulty ? 1 : values;
    for (int i = 0; i < values; i += each)
        MPI_File_write_at(file, (MPI_Offset)(rank * values + i) * 4, outgoing, each, MPI_INT,
                          MPI_STATUS_IGNORE);
}

#define PROGRAM(name) \
    { \
#name, name \
    }
static const struct program {
    const char *name;
    void (*step)(void);
} programs[] = {
    PROGRAM(straggler), PROGRAM(no_regions), PROGRAM(rotating),    PROGRAM(uneven),
    PROGRAM(spike),     PROGRAM(halves),     PROGRAM(nonblocking), PROGRAM(serial),
    PROGRAM(reduce),    PROGRAM(small_late), PROGRAM(large_late),  PROGRAM(late_receiver),
    PROGRAM(halo),      PROGRAM(pipeline),   PROGRAM(flood),       PROGRAM(polling),
    PROGRAM(files),     {NULL, NULL},
};

static double true_waiting(void)
{
    static double everyone[MOST_RANKS][MOST_STEPS];
    MPI_Allgather(arrivals, MOST_STEPS, MPI_DOUBLE, everyone, MOST_STEPS, MPI_DOUBLE,
                  MPI_COMM_WORLD);
    double waited = 0;
    for (int i = 0; i < steps; i++) {
        double last = arrivals[i];
        for (int other = 0; other < ranks; other++) {
            if (needs[i] >> other & 1 && everyone[other][i] > last)
                last = everyone[other][i];
        }
        waited += last - arrivals[i];
    }
    return waited;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const struct program *program = programs;
    while (argc == 4 && program->name && strcmp(program->name, argv[1]) != 0)
        program++;
    steps = argc == 4 ? (int)strtol(argv[3], NULL, 10) : 0;
    if (!program->name || steps < 1 || steps > MOST_STEPS || ranks % 2 || ranks > MOST_RANKS) {
        fputs("usage: mpiexec -n EVEN planted NAME faulty|healthy STEPS\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    faulty = strcmp(argv[2], "faulty") == 0;

    /* The profiler is paused outside the steps, so it sees only what the truth covers. */
    MPI_Pcontrol(0);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    if (program->step == files)
        MPI_File_open(MPI_COMM_WORLD, "planted.dat",
                      MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                      &file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    for (step = 0; step < steps; step++)
        program->step();
    MPI_Pcontrol(0);
    if (program->step == files)
        MPI_File_close(&file);
    printf("%d %.6f\n", rank, true_waiting());
    MPI_Finalize();
    return 0;
}
