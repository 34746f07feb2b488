/* A stage turns records into tables, findings and a part of the summary. Adding one takes a folder
 * beside this file and a line of stages.def; progress/stage.c is a small example.
 *
 * Stages run on every node at once, each on its own ranks, and the node with the lowest rank is the
 * root. A "node" has all the ranks of one host or more. A stage sends nothing itself. What has to
 * leave a node goes into a table, into totals (totals.h) or into a list (list.h), all of which it
 * makes in `begin`, the same on every node, and the job frees. */
#ifndef RS_OUTPUT_STAGES_STAGE_H
#define RS_OUTPUT_STAGES_STAGE_H

#include "output/merge/options.h"
#include "output/read/rank.h"
#include "output/reduce/list.h"
#include "output/reduce/spill.h"
#include "output/reduce/table.h"
#include "output/reduce/totals.h"

#include <stdio.h>

/* The little that the root gets of every rank. */
struct rs_rank_brief {
    int32_t rank;
    rs_text host, state;
    /* For stages to set, on the rank's node. The first and last become columns of `ranks`. */
    rs_text cpuset;
    float cores;      /* its share of the node's cores, for core_hours; starts as 1 */
    double wait_time; /* starts as NaN */
    double wall_time, mpi_time, thread_mpi_time;
};

struct rs_job {
    const struct rs_merge_options *options;
    bool is_root;
    int32_t world_size;
    /* This node's ranks so far, in order; from `end` on, the job's. It moves. A place in it is a
     * "position", which means nothing on another node. */
    struct rs_rank_brief *ranks;
    size_t rank_count;
    /* Of the whole job, from `shared` on. */
    size_t recorded; /* ranks */
    bool complete;
    double wall_time; /* the longest rank's */
    double summed_wall_time;
    /* Of the mean rank's time in MPI, the seconds for which a cause has been found. A `judge` adds
     * what it accounts for, so that later ones do not report the same time again. */
    double explained;
    size_t summary_rows;
};

/* In `summary`: how many rows of a ranked list there is room for. */
static inline size_t rs_job_rows(const struct rs_job *job, size_t wanted)
{
    return wanted < job->summary_rows ? wanted : job->summary_rows;
}

typedef void rs_step(void *state, struct rs_job *job);

/* Any step may be NULL. All stages take one step before any takes the next. */
struct rs_stage {
    size_t state_size; /* of the zeroed memory that the steps get */

    /* On every node. */
    rs_step *begin;
    void (*rank)(void *state, struct rs_job *job, const struct rs_rank *rank); /* in order */
    rs_step *node;     /* after its last rank */
    rs_step *shared;   /* what is RS_FOR_SHARED has come back */
    rs_step *answered; /* so has what is RS_FOR_ANSWERED, which may depend on the former */

    /* On the root, which now has all totals and lists. */
    rs_step *end;
    rs_step *judge; /* adds findings (findings.h) */
    /* Prints nothing, or sections that start with a blank line. It runs several times, until the
     * whole fits (output/summary/fit.h). */
    void (*summary)(void *state, const struct rs_job *job, FILE *out);
    int summary_place; /* from the head's 0 to the notes' 100 */

    /* On every node, last of all, also when the merge is given up: frees what the job does not. */
    void (*release)(void *state);
};

#define RS_STAGE(name) extern const struct rs_stage rs_##name##_stage;
#include "output/stages/stages.def"
#undef RS_STAGE

void *rs_job_state(const struct rs_job *job, const struct rs_stage *stage);

/* NULL if the rank is not among job->ranks. */
struct rs_rank_brief *rs_job_rank(const struct rs_job *job, int32_t rank);

/* From `end` on: where a rank was last seen, or NULL if it finalized. */
const struct rs_position *rs_job_position(const struct rs_job *job, int32_t rank);

/* A new table, which is in the file even without rows. One that is made in `begin` takes rows on
 * every node, up to `answered`: its first column is their rank, which must not fall. Later ones are
 * the root's alone. Here and below, the arguments must outlive the job. */
struct rs_table *rs_job_table(struct rs_job *job, const char *name, const char *description,
                              const struct rs_column *columns, size_t column_count);
#define RS_JOB_TABLE(job, name, description, columns) \
    rs_job_table(job, name, description, columns, RS_COUNT_OF(columns))

struct rs_totals *rs_job_totals(struct rs_job *job, size_t size, const struct rs_field *fields,
                                size_t field_count, enum rs_needed needed);
#define RS_JOB_TOTALS(job, row, fields, needed) \
    rs_job_totals(job, sizeof(row), fields, RS_COUNT_OF(fields), needed)

struct rs_list *rs_job_list(struct rs_job *job, size_t size, const struct rs_field *fields,
                            size_t field_count, enum rs_needed needed);
#define RS_JOB_LIST(job, item, needed) rs_job_list(job, sizeof(item), NULL, 0, needed)
#define RS_JOB_TEXT_LIST(job, item, fields, needed) \
    rs_job_list(job, sizeof(item), fields, RS_COUNT_OF(fields), needed)

/* Has a rank's items brought from the lists that travel next. Any number may be asked for. */
void rs_job_ask(struct rs_job *job, int32_t rank);

/* For what a node needs of each of its ranks again in a later step. */
struct rs_spill *rs_job_spill(struct rs_job *job);

/* Root attributes, for the root to set once. */
void rs_job_set_text(struct rs_job *job, const char *name, const char *value);
void rs_job_set_integer(struct rs_job *job, const char *name, int64_t value);
void rs_job_set_real(struct rs_job *job, const char *name, double value);

/* Adds to the `warnings` table and has it printed, once a topic. Call it up to `end`. */
void rs_job_warn(struct rs_job *job, int32_t rank, const char *topic, const char *text);

/* Adds to the table `notes`, once a topic: a judgement that reports show and never make again.
 * Call it in `end` or `judge`. The stage prints the text in its own part of the summary. */
void rs_job_note(struct rs_job *job, const char *topic, const char *text);

/* Has the summary explain these flags of enum rs_quality. */
void rs_job_note_quality(struct rs_job *job, unsigned quality);

#endif
