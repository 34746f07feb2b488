/* Builds packed records by hand, with a clock of 10^9 ticks a second. Link rankscope_synthetic. */
#ifndef RS_TEST_OUTPUT_SYNTHETIC_H
#define RS_TEST_OUTPUT_SYNTHETIC_H

#include "base/formats/record.h"

#include <stddef.h>

#define SYNTHETIC_SECOND UINT64_C(1000000000)
#define SYNTHETIC_START (1000 * SYNTHETIC_SECOND)

/* A finished MPI rank on host "node0" that ran program "app" for `ticks` from SYNTHETIC_START, with
 * a row for thread 0. It has room for 64 MB and never moves, so set any field of it or of its
 * blocks afterwards. Its length is `used`. Release it with free. */
struct rs_record_header *synthetic_record(int rank, int world_size, uint64_t ticks);

/* Appends a zeroed block of any kind, all filled. */
void *synthetic_block(struct rs_record_header *record, unsigned kind, unsigned thread, size_t size);

/* Appends a block of `head_size` zeroed bytes and one or two strings; second may be NULL. */
void *synthetic_text(struct rs_record_header *record, unsigned kind, size_t head_size,
                     const char *first, const char *second);

void synthetic_fact(struct rs_record_header *record, const char *key, const char *value);

/* The thread's row, which is added if need be. */
struct rs_thread_row *synthetic_thread(struct rs_record_header *record, unsigned thread);

/* Each returns a new block's id. */
uint32_t synthetic_function(struct rs_record_header *record, const char *name,
                            enum rs_category category);
uint32_t synthetic_site(struct rs_record_header *record, const char *file, uint32_t line);
uint32_t synthetic_name(struct rs_record_header *record, const char *name);

/* Each adds a row of `count` equal entries that took `ticks` in all. A call also adds to its
 * thread's call_ticks. */
struct rs_region_row *synthetic_region(struct rs_record_header *record, unsigned thread,
                                       uint32_t parent, const char *name, uint64_t count,
                                       uint64_t ticks);
struct rs_call_row *synthetic_call(struct rs_record_header *record, unsigned thread,
                                   uint32_t function, uint32_t site, uint32_t region,
                                   uint64_t count, uint64_t ticks);

struct rs_pair_row *synthetic_pair(struct rs_record_header *record, int peer, uint64_t messages,
                                   uint64_t bytes);

/* Each has `count` zeroed items, for the caller to fill. */
struct rs_wait_samples_block *synthetic_samples(struct rs_record_header *record,
                                                const struct rs_call_row *call, size_t count);
struct rs_timeline_block *synthetic_timeline(struct rs_record_header *record, unsigned thread,
                                             uint64_t bin_ticks, size_t count);

#endif
