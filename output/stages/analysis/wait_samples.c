#include "output/stages/analysis/wait_samples.h"

#include "base/command/memory.h"
#include "output/stages/activities/activities.h"
#include "output/stages/analysis/work.h"

#include <math.h>
#include <stdlib.h>

enum { KEPT_FOR_THE_JOB = 1 << 22 }; /* samples, about; every row keeps at least one */

static const double least_unsampled = 0.01; /* of the wall time, for such calls to get a row */

struct source {
    struct rs_wait_samples *samples;
    struct rs_totals *collectives;
    const struct rs_job *job;
    const struct rs_rank *rank;
    uint32_t position;
};

/* Sums over a row's samples, before any are dropped. */
struct sums {
    double count, seconds, bytes, irregular_seconds;
    double by_kind[RS_WAIT_KINDS];
};

/* Keys are uniform, so a limit on them keeps about a chosen number of samples, and the same ones on
 * every rank that has the same calls. */
struct key_range {
    uint64_t smallest, largest;
    double count;
};

static struct key_range key_range(const struct rs_wait_samples_block *block)
{
    size_t count = RS_BLOCK_ITEMS(block, samples);
    struct key_range keys = {UINT64_MAX, 0, (double)count};
    for (size_t i = 0; i < count; i++) {
        uint64_t key = block->samples[i].key;
        keys.smallest = key < keys.smallest ? key : keys.smallest;
        keys.largest = key > keys.largest ? key : keys.largest;
    }
    return keys;
}

/* The largest key to keep, which is at least the smallest. */
static uint64_t key_limit(const struct key_range *keys, double wanted)
{
    if (!(wanted + 1 < keys->count))
        return UINT64_MAX;
    uint64_t limit = (uint64_t)((double)keys->largest * wanted / keys->count);
    return limit > keys->smallest ? limit : keys->smallest;
}

/* Rows that hold more of a rank's time get more of its share of the file. */
static double samples_to_keep(const struct source *source, const struct rs_call *call)
{
    double share = KEPT_FOR_THE_JOB / (double)source->job->world_size;
    if (share >= (double)source->rank->call_count * RS_WAIT_SAMPLES_PER_SITE)
        return INFINITY;
    return share * call->time / fmax(source->rank->mpi_time, 1e-9);
}

static enum rs_awaits awaits_of(const struct rs_call *call, const struct rs_wait_sample *sample)
{
    return call->category == RS_CATEGORY_FILE ? RS_AWAITS_FILE : sample->awaits;
}

static void keep(const struct source *source, const struct rs_call *call,
                 struct rs_sampled_row *row, const struct rs_wait_sample *sample, double seconds)
{
    struct rs_wait_samples *samples = source->samples;
    samples->kept =
        rs_reserve(samples->kept, &samples->capacity, row->sample_count + 1, sizeof *samples->kept);
    struct rs_kept_sample *kept = &samples->kept[row->sample_count++];
    kept->key = sample->key;
    kept->seconds = (float)seconds;
    kept->bytes = (float)sample->bytes;
    kept->awaits = awaits_of(call, sample);
    kept->collective = sample->members > 0;
    kept->among_others = sample->among_others;
    kept->is_even = call->traits & RS_TRAIT_FROM_ALL;
    if (kept->collective) {
        kept->time_away = rs_time_away(source->rank, sample);
    } else {
        kept->peer = sample->peer;
        kept->receiver = sample->receiver;
    }
}

static enum rs_wait_kind usual_kind(enum rs_category category)
{
    if (category == RS_CATEGORY_SEND)
        return RS_WAIT_LATE_RECEIVER;
    if (category == RS_CATEGORY_ONE_SIDED)
        return RS_WAIT_ONE_SIDED;
    bool receives = category == RS_CATEGORY_RECEIVE || category == RS_CATEGORY_WAIT ||
                    category == RS_CATEGORY_POLL;
    return receives ? RS_WAIT_LATE_SENDER : RS_WAIT_COLLECTIVE;
}

