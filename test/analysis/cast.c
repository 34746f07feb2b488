#include "test/analysis/cast.h"

#include "base/command/memory.h"
#include "base/formats/counters.h"
#include "base/formats/placement.h"
#include "test/check.h"
#include "test/output/sampled.h"
#include "test/output/synthetic.h"

#include <math.h>

static unsigned short dice[3];

void cast_seed(unsigned seed)
{
    memcpy(dice, &(unsigned short[3]){17, (unsigned short)(seed * 7919), (unsigned short)seed},
           sizeof dice);
}

double cast_random(void)
{
    return erand48(dice);
}

static uint64_t ticks(double seconds)
{
    return (uint64_t)(seconds * SYNTHETIC_SECOND);
}

/* Poisson's distribution. */
static uint64_t draw_samples(double seconds)
{
    uint64_t count = 0;
    for (double left = seconds * SYNTHETIC_SECOND / SAMPLE_NS;
         (left += log(1 - cast_random())) > 0;)
        count++;
    return count;
}

static void add_samples(struct rs_record_header *record, const struct part *part)
{
    struct sampled sampled = sampled_begin(record, (size_t)MOST_PATHS * 8);
    sampled.file = part->file ? part->file : "/usr/lib/python3/model.py";
    sampled.outermost_file = part->script;
    for (const struct path *path = part->paths; path->names; path++) {
        uint64_t samples = draw_samples(path->seconds);
        if (samples)
            sampled_count(&sampled, sampled_path(&sampled, path->names), samples);
    }
}

static void add_counters(struct rs_record_header *record, const struct part *part, double wall_time)
{
    static const char *const names[] = {"PAPI_TOT_INS", "PAPI_TOT_CYC"};
    const double values[] = {part->instructions, part->cycles};
    struct rs_counts_row *row =
        synthetic_block(record, RS_BLOCK_COUNTS, 0, sizeof *row + 2 * sizeof *row->counts);
    row->ticks = ticks(wall_time);
    row->flags = RS_COUNTS_IN_CALLS;
    for (uint8_t i = 0; i < 2; i++) {
        struct rs_event_block *event =
            synthetic_text(record, RS_BLOCK_EVENT, sizeof *event, names[i], "");
        event->counter = i;
        int64_t spinning = (int64_t)synthetic_thread(record, 0)->call_ticks * 3;
        row->counts[i].total =
            (struct rs_count){(int64_t)values[i] + spinning, spinning, row->ticks};
    }
}

/* On a node of one core. */
static void add_cpu_wait(struct rs_record_header *record, double seconds)
{
    struct rs_cpus_block *node =
        synthetic_block(record, RS_BLOCK_CPUS, 0, sizeof *node + sizeof *node->cpus);
    node->cpus[0] = (struct rs_cpu){0, 0, 0, true};
    struct rs_place_row *row =
        synthetic_block(record, RS_BLOCK_PLACE, 0, sizeof *row + sizeof *row->words);
    row->words[0] = (struct rs_place_word){1, 1};
    row->usage[RS_USAGE_WAIT_NS] = ticks(seconds);
}

static struct rs_call_row *add_call(struct rs_record_header *record, const char *name,
                                    enum rs_category category, uint32_t line, uint64_t count,
                                    double seconds)
{
    return synthetic_call(record, 0, synthetic_function(record, name, category),
                          synthetic_site(record, "app.c", line), 0, count, ticks(seconds));
}

static struct rs_record_header *copy_of(const struct rs_record_header *record)
{
    return memcpy(rs_checked(malloc(record->used)), record, record->used);
}

/* One record's room serves all ranks, since a sanitizer takes long to provide it. */
static struct rs_record_header *blank_record(void)
{
    static struct rs_record_header *room, *blank;
    if (!room)
        blank = copy_of(room = synthetic_record(0, 1, 0));
    return memcpy(room, blank, blank->used);
}

struct rs_record_header *cast_record(int rank, int size, double wall_time, const struct part *part)
{
    struct rs_record_header *record = blank_record();
    record->pid = 1000 + rank;
    record->rank = rank;
    record->world_size = size;
    record->end_tick = record->alive_tick = SYNTHETIC_START + ticks(wall_time);
    snprintf(record->host, sizeof record->host, "node%d", rank / 4);
    if (part->program)
        synthetic_fact(record, "program", part->program);
    double work = part->io;
    for (const struct path *path = part->paths; path->names; path++)
        work += path->seconds;
    CHECK(work < wall_time + 1e-9);
    uint64_t count = 1000;
    double rest = fmax(0, wall_time - work);
    struct rs_call_row *call =
        !part->line   ? add_call(record, "MPI_Allreduce", RS_CATEGORY_COLLECTIVE, 10, count, rest)
        : part->polls ? add_call(record, "MPI_Iprobe", RS_CATEGORY_POLL, part->line, count, rest)
                      : add_call(record, "MPI_Recv", RS_CATEGORY_RECEIVE, part->line, count, rest);
    call->ticks_before = ticks(work);
    call->empty_polls = part->polls ? count : 0;
    if (part->answers)
        add_call(record, "MPI_Send", RS_CATEGORY_SEND, part->line + 1, count, 0);
    synthetic_thread(record, 0)->ticks[RS_ACTIVITY_IO] = ticks(part->io);
    synthetic_thread(record, 0)->ticks[RS_ACTIVITY_MPI] = ticks(rest);
    if (part->is_unsampled)
        synthetic_fact(record, "stacks", "off");
    else
        add_samples(record, part);
    if (part->instructions > 0)
        add_counters(record, part, wall_time);
    if (part->cpu_wait > 0)
        add_cpu_wait(record, part->cpu_wait);
    record->max_rss = part->memory;
    return copy_of(record);
}

struct profile *cast_job(int size, double wall_time, const struct part *parts)
{
    struct rs_record_header **records = rs_allocate((size_t)size, sizeof(void *));
    for (int rank = 0; rank < size; rank++)
        records[rank] = cast_record(rank, size, wall_time, &parts[rank]);
    struct profile *profile = profile_merge(records, (size_t)size);
    free((void *)records);
    if (getenv("SHOW"))
        fputs(profile_summary(profile), stderr);
    return profile;
}
