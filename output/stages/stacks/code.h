/* Samples summed by routine: the tables code, code_totals, line_totals and module_totals. */
#ifndef RS_OUTPUT_STAGES_STACKS_CODE_H
#define RS_OUTPUT_STAGES_STACKS_CODE_H

#include "output/stages/stacks/samples.h"
#include "output/stages/stage.h"

enum { RS_FEW_SAMPLES = 20 }; /* with fewer, chance can change a figure by half */

/* Seconds of CPU, and the samples that they come from. */
struct rs_code_times {
    double self_time, time, mpi_time; /* in itself; with its callees, outside MPI; and in MPI */
    uint64_t samples, all_samples;    /* of the first two */
};

struct rs_code_total {
    rs_text function, module;
    struct rs_code_times sum;
    struct rs_spread self, inclusive;
    unsigned flags; /* enum rs_quality */
    bool is_opaque; /* it has no symbol or is the C library's, so `caller` says more */
    /* From `end` on. Unlike a spread's, the least and the mean count ranks without a sample. */
    rs_text line, caller, quality;
    double least, mean, caller_time;
};

struct rs_module_total {
    rs_text module;
    struct rs_spread spread;
    uint64_t samples;
    rs_text quality;
};

struct rs_code_part {
    /* The job's from `shared` on, and with the most self time first from `end` on. */
    struct rs_totals *totals;
    struct rs_totals *modules; /* from `end` on, sorted likewise */

    struct rs_table *table;
    struct rs_totals *lines, *callers;
    struct rs_code_row *rows;   /* the rank's */
    struct rs_code_slot *slots; /* by routine */
    size_t row_count, row_capacity, slot_capacity;
    uint64_t turn;
};

void rs_code_begin(struct rs_code_part *code, struct rs_job *job);
void rs_code_add(struct rs_code_part *code, const struct rs_job *job,
                 const struct rs_samples *samples);

/* Time of a rank that belongs to no routine, for module_totals. */
void rs_code_add_rest(struct rs_code_part *code, int32_t rank, const char *name, double time);

void rs_code_end(struct rs_code_part *code, struct rs_job *job);
void rs_code_release(struct rs_code_part *code);

/* NULL for a routine that no rank of this node was seen in. */
struct rs_code_total *rs_code_total(const struct rs_code_part *code, uint32_t routine);

#endif
