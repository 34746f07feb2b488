/* Adds sampled stacks to a record of test/output/synthetic.h. */
#ifndef RS_TEST_OUTPUT_SAMPLED_H
#define RS_TEST_OUTPUT_SAMPLED_H

#include "base/formats/stacks.h"

#include <stddef.h>

enum { SAMPLE_NS = 10000000 };

struct sampled {
    struct rs_record_header *record;
    struct rs_frames_block *frames;
    struct rs_stack_counts_block *counts;
    struct rs_sampled_thread_row *thread;
    uint32_t frame_count;
    const char *file;           /* of sampled_path; starts as "/home/app.py" */
    const char *outermost_file; /* if that frame has another */
};

/* With room for this many frames and as many counts. */
struct sampled sampled_begin(struct rs_record_header *record, size_t room);

/* Each returns the innermost frame's number. `names` are joined by ";", outermost first, and become
 * an interpreter's frames at line 7 of that file. */
uint32_t sampled_frame(struct sampled *sampled, struct rs_frame frame);
uint32_t sampled_path(struct sampled *sampled, const char *names);

/* Of thread 0, outside all regions and calls. */
struct rs_stack_count *sampled_count(struct sampled *sampled, uint32_t frame, uint64_t samples);

#endif
