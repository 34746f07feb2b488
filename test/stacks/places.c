/* Spends time in regions, calls, threads and the kernel. Each part has a region of its name. With
 * an argument it then hangs, one thread asleep and one running, and says so. */
#include "rankscope.h"
#include "test/check.h"
#include "test/stacks/work.h"

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static const double SECONDS = 0.3;

#define DEFINE_WORK(name, steps) \
    static PLANTED void name(void) \
    { \
        work(steps); \
    }
DEFINE_WORK(in_first, 20000)
DEFINE_WORK(in_second, 20000)
DEFINE_WORK(between_calls, 20000)
DEFINE_WORK(while_paused, 200000)
DEFINE_WORK(while_resumed, 200000)
DEFINE_WORK(on_worker, 20000)
DEFINE_WORK(on_elder, 20000)
DEFINE_WORK(for_ever, 20000)

/* Each lasts for far less than a batch of samples takes to be read. */
static void regions(void)
{
    for (int round = 0; round < 10; round++) {
        rankscope_start("first");
        in_first();
        rankscope_stop("first");
        rankscope_start("second");
        in_second();
        rankscope_stop("second");
    }
}

static PLANTED void slow_sum(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    work(20000);
}

static PLANTED void layer(MPI_Op sum)
{
    int in = 0, out = 0;
    MPI_Reduce_local(&in, &out, 1, MPI_INT, sum);
    STAY();
}

static PLANTED void solver(MPI_Op sum)
{
    for (int round = 0; round < 10; round++) {
        layer(sum);
        between_calls();
    }
}

static void pauses(void)
{
    MPI_Pcontrol(0);
    while_paused();
    MPI_Pcontrol(1);
    while_resumed();
}

static void *worker(void *unused)
{
    FOR_SECONDS(SECONDS)
    on_worker();
    return unused;
}

static pthread_barrier_t initialized;

static void *elder(void *unused)
{
    pthread_barrier_wait(&initialized);
    rankscope_start("elder");
    FOR_SECONDS(SECONDS)
    on_elder();
    rankscope_stop("elder");
    return unused;
}

static void *reader(void *unused)
{
    static char buffer[4 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    FOR_SECONDS(SECONDS)
    CHECK(read(zeros, buffer, sizeof buffer) > 0);
    close(zeros);
    return unused;
}

static PLANTED void nap(void)
{
    pause();
    STAY();
}

static void *sleeper(void *unused)
{
    nap();
    STAY();
    return unused;
}

#define PART(name, statement) \
    do { \
        rankscope_start(name); \
        FOR_SECONDS(SECONDS) \
        (statement); \
        rankscope_stop(name); \
    } while (0)

int main(int argc, char **argv)
{
    pthread_t threads[3];
    pthread_barrier_init(&initialized, NULL, 2);
    pthread_create(&threads[0], NULL, elder, NULL);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    if (argc > 1) {
        pthread_create(&threads[1], NULL, sleeper, NULL);
        printf("%d\n", (int)getpid());
        fflush(stdout);
        for (;;)
            for_ever();
    }
    MPI_Op sum;
    MPI_Op_create(slow_sum, 1, &sum);
    PART("regions", regions());
    PART("calls", solver(sum));
    PART("pauses", pauses());
    pthread_barrier_wait(&initialized);
    pthread_create(&threads[1], NULL, worker, NULL);
    pthread_create(&threads[2], NULL, reader, NULL);
    for (int index = 0; index < 3; index++)
        pthread_join(threads[index], NULL);
    MPI_Finalize();
}
