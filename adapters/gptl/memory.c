#include "adapters/gptl/memory.h"

#include "adapters/gptl/comm.h"
#include "adapters/gptl/error.h"
#include "adapters/gptl/file.h"
#include "base/proc.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

int rs_gptl_memory_now(struct rs_gptl_memory *memory)
{
    *memory = (struct rs_gptl_memory){0};
    char line[256], *next = line;
    if (!rs_proc_read("/proc/self/statm", line, sizeof line))
        return rs_gptl_fail(RS_GPTL_BAD_FILE, "/proc/self/statm cannot be read");
    long unused;
    long *fields[] = {&memory->size, &memory->resident, &memory->shared,
                      &memory->text, &unused,           &memory->data};
    for (size_t i = 0; i < RS_COUNT_OF(fields); i++)
        *fields[i] = strtol(next, &next, 10) * (sysconf(_SC_PAGESIZE) / 1024);
    return 0;
}

/* Quicker to read than the peak, but it also counts the process that started this program. */
static long peak_bound(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

long rs_gptl_memory_peak(void)
{
    int saved = errno;
    long peak = (long)(rs_proc_memory().peak / 1024);
    errno = saved;
    return peak ? peak : peak_bound();
}

/* Once MPI runs, each rank has a file of its own. */
static FILE *growth_log(void)
{
    static FILE *file;
    if (!file && rs_gptl_mpi_runs()) {
        int rank = 0;
        char path[32];
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        snprintf(path, sizeof path, "procsiz.%06d", rank);
        file = rs_gptl_file_open(path, "we");
    }
    return file ? file : stderr;
}

void rs_gptl_memory_check(const struct rs_gptl_thread *thread, const char *when,
                          const struct rs_gptl_timer *timer)
{
    static long told;
    if (!rs_gptl_options[RS_GPTL_MEMORY_USAGE] || thread->number != 0)
        return;
    long threshold = told * (100 + rs_gptl_options[RS_GPTL_MEMORY_GROWTH]) / 100;
    if (peak_bound() <= threshold)
        return;
    long peak = rs_gptl_memory_peak();
    if (peak <= threshold)
        return;
    told = peak;
    int saved = errno;
    FILE *out = growth_log();
    fprintf(out, "%s %s RSS grew to %5ld.%02ld MB\n", when, timer->name->shown, peak / 1024,
            peak % 1024 * 100 / 1024);
    fflush(out);
    errno = saved;
}
