/* Runs known numbers of AArch64 instructions. The first argument is the mode. */
#define _GNU_SOURCE
#include "test/check.h"

#include <mpi.h>
#include <omp.h>
#include <rankscope.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static const long MILLION = 1000000;
static int rank;

/* A round is 100 instructions, most of which cost the emulator nothing. */
#define RUN(instructions) \
    do { \
        long rounds = (instructions) / 100; \
        __asm__ volatile("1: .rept 98; nop; .endr; subs %0, %0, #1; b.ne 1b" \
                         : "+r"(rounds) \
                         : \
                         : "cc"); \
    } while (0)

static void run_in(const char *region, long instructions)
{
    rankscope_start(region);
    RUN(instructions);
    rankscope_stop(region);
}

static void within_mpi(void *in, void *out, int *length, MPI_Datatype *type)
{
    (void)in, (void)out, (void)length, (void)type;
    RUN(70 * MILLION);
}

static void nested(void)
{
#pragma omp parallel
    {
        long share = 1 + 2 * rank + omp_get_thread_num();
        for (int entry = 0; entry < 10; entry++) {
            rankscope_start("outer");
            RUN(3 * MILLION * share);
            run_in("inner", MILLION * share);
            rankscope_stop("outer");
        }
    }
    int in = 0, out = 0;
    MPI_Op operation;
    MPI_Op_create(within_mpi, 1, &operation);
    rankscope_start("mixed");
    RUN(30 * MILLION);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, operation);
    rankscope_stop("mixed");
}

__attribute__((noipa)) static void major(void)
{
    RUN(30000);
}

__attribute__((noipa)) static void minor(void)
{
    RUN(10000);
}

/* Each thread runs 4,000 million, in functions that are far shorter than a sample's period. */
static void steady(void)
{
#pragma omp parallel
    {
        rankscope_start("steady");
        for (int i = 0; i < 100000; i++) {
            major();
            minor();
        }
        rankscope_stop("steady");
    }
}

static void idle(void)
{
    rankscope_start("sleepy");
    RUN(100 * MILLION);
    CHECK(nanosleep(&(struct timespec){.tv_nsec = 300 * MILLION}, NULL) == 0);
    rankscope_stop("sleepy");
}

/* What a child inherits, and the memory that is locked. */
static void show_traces(void)
{
    // NOLINTNEXTLINE(cert-env33-c)
    CHECK(system("ls -l /proc/self/fd; grep -e VmPin -e VmLck /proc/$PPID/status") == 0);
}

static void die(void)
{
    run_in("closed", 50 * MILLION);
    rankscope_start("open");
    RUN(2000 * MILLION);
    raise(SIGKILL);
}

static void stay_busy(double seconds)
{
    rankscope_start("busy");
    for (struct timespec now = {0}; (double)now.tv_sec + (double)now.tv_nsec * 1e-9 < seconds;
         clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now))
        RUN(MILLION);
    rankscope_stop("busy");
}

static void spread(bool wanders)
{
#pragma omp parallel
    {
        struct timespec now;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        double start = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
        cpu_set_t allowed, one;
        sched_getaffinity(0, sizeof allowed, &allowed);
        for (int half = 1; half <= 2; half++) {
            CPU_ZERO(&one);
            CPU_SET(half == 1 ? 0 : 3, &one);
            if (wanders) { /* as the kernel might */
                sched_setaffinity(0, sizeof one, &one);
                sched_setaffinity(0, sizeof allowed, &allowed);
            }
            stay_busy(start + 0.35 * half);
        }
        printf("%d %d %d\n", rank, omp_get_thread_num(), sched_getcpu());
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (char **mode = argv + 1; *mode; mode++) {
        if (strcmp(*mode, "nested") == 0)
            nested();
        else if (strcmp(*mode, "steady") == 0)
            steady();
        else if (strcmp(*mode, "idle") == 0)
            idle();
        else if (strcmp(*mode, "traces") == 0)
            show_traces();
        else if (strcmp(*mode, "die") == 0)
            die();
        else
            spread(strcmp(*mode, "wander") == 0);
    }
    return MPI_Finalize();
}
