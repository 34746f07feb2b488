#include "core/wait_sample.h"

#include "core/record.h"

/* A full block is a heap with the largest key first. Puts `sample` at or below the gap. */
static void sink(struct rs_wait_sample *heap, size_t gap, struct rs_wait_sample sample)
{
    for (size_t child; (child = 2 * gap + 1) < RS_WAIT_SAMPLES_PER_SITE; gap = child) {
        child += child + 1 < RS_WAIT_SAMPLES_PER_SITE && heap[child + 1].key > heap[child].key;
        if (heap[child].key <= sample.key)
            break;
        heap[gap] = heap[child];
    }
    heap[gap] = sample;
}

static void keep(struct rs_thread *thread, struct rs_site *site,
                 const struct rs_wait_sample *sample)
{
    if (!site->samples) {
        const struct rs_wait_samples_block initial = {
            .block = {.kind = RS_BLOCK_WAIT_SAMPLES, .thread = thread->number},
            .call = site->id,
            .offered = *site->offered};
        size_t capacity = sizeof initial + RS_WAIT_SAMPLES_PER_SITE * sizeof *sample;
        site->samples = rs_record_append(&initial, sizeof initial, capacity, RS_ROOM_WAIT_SAMPLES);
        if (site->samples)
            site->offered = &site->samples->offered;
    }
    struct rs_wait_samples_block *kept = site->samples;
    if (!kept) {
        site->sample_below = 0;
        return;
    }
    size_t count = (kept->block.filled - sizeof *kept) / sizeof *sample;
    if (count < RS_WAIT_SAMPLES_PER_SITE) {
        kept->samples[count++] = *sample;
        __atomic_store_n(&kept->block.filled, kept->block.filled + sizeof *sample,
                         __ATOMIC_RELEASE);
        if (count < RS_WAIT_SAMPLES_PER_SITE)
            return;
        for (size_t parent = count / 2; parent-- > 0;)
            sink(kept->samples, parent, kept->samples[parent]);
    } else {
        sink(kept->samples, 0, *sample);
    }
    site->sample_below = kept->samples[0].key;
}

/* Of offers that are each taken with the chance below / 2^64, how many pass before one is. The mean
 * is right, which is all that a fair sample needs, but the distribution is uniform. */
static int64_t draw_skip(struct rs_thread *thread, uint64_t below)
{
    enum { FRACTION = 16 };
    uint64_t mean = ~below / (below >> FRACTION | 1);
    uint64_t skip = (unsigned __int128)mean * rs_thread_random(thread) >> 64;
    return (int64_t)((skip + (rs_thread_random(thread) >> (65 - FRACTION))) >> (FRACTION - 1));
}

void rs_wait_sample_message(struct rs_thread *thread, struct rs_site *site,
                            struct rs_wait_sample sample)
{
    sample.key = (unsigned __int128)site->skipped_below * rs_thread_random(thread) >> 64;
    if (sample.key < site->sample_below)
        keep(thread, site, &sample);
    site->skipped_below = site->sample_below;
    site->offers_to_skip = draw_skip(thread, site->sample_below);
}

struct rs_wait_sample rs_collective_sample(const struct rs_thread *thread,
                                           const struct rs_transfer *collective)
{
    return (struct rs_wait_sample){.key = rs_collective_key(collective->comm, collective->order),
                                   .bytes = collective->bytes,
                                   .members = collective->members,
                                   .peer = collective->peer,
                                   .came_from = thread->came_from,
                                   .outside_kiloticks = rs_outside_kiloticks(thread)};
}

void rs_wait_sample_collective(struct rs_thread *thread, struct rs_site *site, uint64_t ticks,
                               const struct rs_transfer *collective)
{
    struct rs_wait_sample sample = rs_collective_sample(thread, collective);
    sample.ticks = ticks;
    keep(thread, site, &sample);
}

void rs_wait_sample_offer(struct rs_thread *thread, struct rs_site *site,
                          struct rs_wait_sample sample)
{
    if (!sample.members) {
        if (rs_wait_sample_is_due(site))
            rs_wait_sample_message(thread, site, sample);
        return;
    }
    ++*site->offered;
    if (sample.key < site->sample_below)
        keep(thread, site, &sample);
}
