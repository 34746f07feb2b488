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

void rs_wait_sample_keep(struct rs_thread *thread, struct rs_site *site,
                         const struct rs_wait_sample *sample)
{
    if (!site->samples) {
        const struct rs_wait_samples_block initial = {
            .block = {.kind = RS_BLOCK_WAIT_SAMPLES, .thread = thread->number},
            .call = site->id,
            .offered = 1};
        size_t capacity = sizeof initial + RS_WAIT_SAMPLES_PER_SITE * sizeof *sample;
        site->samples = rs_record_append(&initial, sizeof initial, capacity, RS_ROOM_WAIT_SAMPLES);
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
