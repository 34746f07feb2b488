#include "output/stages/analysis/work.h"

#include "base/command/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHARES_KEPT = 64 }; /* a share is kept if it is at least one such part of the rank's work */

static const double spin_gap = 250e-9; /* between two polls, too short for any real work */

double rs_spinning_time(const struct rs_call *call)
{
    return call->time_before < spin_gap * (double)call->empty_polls ? call->time_before : 0;
}

/* Until close_rank, the shares beyond the last rank's end list the tasks that are open. */
static struct rs_task *credit(struct rs_ledger *ledger, rs_text name, double seconds,
                              uint64_t entries)
{
    uint32_t number = rs_index_add(&ledger->tasks, &name, sizeof name);
    struct rs_task *task = (struct rs_task *)ledger->tasks.values + number;
    if (!task->open) {
        ledger->shares = rs_reserve(ledger->shares, &ledger->share_capacity,
                                    ledger->share_count + 1, sizeof *ledger->shares);
        ledger->shares[ledger->share_count++].task = number;
        task->name = name;
        task->open = true;
        task->open_seconds = task->open_longest = 0;
        task->open_entries = task->open_calls = 0;
    }
    task->open_seconds += seconds;
    task->open_entries += entries;
    return task;
}

static size_t first_share(const struct rs_ledger *ledger, size_t position)
{
    return position ? ledger->ends[position - 1] : 0;
}

static void close_rank(struct rs_ledger *ledger, double work)
{
    size_t first = first_share(ledger, ledger->ranks), kept = first;
    for (size_t i = first; i < ledger->share_count; i++) {
        uint32_t number = ledger->shares[i].task;
        struct rs_task *task = (struct rs_task *)ledger->tasks.values + number;
        double seconds = fmax(0, task->open_seconds);
        task->open = false;
        task->total += seconds;
        if (task->open_entries + task->open_calls > task->pieces)
            task->pieces = task->open_entries + task->open_calls;
        if (seconds > task->most) {
            task->most = seconds;
            task->busiest = (uint32_t)ledger->ranks;
            task->entries = task->open_entries;
            task->function = task->open_function;
        }
        if (seconds > work / SHARES_KEPT && kept - first < SHARES_KEPT)
            ledger->shares[kept++] = (struct rs_share){number, (float)seconds};
    }
    ledger->share_count = kept;
    ledger->ends =
        rs_reserve(ledger->ends, &ledger->end_capacity, ledger->ranks + 1, sizeof *ledger->ends);
    ledger->ends[ledger->ranks++] = kept;
}

static void add_regions(struct rs_ledger *ledger, const struct rs_rank *rank, int32_t thread)
{
    credit(ledger, 0, rank->work_time, 0);
    for (size_t i = 0; i < rank->region_count; i++) {
        const struct rs_region_stats *region = &rank->regions[i];
        if (region->thread != thread)
            continue;
        double seconds = region->work_time;
        credit(ledger, region->parent < 0 ? 0 : rank->regions[region->parent].path, -seconds, 0);
        struct rs_task *task = credit(ledger, region->path, seconds, region->count);
        task->open_calls += region->call_count;
        if (!task->source && region->file && region->line > 0)
            task->source = rs_intern_format("%s:%d", rs_string(region->file), region->line);
    }
}

/* What came before MPI_Init is not part of the run. */
static bool ends_a_stretch(const struct rs_call *call)
{
    return call->category != RS_CATEGORY_LIFECYCLE || call->traits & RS_TRAIT_FINALIZES;
}

void rs_work_begin(struct rs_work *work)
{
    work->regions.tasks.value_size = work->stretches.tasks.value_size = sizeof(struct rs_task);
}

