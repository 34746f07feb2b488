#include "core/sample.h"

#include "core/record.h"

static struct rs_sample *largest(struct rs_sample *samples)
{
    struct rs_sample *found = samples;
    for (struct rs_sample *sample = samples; sample < samples + RS_SAMPLES_PER_SITE; sample++)
        if (sample->key > found->key)
            found = sample;
    return found;
}

void rs_sample_keep(struct rs_thread *thread, struct rs_site *site, const struct rs_sample *sample)
{
    if (!site->samples) {
        const struct rs_samples_block initial = {
            .block = {.kind = RS_BLOCK_SAMPLES, .thread = thread->number},
            .call = site->id,
            .offered = 1};
        size_t capacity = sizeof initial + RS_SAMPLES_PER_SITE * sizeof *sample;
        site->samples = rs_record_append(&initial, sizeof initial, capacity, RS_ROOM_SAMPLES);
    }
    struct rs_samples_block *kept = site->samples;
    if (!kept) {
        site->sample_below = 0;
        return;
    }
    size_t count = (kept->block.filled - sizeof *kept) / sizeof *sample;
    if (count < RS_SAMPLES_PER_SITE) {
        kept->samples[count++] = *sample;
        __atomic_store_n(&kept->block.filled, kept->block.filled + sizeof *sample,
                         __ATOMIC_RELEASE);
    } else {
        *largest(kept->samples) = *sample;
    }
    if (count == RS_SAMPLES_PER_SITE)
        site->sample_below = largest(kept->samples)->key;
}
