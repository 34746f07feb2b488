/* Makes up a run of ten seconds with stacks, files and activities, and checks its findings. */
#ifndef RS_TEST_ANALYSIS_KINDS_H
#define RS_TEST_ANALYSIS_KINDS_H

#include "base/formats/io.h"
#include "test/analysis/near.h"
#include "test/analysis/simulation.h"
#include "test/output/sampled.h"

#include <limits.h>

#define SECOND SYNTHETIC_SECOND

extern struct simulation *run;
extern struct sampled samples[MOST_RANKS];
extern char program[PATH_MAX];
extern struct profile *profile; /* of the latest run that has ended */

typedef void routine(void);
routine dgemm_, dgemm_kernel, for_read_seq_lis, for_write_seq_fmt, H5Dwrite_rows, load_mesh,
    save_field, solve;

struct rs_record_header *record_of(int rank);

void begin(int ranks);

/* Rank 0 works for ten seconds and the others for `others`; then all meet. */
void play(double others);

/* `kinds` are those of all findings, in order; the rest is of the first. */
void expect(const char *kinds, const char *ranks, double seconds, const char *words);

void expect_none(const char *words);

void expect_column(const char *column, const char *text);

uint32_t module_named(int rank, const char *path);

void sample(int rank, routine *caller, routine *callee, double seconds);

struct rs_file_use_row *use(int rank, const char *path);

struct rs_file_use_row *transfer(int rank, const char *path, enum rs_io_way way, uint64_t calls,
                                 uint64_t each, double seconds);

/* A thread's seconds outside calls. */
void schedule(int rank, unsigned thread, uint64_t running, uint64_t asleep, uint64_t ready);

/* The main thread, free to run on all of its node's cores. */
uint64_t *place(int rank, int cores, uint64_t running, uint64_t ready);

void allocate(int rank, uint64_t peak_percent);

#endif
