/* Times file calls through any preloaded library, and straight to the C library. */
#define ITERATIONS 200
#define BLOCKS 1001
#include "test/bench/turns.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <mpi.h>
#include <stdio_ext.h>
#include <unistd.h>

/* Both ways are calls through a pointer. */
static struct functions {
    __typeof__(lseek) *lseek;
    __typeof__(read) *read;
    __typeof__(write) *write;
    __typeof__(putc) *putc;
    __typeof__(fprintf) *fprintf;
} seen, bare;
static int file;
static FILE *stream;
static char byte;

#define LOOPS(name, restart, call) \
    static void name(const struct functions *way) \
    { \
        restart; \
        for (int i = 0; i < ITERATIONS; i++) \
            way->call; \
    } \
    static void seen_##name(void) \
    { \
        name(&seen); \
    } \
    static void bare_##name(void) \
    { \
        name(&bare); \
    }

LOOPS(writes, way->lseek(file, 0, SEEK_SET), write(file, &byte, 1))
LOOPS(reads, way->lseek(file, 0, SEEK_SET), read(file, &byte, 1))
LOOPS(characters, __fpurge(stream), putc('x', stream))
LOOPS(lines, __fpurge(stream), fprintf(stream, "%d\n", i))

static struct functions functions_of(void *library)
{
    return (struct functions){dlsym(library, "lseek"), dlsym(library, "read"),
                              dlsym(library, "write"), dlsym(library, "putc"),
                              dlsym(library, "fprintf")};
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    seen = functions_of(RTLD_DEFAULT);
    bare = functions_of(dlopen(LIBC_SO, RTLD_LAZY));
    file = open("descriptor", O_RDWR | O_CREAT, 0600);
    stream = fopen("stream", "w");
    const struct timed_case calls[] = {{"floor", read_cycle_counter_twice},
                                       {"write", seen_writes},
                                       {"bare_write", bare_writes},
                                       {"read", seen_reads},
                                       {"bare_read", bare_reads}},
                            buffered[] = {{"putc", seen_characters},
                                          {"bare_putc", bare_characters},
                                          {"fprintf", seen_lines},
                                          {"bare_fprintf", bare_lines}};
    time_by_turns(calls, sizeof calls / sizeof *calls);
    time_by_turns(buffered, sizeof buffered / sizeof *buffered);
    return MPI_Finalize();
}
