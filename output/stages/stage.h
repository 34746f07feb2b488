/* A stage turns ranks, which it sees once each and in order, into tables and a part of the summary.
 * merge.c lists the stages. Any callback may be NULL. */
#ifndef RS_OUTPUT_STAGES_STAGE_H
#define RS_OUTPUT_STAGES_STAGE_H

#include "output/hdf5/table.h"
#include "output/merge/merge.h"
#include "output/read/rank.h"
#include "output/reduce/spill.h"

#include <stdio.h>

/* The little that is kept of every rank until the end. */
struct rs_rank_brief {
    int32_t rank;
    rs_text host;
    double wall_time, mpi_time, thread_mpi_time;
    /* For stages to set, by the end of their `end`. The first two become columns of `ranks`. */
    double wait_time; /* starts as NaN */
    rs_text cpuset;
    float cores; /* its share of the node's cores, for core_hours; starts as 1 */
};

struct rs_job {
    const struct rs_merge_options *options;
    int32_t world_size;
    struct rs_rank_brief *ranks; /* so far, in order: the last is the current one. It moves. */
    size_t rank_count;
    /* Known once the last rank has come. */
    bool complete;
    double wall_time; /* the longest rank's */
    double summed_wall_time;
};

struct rs_stage {
    size_t state_size; /* of the zeroed memory that the callbacks get */
    /* Just before the first rank, which it may look at for the run's facts. */
    void (*begin)(void *state, struct rs_job *job, const struct rs_rank *first);
    void (*rank)(void *state, struct rs_job *job, const struct rs_rank *rank);
    void (*end)(void *state, struct rs_job *job);
    /* After every stage's end. Prints nothing, or a section that starts with a blank line. */
    void (*summary)(void *state, const struct rs_job *job, FILE *out);
    /* Last of all, also when the merge is given up before `end`. */
    void (*release)(void *state);
};

/* Another stage's state. All exist before any `begin`. */
void *rs_job_state(const struct rs_job *job, const struct rs_stage *stage);

/* NULL if the rank has left no record, or has not come yet. */
struct rs_rank_brief *rs_job_rank(const struct rs_job *job, int32_t rank);

/* A new table, which is in the file even without rows. The arguments must outlive the job. */
struct rs_table *rs_job_table(struct rs_job *job, const char *name, const char *description,
                              const struct rs_column *columns, size_t column_count);
#define RS_JOB_TABLE(job, name, description, columns) \
    rs_job_table(job, name, description, columns, RS_COUNT_OF(columns))

struct rs_spill *rs_job_spill(struct rs_job *job);

/* Root attributes; set each once. */
void rs_job_set_text(struct rs_job *job, const char *name, const char *value);
void rs_job_set_integer(struct rs_job *job, const char *name, int64_t value);
void rs_job_set_real(struct rs_job *job, const char *name, double value);

/* Adds to the `warnings` table and has it printed, once a topic. Call it before `summary`. */
void rs_job_warn(struct rs_job *job, int32_t rank, const char *topic, const char *text);

/* Adds to the table `notes`, once a topic: a judgement that reports show and never make again.
 * Call it in `end`. The stage prints the text in its own part of the summary. */
void rs_job_note(struct rs_job *job, const char *topic, const char *text);

/* Has the summary explain these flags of enum rs_quality. */
void rs_job_note_quality(struct rs_job *job, unsigned quality);

#endif
