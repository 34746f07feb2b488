/* scale RANKS: runs rs_deliver for every rank of large_job.h, which starts the real writer, and
 * prints what that took as JSON. The profile is written in the current directory.
 *
 * Each rank is a coroutine that starts when its parent first listens to it, and is dropped after
 * its last message: only rank 0 learns the verdict. test_deliver.c runs whole trees of processes.
 */
#include "base/proc.h"
#include "runtime/transport.h"
#include "test/check.h"
#include "test/output/large_job.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>

enum { DEPTH_LIMIT = 8, STACK_BYTES = 256 << 10 };

/* The rank that is at work on each level of the tree. */
static struct level {
    struct rs_transport transport;
    ucontext_t context;
    size_t length;
    char message[RS_BATCH_BYTES];
    char stack[STACK_BYTES];
} levels[DEPTH_LIMIT];

static int world_size, root_neighbours;
static unsigned long long record_bytes;

static bool run_rank(int depth, int rank);

static bool send_message(void *context, int to, const void *data, size_t length)
{
    struct level *level = context;
    if (to > level->transport.rank)
        return true;
    memcpy(level->message, data, length);
    level->length = length;
    return swapcontext(&level->context, &level[-1].context) == 0;
}

static bool receive_message(void *context, int from, void *data, size_t *length)
{
    struct level *level = context, *child = level + 1;
    CHECK(from > level->transport.rank && child < levels + DEPTH_LIMIT);
    if (child->transport.rank != from) {
        root_neighbours += level == levels;
        getcontext(&child->context);
        child->context.uc_stack = (stack_t){.ss_sp = child->stack, .ss_size = STACK_BYTES};
        makecontext(&child->context, (void (*)(void))run_rank, 2, (int)(child - levels), from);
    }
    swapcontext(&level->context, &child->context);
    memcpy(data, child->message, child->length);
    *length = child->length;
    return true;
}

static bool run_rank(int depth, int rank)
{
    struct level *level = &levels[depth];
    level->transport =
        (struct rs_transport){rank, world_size, level, send_message, receive_message};
    const struct rs_record_header *record = large_job_record(rank, world_size);
    record_bytes = record->used;
    return rs_deliver(&level->transport, record, record->used);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* getrusage's figure would include the process that started this one. */
static long own_peak_bytes(void)
{
    char status[4096] = "";
    rs_proc_read("/proc/self/status", status, sizeof status);
    const char *peak = strstr(status, "VmHWM:");
    CHECK(peak);
    return strtol(peak + strlen("VmHWM:"), NULL, 10) * 1024;
}

int main(int argc, char **argv)
{
    world_size = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    CHECK(world_size > 0);
    /* The writer is an orphan: adopting it gives us its use of memory. */
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    double start = now();
    CHECK(run_rank(0, 0));
    double seconds = now() - start;

    struct rusage writer;
    CHECK(wait4(-1, NULL, 0, &writer) > 0);
    printf("{\"seconds\": %.3f, \"writer_seconds\": %.3f, \"writer_bytes\": %ld, "
           "\"rank_bytes\": %ld, \"record_bytes\": %llu, \"root_neighbours\": %d}\n",
           seconds,
           (double)(writer.ru_utime.tv_sec + writer.ru_stime.tv_sec) +
               (double)(writer.ru_utime.tv_usec + writer.ru_stime.tv_usec) / 1e6,
           writer.ru_maxrss * 1024, own_peak_bytes(), record_bytes, root_neighbours);
    return 0;
}
