#include "test/output/sampled.h"

#include "test/output/synthetic.h"

#include <stdlib.h>
#include <string.h>

struct sampled sampled_begin(struct rs_record_header *record, size_t room)
{
    struct sampled sampled = {.record = record, .file = "/home/app.py"};
    synthetic_fact(record, "stacks", "perf");
    sampled.frames = synthetic_block(record, RS_BLOCK_FRAMES, 0,
                                     sizeof *sampled.frames + room * sizeof(struct rs_frame));
    sampled.counts = synthetic_block(record, RS_BLOCK_STACK_COUNTS, 0,
                                     sizeof *sampled.counts + room * sizeof(struct rs_stack_count));
    sampled.thread = synthetic_block(record, RS_BLOCK_SAMPLED_THREAD, 0,
                                     sizeof *sampled.thread + 16 * sizeof(struct rs_frame));
    sampled.frames->block.filled = sizeof *sampled.frames;
    sampled.counts->block.filled = sizeof *sampled.counts;
    return sampled;
}

uint32_t sampled_frame(struct sampled *sampled, struct rs_frame frame)
{
    sampled->frames->frames[sampled->frame_count] = frame;
    sampled->frames->block.filled += sizeof frame;
    return ++sampled->frame_count;
}

uint32_t sampled_path(struct sampled *sampled, const char *names)
{
    char *copy = strdup(names), *rest = copy;
    uint32_t number = 0;
    for (const char *name; (name = strsep(&rest, ";"));) {
        const char *file =
            !number && sampled->outermost_file ? sampled->outermost_file : sampled->file;
        const struct rs_block *function =
            synthetic_text(sampled->record, RS_BLOCK_SCRIPT_FUNCTION, sizeof *function, name, file);
        number =
            sampled_frame(sampled, (struct rs_frame){7, function->id, number, RS_FRAME_SCRIPT});
    }
    free(copy);
    return number;
}

struct rs_stack_count *sampled_count(struct sampled *sampled, uint32_t frame, uint64_t samples)
{
    struct rs_block *block = &sampled->counts->block;
    struct rs_stack_count *count = (void *)((char *)block + block->filled);
    block->filled += sizeof *count;
    *count = (struct rs_stack_count){frame, .samples = samples, .nanoseconds = samples * SAMPLE_NS};
    sampled->thread->samples += samples;
    sampled->thread->sampled_ns += count->nanoseconds;
    sampled->thread->cpu_ns += count->nanoseconds;
    return count;
}
