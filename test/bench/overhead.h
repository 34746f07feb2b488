/* The cost that a PMPI profiler adds to one call, on 2 ranks.
 *
 * A case alternates short blocks through MPI_* (profiled) and the MPI library's own PMPI_* (bare)
 * in one process, and prints the median difference, so drift of the machine cancels. The floor is
 * two reads of the cycle counter: the least that timing every call can cost.
 *
 * With COUNT_INSTRUCTIONS defined, it has callgrind dump one block of each instead. */
#ifndef RS_BENCH_OVERHEAD_H
#define RS_BENCH_OVERHEAD_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef COUNT_INSTRUCTIONS
#include <valgrind/callgrind.h>
#endif

enum { BLOCKS = 101, ITERATIONS = 4000, WARM_UP_CALLS = 200000 };

static int rank;
static double out = 1, in;
static MPI_Datatype derived;

/* A profiler may export PMPI_* and dlsym too, so the bare calls are looked up in the MPI library
 * itself, by the C library itself. */
/* clang-format off */
#define BARE_CALLS(X) \
    X(Allreduce) X(Sendrecv) X(Irecv) X(Isend) X(Waitall) X(Iprobe) X(Test) X(Send) X(Recv) \
    X(Barrier) X(Comm_rank)
/* clang-format on */
#define DECLARE(name) static __typeof__(&PMPI_##name) bare_##name;
#define RESOLVE(name) bare_##name = (__typeof__(bare_##name))look_up(library, "PMPI_" #name);
BARE_CALLS(DECLARE)

/* Defines name_MPI_ and name_bare_, the same loop through either entry point. */
#define LOOP(name, P, times, body) \
    static void name##_##P(void) \
    { \
        for (int turn = 0; turn < (times); turn++) { \
            body(P) \
        } \
    }
#define CASE(name, times, body) LOOP(name, MPI_, times, body) LOOP(name, bare_, times, body)

#define ALLREDUCE(P) P##Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);

static inline uint64_t ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
#endif
}

static inline void empty_loop(void) {}

static inline void two_clock_reads(void)
{
    static volatile uint64_t sum;
    for (int turn = 0; turn < ITERATIONS; turn++) {
        uint64_t start = ticks();
        sum += ticks() - start;
    }
}

static inline double block_ns(void (*loop)(void))
{
    PMPI_Barrier(MPI_COMM_WORLD);
    double start = PMPI_Wtime();
    loop();
    return (PMPI_Wtime() - start) * 1e9;
}

static inline int by_value(const void *first, const void *second)
{
    double one = *(const double *)first;
    double other = *(const double *)second;
    return (one > other) - (one < other);
}

#ifdef COUNT_INSTRUCTIONS

static inline void count(const char *name, const char *side, int calls, void (*loop)(void))
{
    char label[64];
    snprintf(label, sizeof label, "%s %s %d", name, side, calls);
    CALLGRIND_ZERO_STATS;
    loop();
    CALLGRIND_DUMP_STATS_AT(label);
}

static inline void measure(const char *name, int calls, void (*profiled)(void), void (*bare)(void))
{
    bare();
    for (int made = 0; made < WARM_UP_CALLS; made += calls)
        profiled();
    CALLGRIND_START_INSTRUMENTATION;
    count(name, "profiled", calls, profiled);
    count(name, "bare", calls, bare);
    CALLGRIND_STOP_INSTRUMENTATION;
}

#else

/* `calls` is how many each loop makes. */
static inline void measure(const char *name, int calls, void (*profiled)(void), void (*bare)(void))
{
    double base[BLOCKS];
    double added[BLOCKS];
    for (int block = 0; block < BLOCKS; block++) {
        base[block] = block_ns(bare) / calls;
        added[block] = block_ns(profiled) / calls - base[block];
    }
    qsort(base, BLOCKS, sizeof *base, by_value);
    qsort(added, BLOCKS, sizeof *added, by_value);
    if (rank == 0)
        printf("overhead %-20s bare_ns %7.1f added_ns %7.1f\n", name, base[BLOCKS / 2],
               added[BLOCKS / 2]);
}

#endif

static inline void begin(int thread_level)
{
    int provided;
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Dl_info mpi;
    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Wtick"), &mpi);
    void *library = dlopen(mpi.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(dlsym) *look_up = dlsym(dlopen("libc.so.6", RTLD_LAZY), "dlsym");
    BARE_CALLS(RESOLVE)
    MPI_Type_vector(1, 1, 1, MPI_DOUBLE, &derived);
    MPI_Type_commit(&derived);
    measure("floor", ITERATIONS, two_clock_reads, empty_loop);
}

#endif
