/* The profile does not depend on how hosts are grouped into nodes, or nodes into a tree. Jobs are
 * random, with something for every stage: a stage's blocks belong in add_variety. */
#include "base/command/memory.h"
#include "base/formats/counters.h"
#include "base/formats/progress.h"
#include "base/formats/trace.h"
#include "output/merge/workers.h"
#include "test/check.h"
#include "test/output/inspect.h"
#include "test/output/large_job.h"
#include "test/output/synthetic.h"

#include <unistd.h>

enum { MOST_RANKS = 1100, MOST_HOSTS = 24, VARIETY_BYTES = 128 << 10, SEEDS = 6 };

static unsigned short dice[3];
static struct {
    int size, hosts;
    struct rs_record_header *records[MOST_RANKS]; /* NULL for a missing rank */
    int host_of[MOST_RANKS];
    size_t worker_of[MOST_HOSTS];
} job;

static uint32_t draw(long limit)
{
    return (uint32_t)(nrand48(dice) % limit);
}

static const char *some_name(void)
{
    static char name[16];
    snprintf(name, sizeof name, "name%u", draw(40));
    return name;
}

static void add_trace(struct rs_record_header *record, uint32_t call)
{
    struct rs_trace_window_block *window =
        synthetic_block(record, RS_BLOCK_TRACE_WINDOW, 0, sizeof *window);
    window->opened = SYNTHETIC_START + draw(1000);
    struct step {
        struct rs_transfer_entry transfer;
        struct rs_call_entry call;
    };
    size_t count = draw(300);
    struct rs_trace_chunk_block *chunk = synthetic_block(
        record, RS_BLOCK_TRACE_CHUNK, 0, sizeof *chunk + count * sizeof(struct step));
    for (size_t i = 0; i < count; i++) {
        uint64_t start = window->opened + 100 * i;
        struct step step = {{RS_ENTRY_TRANSFER, .peer = (int32_t)draw(job.size), .posted = start},
                            {RS_ENTRY_CALL, call, start, start + draw(100)}};
        memcpy((char *)chunk->entries + i * sizeof step, &step, sizeof step);
    }
}

static void add_counter(struct rs_record_header *record)
{
    struct rs_event_block *event =
        synthetic_text(record, RS_BLOCK_EVENT, sizeof *event, some_name(), "what it counts");
    event->kind = draw(5) ? RS_EVENT_COUNTER : RS_EVENT_REFUSED;
    event->scope = draw(2) ? RS_SCOPE_THREAD : RS_SCOPE_NODE;
    struct rs_counts_row *row =
        synthetic_block(record, RS_BLOCK_COUNTS, 0, sizeof *row + sizeof *row->counts);
    row->ticks = SYNTHETIC_SECOND;
    row->counts->total = (struct rs_count){draw(1000000), 0, draw(4) ? row->ticks : 0};
}

/* A collective of a few ranks, of which one is the root. */
static void add_broadcast(struct rs_record_header *record, uint32_t region)
{
    uint32_t function = synthetic_function(record, "MPI_Bcast", RS_CATEGORY_COLLECTIVE);
    struct rs_call_row *call = synthetic_call(
        record, 0, function, synthetic_site(record, some_name(), 1), region, 3, draw(1000000000));
    struct rs_wait_samples_block *block = synthetic_samples(record, call, 3);
    for (uint32_t i = 0; i < 3; i++)
        block->samples[i] = (struct rs_wait_sample){.key = (uint64_t)(record->rank / 5 * 3) + i,
                                                    .ticks = draw((long)call->ticks / 2 + 1),
                                                    .bytes = draw(100),
                                                    .members = 5,
                                                    .peer = record->rank / 5 * 5 + 2,
                                                    .came_from = region,
                                                    .outside_kiloticks = draw(1000)};
}