void rs_work_add(struct rs_work *work, const struct rs_rank *rank, int32_t thread)
{
    add_regions(&work->regions, rank, thread);
    double seconds = rank->work_time;
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (call->thread != thread || !ends_a_stretch(call))
            continue;
        double spinning = rs_spinning_time(call);
        if (spinning > 0) {
            seconds = fmax(0, seconds - spinning);
            credit(&work->regions, call->region, -spinning, 0);
        }
        struct rs_task *task =
            credit(&work->stretches, call->place.site, call->time_before - spinning, call->count);
        if (call->time_before - spinning >=
            task->open_longest) { /* a line may make several calls */
            task->open_longest = call->time_before - spinning;
            task->open_function = call->function;
        }
        task->source = call->place.caller;
    }
    size_t position = work->regions.ranks;
    work->seconds = rs_reserve(work->seconds, &work->capacity, position + 1, sizeof *work->seconds);
    work->seconds[position] = seconds;
    close_rank(&work->regions, seconds);
    close_rank(&work->stretches, seconds);
}

static void free_ledger(struct rs_ledger *ledger)
{
    rs_index_free(&ledger->tasks);
    free(ledger->shares);
    free(ledger->ends);
}

void rs_work_free(struct rs_work *work)
{
    free_ledger(&work->regions);
    free_ledger(&work->stretches);
    free(work->seconds);
}

bool rs_work_has_regions(const struct rs_work *work)
{
    return work->regions.tasks.count > 1;
}

const char *rs_work_name_site(const struct rs_work *work, rs_text site)
{
    const struct rs_task *task = rs_index_find(&work->stretches.tasks, &site, sizeof site);
    if (!task || !task->source || !strstr(rs_string(site), "+0x"))
        return rs_string(site);
    return rs_string(rs_intern_format("%s in %s", rs_string(site), rs_string(task->source)));
}

double rs_ledger_share(const struct rs_ledger *ledger, uint32_t position, uint32_t task)
{
    for (size_t i = first_share(ledger, position); i < ledger->ends[position]; i++) {
        if (ledger->shares[i].task == task)
            return ledger->shares[i].seconds;
    }
    return 0;
}

/* A piece of work delays one call of a site. Work outside all regions has no count of pieces. */
static bool runs_often_enough(const struct rs_task *task, struct rs_delay delay)
{
    return !task->name || (double)task->pieces >= delay.calls / 2;
}

const struct rs_task *rs_ledger_explain(const struct rs_ledger *ledger, uint32_t position,
                                        struct rs_delay delay)
{
    if (ledger->ranks < 2)
        return NULL;
    const struct rs_task *best = NULL;
    double best_score = 0;
    for (size_t i = first_share(ledger, position); i < ledger->ends[position]; i++) {
        const struct rs_task *task = rs_ledger_task(ledger, ledger->shares[i].task);
        double own = ledger->shares[i].seconds;
        double excess = own - (task->total - own) / (double)(ledger->ranks - 1);
        if (excess < delay.seconds / 2 || !runs_often_enough(task, delay))
            continue;
        /* Any uneven loop would cover a short wait at start-up, although it runs later. */
        if (delay.once && task->pieces > 1 && excess > 4 * delay.seconds)
            continue;
        /* Too large an excess fits better than too small a one: it may be felt at several sites. */
        double score =
            excess < delay.seconds ? excess / delay.seconds : sqrt(delay.seconds / excess);
        if (score > best_score) {
            best_score = score;
            best = task;
        }
    }
    return best;
}

const struct rs_task *rs_ledger_suspect(const struct rs_ledger *ledger, uint32_t position,
                                        struct rs_delay delay, rs_text name)
{
    const struct rs_share *longest = NULL;
    for (size_t i = first_share(ledger, position); i < ledger->ends[position]; i++) {
        const struct rs_share *share = &ledger->shares[i];
        const struct rs_task *task = rs_ledger_task(ledger, share->task);
        if (task->name == name && share->seconds >= delay.seconds / 2)
            return task;
        if (delay.once || !runs_often_enough(task, delay))
            continue;
        if (!longest || share->seconds > longest->seconds)
            longest = share;
    }
    return longest ? rs_ledger_task(ledger, longest->task) : NULL;
}