static void add_up(struct sums *sums, const struct rs_call *call,
                   const struct rs_wait_sample *sample, double seconds)
{
    enum rs_awaits awaits = awaits_of(call, sample);
    enum rs_wait_kind kind =
        awaits == RS_AWAITS_RECEIVER ? RS_WAIT_LATE_RECEIVER : usual_kind(call->category);
    sums->seconds += seconds;
    sums->bytes += (double)sample->bytes;
    sums->by_kind[sample->members > 0 ? RS_WAIT_COLLECTIVE : kind] += seconds;
    /* A poll that succeeds at once awaits nobody, but is as regular as any transfer. */
    if (awaits == RS_AWAITS_FILE || awaits == RS_AWAITS_UNKNOWN ||
        (awaits == RS_AWAITS_NOBODY && call->category != RS_CATEGORY_POLL))
        sums->irregular_seconds += seconds;
}

static void add_block(const struct source *source, const struct rs_call *call,
                      const struct rs_wait_samples_block *block, struct rs_sampled_row *row,
                      struct sums *sums)
{
    const struct rs_rank *rank = source->rank;
    struct key_range keys = key_range(block);
    uint64_t kept_limit = key_limit(&keys, samples_to_keep(source, call)), compared_limit = 0;
    int32_t members = 0;
    for (size_t i = 0; i < RS_BLOCK_ITEMS(block, samples); i++) {
        const struct rs_wait_sample *sample = &block->samples[i];
        double seconds = rs_rank_seconds(rank, sample->ticks);
        add_up(sums, call, sample, seconds);
        if (sample->members > 0) {
            if (members != sample->members) {
                members = sample->members;
                compared_limit =
                    key_limit(&keys, rs_collectives_allowance(members, source->job->world_size));
            }
            if (sample->key > compared_limit)
                continue;
            rs_collectives_add(source->collectives, rank, call, sample);
        }
        if (sample->key <= kept_limit)
            keep(source, call, row, sample, seconds);
    }
    sums->count += keys.count;
    row->calls += fmax(keys.count, (double)block->offered);
}

/* The row's exact totals are used where they are those of the sampled sort of call. */
static void complete(struct rs_sampled_row *row, const struct rs_call *call,
                     const struct sums *sums)
{
    for (enum rs_wait_kind kind = 0; kind < RS_WAIT_KINDS; kind++)
        row->kind = sums->by_kind[kind] > sums->by_kind[row->kind] ? kind : row->kind;
    row->has_irregular_transfers = sums->irregular_seconds > sums->seconds / 2;
    /* Calls that were not offered: a receive from MPI_PROC_NULL takes no time, and a small send
     * takes a transfer's. */
    if (call->category == RS_CATEGORY_SEND)
        row->calls = fmax(row->calls, (double)call->count);
    double scale = row->calls / sums->count;
    if (scale == 1)
        row->seconds = fmin(call->time, sums->seconds);
    if (call->category == RS_CATEGORY_POLL) /* the last loop may have found nothing */
        row->unjudged += (float)(call->time - row->seconds);
    row->bytes = (double)call->bytes_recv + (double)call->bytes_sent;
    if (row->bytes == 0)
        row->bytes = sums->bytes * scale;
}

static double blocked_time(const struct rs_job *job, int32_t thread)
{
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    for (size_t i = 0; i < count; i++)
        if (threads[i].thread == thread)
            return threads[i].times[RS_ACTIVITY_BLOCKED];
    return 0;
}

/* A loop that spins or sleeps between its polls waits there too, but outside MPI. */
static double idle_between_polls(const struct source *source, const struct rs_call *call)
{
    if (call->empty_polls <= call->count / 2)
        return 0;
    double between = fmax(0, call->time_before - call->time_before_loops);
    return rs_spinning_time(call) > 0 ? between
                                      : fmin(between, blocked_time(source->job, call->thread));
}

/* Calls that seldom wait have no samples, and get a row only if they are too slow for transfers. */
static bool is_unexplained(const struct source *source, const struct rs_call *call, double idle)
{
    double least = least_unsampled * source->rank->wall_time;
    if (call->category == RS_CATEGORY_POLL)
        return call->empty_polls && call->time + idle > least;
    bool may_block = call->category == RS_CATEGORY_SEND ||
                     call->category == RS_CATEGORY_ONE_SIDED ||
                     call->traits & (RS_TRAIT_BLOCKING | RS_TRAIT_COLLECTIVE);
    if (!may_block || !(call->traits & RS_TRAIT_MPI) || call->category == RS_CATEGORY_FILE)
        return false;
    double bytes = (double)call->bytes_sent + (double)call->bytes_recv;
    double transfers =
        rs_slowest_transfer(false, 0) * (double)call->count + rs_slowest_transfer(true, bytes);
    return call->time > 2 * transfers && call->time > least;
}