static void add_variety(struct rs_record_header *record, bool hangs)
{
    uint32_t region = 0;
    for (uint32_t depth = draw(3); depth > 0; depth--)
        region = synthetic_region(record, 0, region, some_name(), 1,
                                  SYNTHETIC_SECOND * depth * 4 + draw(1000000000))
                     ->block.id;
    add_broadcast(record, region);
    uint32_t function = synthetic_function(record, "MPI_Iprobe", RS_CATEGORY_POLL);
    struct rs_call_row *poll =
        synthetic_call(record, 0, function, synthetic_site(record, "poll.c", draw(3)), region,
                       100000, 12 * SYNTHETIC_SECOND + draw(1000000));
    poll->empty_polls = poll->count;
    if (draw(3) == 0)
        add_trace(record, poll->block.id);
    if (draw(2) == 0)
        add_counter(record);
    if (draw(4) == 0)
        ((struct rs_warning_block *)synthetic_text(record, RS_BLOCK_WARNING,
                                                   offsetof(struct rs_warning_block, text),
                                                   some_name(), "a warning"))
            ->printed = true;
    if (draw(4) == 0) {
        struct rs_progress_block *point =
            synthetic_text(record, RS_BLOCK_PROGRESS, sizeof *point, some_name(), NULL);
        point->finished.count = draw(1000);
    }
    for (int peer = draw(30) ? job.size : 0; peer < job.size; peer++)
        synthetic_pair(record, peer, 1, draw(100000));
    if (hangs) {
        record->state = RS_STATE_RUNNING;
        record->end_tick = 0;
        synthetic_thread(record, 0)->in_flight.call = poll->block.id;
    }
}

/* Ranks lie on the hosts in blocks, in turn, or anyhow. */
static void make_job(int seed)
{
    memcpy(dice, &(unsigned short[3]){(unsigned short)seed, 14, 1}, sizeof dice);
    job.size = seed == 0 ? MOST_RANKS : 20 + (int)draw(200);
    job.hosts = 2 + (int)draw(MOST_HOSTS - 1);
    for (int rank = 0; rank < job.size; rank++) {
        const struct rs_record_header *plain = large_job_record(rank, job.size);
        struct rs_record_header *record =
            memcpy(rs_checked(malloc(plain->used + VARIETY_BYTES)), plain, plain->used);
        job.host_of[rank] =
            (int[]){rank * job.hosts / job.size, rank % job.hosts, (int)draw(job.hosts)}[seed % 3];
        snprintf(record->host, sizeof record->host, "node%d", job.host_of[rank]);
        add_variety(record, seed % 2 && (seed == 1 || draw(2)));
        job.records[rank] = record;
        if (seed > 1 && rank && draw(20) == 0) {
            free(record);
            job.records[rank] = NULL;
        }
    }
}

static void feed(struct rs_merge *merge, size_t worker, size_t workers, void *wanted)
{
    CHECK_EQUAL(workers, *(size_t *)wanted); /* not again alone, after a worker has failed */
    for (int rank = 0; rank < job.size; rank++) {
        struct rs_view view;
        if (!job.records[rank] || job.worker_of[job.host_of[rank]] != worker)
            continue;
        CHECK(rs_view_open(&view, job.records[rank], job.records[rank]->used));
        CHECK(!rs_merge_add(merge, &view, false));
        rs_view_close(&view);
    }
}

static struct profile *merge_by(size_t workers, size_t fanout)
{
    for (int host = 0; host < job.hosts; host++)
        job.worker_of[host] = host == job.host_of[0] ? 0 : draw((long)workers);
    char *path = rs_merge_with_workers(
        &(struct rs_merge_options){.output = "./", .summary = "off", .at_finalize = true}, workers,
        fanout, feed, &workers);
    CHECK(path);
    struct profile *profile = profile_open(path);
    free(path);
    return profile;
}

int main(void)
{
    static const char *const filled[] = {
        "calls",           "waits",    "pairs", "findings", "trace_transfers", "counter_totals",
        "progress_totals", "warnings", "cpus",  "code",     "stacks"};
    large_job_stacks = 40;
    for (int seed = 0; seed < SEEDS; seed++) {
        make_job(seed);
        struct profile *alone = merge_by(1, 1);
        for (size_t i = 0; i < RS_COUNT_OF(filled); i++)
            CHECK(profile_rows(alone, filled[i]) > 0);
        for (int round = 0; round < (seed ? 2 : 1); round++) {
            struct profile *grouped = merge_by(2 + draw(job.hosts), 1 + draw(round ? 3 : 16));
            CHECK(profiles_are_alike(alone, grouped));
            profile_close(grouped);
        }
        profile_close(alone);
        for (int rank = 0; rank < job.size; rank++)
            free(job.records[rank]);
    }
    return 0;
}
