/* Prints the nanoseconds that a preloaded library adds to file calls. A system call takes forty
 * floors and varies by more than one, so short blocks are compared in pairs, in both orders. */
#include "test/bench/turns.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <mpi.h>
#include <stdio_ext.h>
#include <unistd.h>

enum { PAIRS = 3001, CALLS = 50 };

static int file;
static FILE *stream;
static char byte;

/* Each returns the time of a call. The first call of a block is left out. */
#define BLOCK(name, ...) \
    static double time_##name(void *function) \
    { \
        lseek(file, 0, SEEK_SET); \
        __fpurge(stream); \
        ((__typeof__(name) *)function)(__VA_ARGS__); \
        double start = now_in_nanoseconds(); \
        for (int i = 0; i < CALLS; i++) \
            ((__typeof__(name) *)function)(__VA_ARGS__); \
        return (now_in_nanoseconds() - start) / CALLS; \
    }

BLOCK(write, file, &byte, 1)
BLOCK(read, file, &byte, 1)
BLOCK(putc, 'x', stream)
BLOCK(fprintf, stream, "%d\n", 1234)

static void compare(const char *name, double (*time)(void *))
{
    static double added[PAIRS];
    void *ways[] = {dlsym(RTLD_DEFAULT, name), dlsym(dlopen(LIBC_SO, RTLD_LAZY), name)};
    for (int pair = 0; pair < PAIRS; pair++) {
        double times[2];
        for (int turn = pair; turn < pair + 2; turn++)
            times[turn % 2] = time(ways[turn % 2]);
        added[pair] = times[0] - times[1];
    }
    qsort(added, PAIRS, sizeof *added, ascending);
    printf("%s %.2f\n", name, added[PAIRS / 2]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    file = open("descriptor", O_RDWR | O_CREAT, 0600);
    stream = fopen("stream", "w");
    time_by_turns(&(struct timed_case){"floor", read_cycle_counter_twice}, 1);
    compare("write", time_write);
    compare("read", time_read);
    compare("putc", time_putc);
    compare("fprintf", time_fprintf);
    return MPI_Finalize();
}
