/* Each file's use by all ranks: the table file_totals, and the summary's section. */
#ifndef RS_OUTPUT_STAGES_IO_TOTALS_H
#define RS_OUTPUT_STAGES_IO_TOTALS_H

#include "output/stages/io/uses.h"
#include "output/stages/stage.h"

/* The columns of a row that has a `struct rs_file_figures figures`. */
/* clang-format off */
#define RS_FIGURE_COLUMN(row, member, units, description) \
    {#member, RS_COLUMN_TYPE(((row *)0)->figures.member), offsetof(row, figures.member), units, \
     description}
#define RS_FIGURE_COLUMNS(row) \
    RS_FIGURE_COLUMN(row, opens, "", "calls that opened it"), \
    RS_FIGURE_COLUMN(row, reads, "", "system calls, and MPI's file calls, that read"), \
    RS_FIGURE_COLUMN(row, writes, "", "the same, that wrote"), \
    RS_FIGURE_COLUMN(row, meta_calls, "", "opens, closes, seeks, locks, stats and their like"), \
    RS_FIGURE_COLUMN(row, bytes_read, "B", "by those reads"), \
    RS_FIGURE_COLUMN(row, bytes_written, "B", "by those writes"), \
    RS_FIGURE_COLUMN(row, read_time, "s", "in reads, summed over threads"), \
    RS_FIGURE_COLUMN(row, write_time, "s", "in writes and syncs"), \
    RS_FIGURE_COLUMN(row, meta_time, "s", "in meta_calls")
/* clang-format on */

struct rs_file_total {
    rs_text path;
    rs_text host; /* of a file on a node's own storage; else empty */
    rs_text file_system;
    rs_text example; /* of a family */
    uint32_t quality, files;
    struct rs_file_figures figures; /* those of RS_FIGURE_COLUMNS, and the examined bytes */
    struct rs_spread spread;        /* of rs_file_time */
};

/* Both are of struct rs_file_total. A family is the files whose paths differ only in digits. */
struct rs_file_totals {
    struct rs_totals *files, *families;
};

void rs_file_totals_begin(struct rs_file_totals *totals, struct rs_job *job);

/* Sorts the uses. In a large job, a rank's cheapest files are summed in "(other)". */
void rs_file_totals_add(struct rs_file_totals *totals, const struct rs_job *job,
                        const struct rs_rank *rank, struct rs_file_use *uses, size_t count);

void rs_file_totals_end(struct rs_file_totals *totals, struct rs_job *job);
void rs_file_totals_print(const struct rs_file_totals *totals, const struct rs_job *job, FILE *out);

/* From `end` on: the families, costliest first. */
const struct rs_totals *rs_file_families(const struct rs_job *job);

/* Such as "/data/out.0 and 3 like it". */
const char *rs_family_name(const struct rs_file_total *family);

#endif
