/* File I/O: the tables files, file_sizes and file_regions. */
#include "output/stages/io/totals.h"
#include "output/stages/tables/columns.h"

#include <math.h>

struct row {
    int32_t rank;
    rs_text path, region, file_system, quality;
    double sequential, text_share;
    struct rs_file_figures figures;
};

#define PATH_COLUMN(row) \
    RS_TEXT_COLUMN(row, path, "absolute; or a sum: a directory and *, or a name in parentheses")

static const struct rs_column file_columns[] = {
    RS_RANK_COLUMN(struct row),
    PATH_COLUMN(struct row),
    RS_TEXT_COLUMN(struct row, file_system, "its type; empty if unknown"),
    RS_FIGURE_COLUMNS(struct row),
    RS_FIGURE_COLUMN(struct row, mpi_requests, "", "of reads and writes, those that are MPI's"),
    RS_FIGURE_COLUMN(struct row, system_reads, "", "system calls that read, MPI's own included"),
    RS_FIGURE_COLUMN(struct row, system_writes, "", "the same, that wrote"),
    RS_FIGURE_COLUMN(struct row, system_bytes_read, "B", "by system_reads"),
    RS_FIGURE_COLUMN(struct row, system_bytes_written, "B", "by system_writes"),
    RS_COLUMN(struct row, sequential, "", "the share of those that began where the last ended"),
    RS_COLUMN(struct row, text_share, "",
              "the share of ASCII text in the first 4 KiB read and written"),
    RS_QUALITY_COLUMN(struct row),
};

static const struct rs_column region_columns[] = {
    RS_RANK_COLUMN(struct row),
    RS_TEXT_COLUMN(struct row, region, "the innermost open region's path"),
    PATH_COLUMN(struct row),
    RS_FIGURE_COLUMNS(struct row),
    RS_QUALITY_COLUMN(struct row),
};

struct size_row {
    int32_t rank;
    rs_text path;
    int64_t min_bytes, max_bytes;
    uint64_t reads, writes;
};

static const struct rs_column size_columns[] = {
    RS_RANK_COLUMN(struct size_row),
    PATH_COLUMN(struct size_row),
    RS_COLUMN(struct size_row, min_bytes, "B", "the least size in the class"),
    RS_COLUMN(struct size_row, max_bytes, "B", "the greatest"),
    RS_COLUMN(struct size_row, reads, "", "that moved so many bytes"),
    RS_COLUMN(struct size_row, writes, "", "the same"),
};

struct io {
    struct rs_table *files, *regions, *sizes;
    struct rs_file_totals totals;
};

const struct rs_totals *rs_file_families(const struct rs_job *job)
{
    return ((const struct io *)rs_job_state(job, &rs_io_stage))->totals.families;
}

static void begin(void *state, struct rs_job *job)
{
    struct io *io = state;
    io->files = RS_JOB_TABLE(job, "files", "a rank's use of a file", file_columns);
    io->regions =
        RS_JOB_TABLE(job, "file_regions", "a rank's use of a file in a region", region_columns);
    io->sizes = RS_JOB_TABLE(job, "file_sizes", "a rank's requests to a file, of one size class",
                             size_columns);
    rs_file_totals_begin(&io->totals, job);
}

static void append_uses(struct rs_table *table, int32_t rank, const struct rs_index *uses)
{
    for (uint32_t index = 0; index < uses->count; index++) {
        const struct rs_file_use *use = (struct rs_file_use *)uses->values + index;
        double calls = (double)use->figures.system_reads + (double)use->figures.system_writes;
        rs_table_append(table,
                        &(struct row){rank, use->path, use->region, use->file_system,
                                      rs_quality_text(use->quality),
                                      calls > 0 ? 1 - (double)use->figures.seeks / calls : NAN,
                                      rs_text_share(&use->figures), use->figures});
    }
}

static void append_sizes(struct rs_table *table, int32_t rank, const struct rs_file_use *use)
{
    int64_t least = 0;
    for (size_t size = 0; size < RS_REQUEST_CLASSES; size++) {
        int64_t most = size + 1 < RS_REQUEST_CLASSES ? (INT64_C(256) << 4 * size) - 1 : INT64_MAX;
        struct size_row row = {rank,
                               use->path,
                               least,
                               most,
                               use->figures.sizes[RS_READ][size],
                               use->figures.sizes[RS_WRITE][size]};
        if (row.reads || row.writes)
            rs_table_append(table, &row);
        least = INT64_C(256) << 4 * size;
    }
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct io *io = state;
    struct rs_index uses = rs_file_uses(rank, false), in_regions = rs_file_uses(rank, true);
    append_uses(io->files, rank->rank, &uses);
    append_uses(io->regions, rank->rank, &in_regions);
    for (uint32_t index = 0; index < uses.count; index++)
        append_sizes(io->sizes, rank->rank, (struct rs_file_use *)uses.values + index);
    rs_file_totals_add(&io->totals, job, rank, uses.values, uses.count);
    rs_index_free(&uses);
    rs_index_free(&in_regions);
}

static void end(void *state, struct rs_job *job)
{
    rs_file_totals_end(&((struct io *)state)->totals, job);
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    rs_file_totals_print(&((struct io *)state)->totals, job, out);
}

const struct rs_stage rs_io_stage = {sizeof(struct io), .begin = begin,     .rank = add_rank,
                                     .end = end,        .summary = summary, .summary_place = 45};