static bool may_have_waited(const struct source *source, const struct rs_call *call, double idle)
{
    bool receives = call->category == RS_CATEGORY_RECEIVE || call->category == RS_CATEGORY_WAIT;
    return call->count &&
           (call->category == RS_CATEGORY_COLLECTIVE ||
            (receives && call->quality & RS_QUALITY_FOLDED) || is_unexplained(source, call, idle));
}

/* A call that never returned has no duration to compare. */
static void add_call_in_flight(const struct source *source)
{
    const struct rs_position *position = &source->rank->position;
    enum rs_category category = position->category;
    if (!position->call || (category != RS_CATEGORY_COLLECTIVE && category != RS_CATEGORY_SEND &&
                            category != RS_CATEGORY_RECEIVE && category != RS_CATEGORY_WAIT &&
                            category != RS_CATEGORY_ONE_SIDED))
        return;
    struct rs_sampled_row row = {.endpoint.position = source->position,
                                 .region = position->region,
                                 .function = position->call,
                                 .site = position->site,
                                 .kind = usual_kind(category),
                                 .seconds = position->time,
                                 .row_seconds = position->time};
    rs_spill_write(source->samples->spill, &row, sizeof row);
}

void rs_wait_samples_add(struct rs_wait_samples *samples, struct rs_totals *collectives,
                         const struct rs_job *job, const struct rs_rank *rank)
{
    struct source source = {samples, collectives, job, rank, (uint32_t)job->rank_count - 1};

    /* Several rows of the record can be one call site, as in an unrolled loop. */
    uint32_t *first = rs_allocate(rank->call_count + 1, sizeof *first);
    uint32_t *next = rs_allocate((size_t)rank->view->block_count + 1, sizeof *next);
    RS_VIEW_EACH (rank->view, RS_BLOCK_WAIT_SAMPLES, struct rs_wait_samples_block, block) {
        const struct rs_call *call = rs_rank_call(rank, block->call);
        if (call) {
            next[block->block.id] = first[call - rank->calls];
            first[call - rank->calls] = block->block.id;
        }
    }

    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        double idle = idle_between_polls(&source, call);
        if (call->listens || (!first[i] && !may_have_waited(&source, call, idle)))
            continue;
        struct rs_sampled_row row = {.endpoint = {source.position, rs_message_style(call)},
                                     .thread = call->thread,
                                     .region = call->region,
                                     .function = call->function,
                                     .site = call->place.site,
                                     .leading = call->thread == rank->leading_thread,
                                     .is_file_call = call->category == RS_CATEGORY_FILE,
                                     .work = (float)rank->work_time,
                                     .unjudged = (float)idle,
                                     .kind = usual_kind(call->category),
                                     .seconds = call->time,
                                     .row_seconds = call->time};
        struct sums sums = {0};
        for (uint32_t id = first[i]; id; id = next[id])
            add_block(
                &source, call,
                RS_VIEW_GET(rank->view, id, RS_BLOCK_WAIT_SAMPLES, struct rs_wait_samples_block),
                &row, &sums);
        if (sums.count > 0)
            complete(&row, call, &sums);
        else if (!may_have_waited(&source, call, idle))
            continue;
        rs_spill_write(samples->spill, &row, sizeof row);
        if (row.sample_count)
            rs_spill_write(samples->spill, samples->kept, row.sample_count * sizeof *samples->kept);
    }
    add_call_in_flight(&source);
    free(first);
    free(next);
}

bool rs_wait_samples_read(struct rs_wait_samples *samples, struct rs_sampled_row *row)
{
    return rs_spill_read(samples->spill, row, sizeof *row) &&
           (!row->sample_count || rs_spill_read(samples->spill, samples->kept,
                                                row->sample_count * sizeof *samples->kept));
}
