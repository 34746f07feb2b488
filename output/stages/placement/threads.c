#include "output/stages/placement/threads.h"

#include "base/command/ranges.h"

#include <math.h>
#include <stdlib.h>

#define COLUMN(field, units, description) \
    RS_COLUMN(struct rs_placed_thread, field, units, description)

static const struct rs_column columns[] = {
    COLUMN(rank, "", "rank in the world"),
    COLUMN(thread, "", "0 is the main thread"),
    RS_TEXT_COLUMN(struct rs_placed_thread, cpuset,
                   "its binding, in the operating system's numbers"),
    COLUMN(cpu, "", "where it was last seen, in the same numbers"),
    COLUMN(core, "", "hwloc's logical index; -1 if it moved"),
    COLUMN(package, "", "hwloc's logical index; -1 if it may have left it"),
    COLUMN(numa, "", "hwloc's logical index; -1 if it may have left it"),
    COLUMN(moved, "", "1 if it ran on more than one core"),
    COLUMN(pinned, "", "1 if RANKSCOPE_PIN set its binding"),
    COLUMN(migrations, "", "how often the kernel moved it to another CPU"),
    COLUMN(user_time, "s", "CPU time in the program"),
    COLUMN(system_time, "s", "CPU time in the kernel"),
    COLUMN(cpu_wait_time, "s", "time ready to run, but without a CPU"),
    COLUMN(minor_faults, "", "page faults that needed no disk"),
    COLUMN(major_faults, "", "page faults that did"),
    COLUMN(voluntary_switches, "", "times that it gave up its CPU to wait"),
    COLUMN(forced_switches, "", "times that its CPU was taken from it"),
    RS_TEXT_COLUMN(struct rs_placed_thread, quality,
                   "exact, or partial if it went on after it was last looked at"),
};

struct rs_table *rs_threads_table(struct rs_job *job)
{
    return RS_JOB_TABLE(job, "threads", "where a thread ran and what it used", columns);
}

rs_text rs_cpuset_text(const struct rs_cpuset *cpus)
{
    struct rs_ranges ranges = {0};
    RS_CPUSET_EACH(cpus, cpu)
    {
        rs_ranges_add(&ranges, cpu, cpu);
    }
    char *text = rs_ranges_text(&ranges, 0);
    rs_text interned = rs_intern(text);
    free(text);
    rs_ranges_free(&ranges);
    return interned;
}

struct rs_cpu rs_cpus_in_common(struct rs_cpus node, const struct rs_cpuset *cpus)
{
    struct rs_cpu common = {-1, -1, -1, false};
    bool first = true;
    RS_CPUSET_EACH(cpus, cpu)
    {
        const struct rs_cpu *at = rs_cpu_at(node, cpu);
        if (!at)
            continue;
        common.core = first || common.core == at->core ? at->core : -1;
        common.package = first || common.package == at->package ? at->package : -1;
        common.numa = first || common.numa == at->numa ? at->numa : -1;
        first = false;
    }
    return common;
}

/* A thread is seen only now and then. If the kernel moved it, it may have been anywhere in its
 * binding, and if that is one CPU, in an earlier binding too. */
static void locate(struct rs_placed_thread *thread, struct rs_cpus node)
{
    bool migrated = thread->migrations > 0;
    struct rs_cpuset visited = thread->seen;
    if (migrated || rs_cpuset_count(&visited) == 0)
        rs_cpuset_unite(&visited, &thread->binding);
    struct rs_cpu common = rs_cpus_in_common(node, &visited);
    if (migrated && rs_cpuset_count(&visited) == 1)
        common.core = -1;
    thread->core = common.core;
    thread->package = common.package;
    thread->numa = common.numa;
    thread->moved = (int8_t)(common.core < 0 && (migrated || rs_cpuset_count(&thread->seen) > 1));
}

void rs_thread_read(struct rs_placed_thread *thread, const struct rs_rank *rank,
                    const struct rs_place_row *row, struct rs_cpus node)
{
    const uint64_t *usage = row->usage;
    *thread = (struct rs_placed_thread){
        .rank = rank->rank,
        .thread = row->block.thread,
        .cpu = row->cpu,
        .pinned = (int8_t)((row->flags & RS_PLACE_PINNED) != 0),
        .migrations =
            row->flags & RS_PLACE_MIGRATIONS_UNKNOWN ? -1 : (int64_t)usage[RS_USAGE_MIGRATIONS],
        .user_time = (double)usage[RS_USAGE_USER_NS] * 1e-9,
        .system_time = (double)usage[RS_USAGE_SYSTEM_NS] * 1e-9,
        .cpu_wait_time =
            row->flags & RS_PLACE_WAIT_UNKNOWN ? NAN : (double)usage[RS_USAGE_WAIT_NS] * 1e-9,
        .minor_faults = (int64_t)usage[RS_USAGE_MINOR_FAULTS],
        .major_faults = (int64_t)usage[RS_USAGE_MAJOR_FAULTS],
        .voluntary_switches = (int64_t)usage[RS_USAGE_VOLUNTARY_SWITCHES],
        .forced_switches = (int64_t)usage[RS_USAGE_FORCED_SWITCHES],
        .quality = rs_intern(row->flags & RS_PLACE_STALE ? "partial" : "exact"),
    };
    for (size_t i = 0; i < RS_BLOCK_ITEMS(row, words) && i < RS_CPUSET_WORDS; i++) {
        thread->binding.words[i] = row->words[i].binding;
        thread->seen.words[i] = row->words[i].seen;
    }
    thread->cpuset = rs_cpuset_text(&thread->binding);
    locate(thread, node);
}
