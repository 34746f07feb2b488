/* The table ranks. Rows wait in a list, since other stages fill two columns late. */
#include "output/stages/analysis/waits.h"
#include "output/stages/stage.h"
#include "output/stages/tables/columns.h"

#include <math.h>

struct row {
    int32_t rank, pid, threads, current_peer;
    rs_text host, program, cpuset, state, current_call, current_site, current_region, current_path,
        quality, wait_quality;
    double wall_time, mpi_time, thread_mpi_time, wait_time, paused_time, current_time;
    uint64_t bytes_sent, bytes_recv, max_rss;
    unsigned flags, wait_flags;
    uint64_t file_bytes[2]; /* of those sent and received, the ones that are MPI-IO's */
};

static const struct rs_column columns[] = {
    RS_RANK_COLUMN(struct row),
    RS_TEXT_COLUMN(struct row, host, "the node's name"),
    RS_COLUMN(struct row, pid, "", "process id"),
    RS_TEXT_COLUMN(struct row, program, "the program's name"),
    RS_TEXT_COLUMN(struct row, cpuset, "CPUs that it may run on, in the system's numbers"),
    RS_TEXT_COLUMN(struct row, state, "finalized, running, aborted, exited or killed"),
    RS_COLUMN(struct row, wall_time, "s",
              "from MPI_Init to MPI_Finalize, or the last sign of life"),
    RS_COLUMN(struct row, mpi_time, "s", "all threads' time in MPI, without those two"),
    RS_COLUMN(struct row, thread_mpi_time, "s",
              "the same for the thread that has most, listeners aside"),
    RS_COLUMN(struct row, wait_time, "s", "the part spent waiting for late ranks: an estimate"),
    RS_TEXT_COLUMN(struct row, wait_quality,
                   "estimated, partial (a lower bound) or unavailable; also overrated, disturbed"),
    RS_COLUMN(struct row, paused_time, "s", "time under MPI_Pcontrol(0)"),
    RS_BYTES_COLUMNS(struct row),
    RS_COLUMN(struct row, max_rss, "B", "the most resident memory; -1 if unknown"),
    RS_COLUMN(struct row, threads, "", "threads that were measured"),
    RS_TEXT_COLUMN(struct row, current_call, "if it did not finalize, the call that it was in"),
    RS_TEXT_COLUMN(struct row, current_site, "where that call was made"),
    RS_TEXT_COLUMN(struct row, current_region, "the innermost open region"),
    RS_TEXT_COLUMN(struct row, current_path, "the file of a file call"),
    RS_COLUMN(struct row, current_peer, "", "whom the call names; -3 for any rank, -4 for none"),
    RS_COLUMN(struct row, current_time, "s", "time in that call or, outside one, since the last"),
    RS_QUALITY_COLUMN(struct row),
};

enum measure { WALL, MPI, SHARE, WAIT, PAUSED, SENT, RECEIVED, MEMORY, MEASURES };

static const struct {
    const char *label;
    struct rs_figure (*show)(double);
    unsigned doubts;
    bool adds_up, always;
} measures[MEASURES] = {
    [WALL] = {"wall time", rs_show_seconds, 0, false, true},
    [MPI] = {"time in MPI", rs_show_seconds, RS_QUALITY_TIME_SAMPLED | RS_QUALITY_UNSEEN, false,
             false},
    [SHARE] = {"MPI's share", rs_show_percent, RS_QUALITY_TIME_SAMPLED | RS_QUALITY_UNSEEN, false,
               false},
    [WAIT] = {"waiting (estimate)", rs_show_seconds, 0, false, false},
    [PAUSED] = {"paused", rs_show_seconds, 0, false, false},
    [SENT] = {"bytes sent", rs_show_bytes, RS_QUALITY_TOO_LOW, true, false},
    [RECEIVED] = {"bytes received", rs_show_bytes, RS_DOUBTFUL_BYTES, true, false},
    [MEMORY] = {"peak memory", rs_show_bytes, 0, true, false},
};

struct total {
    int32_t measure;
    unsigned quality;
    struct rs_spread spread;
};

static const struct rs_field fields[] = {
    RS_FIELD(struct total, measure, KEY),
    RS_FIELD(struct total, quality, OR),
    RS_SPREAD_FIELD(struct total, spread),
};

struct state {
    struct rs_table *table;
    struct rs_list *rows;
    struct rs_totals *totals;
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "ranks", "each rank that left a record", columns);
    state->rows = RS_JOB_LIST(job, struct row, RS_FOR_THIS_NODE);
    state->totals = RS_JOB_TOTALS(job, struct total, fields, RS_FOR_END);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct state *state = memory;
    const struct rs_record_header *header = rank->view->header;
    struct row row = {
        .rank = rank->rank,
        .pid = header->pid,
        .threads = rank->threads,
        .current_peer = rank->position.peer,
        .host = rank->host,
        .program = rs_intern(rs_view_fact(rank->view, "program")),
        .state = rank->state,
        .current_call = rank->position.call,
        .current_site = rank->position.site,
        .current_region = rank->position.region,
        .current_path = rank->position.path,
        .quality = rs_quality_text(rank->quality),
        .wall_time = rank->wall_time,
        .mpi_time = rank->mpi_time,
        .thread_mpi_time = rank->thread_mpi_time,
        .paused_time = rank->paused_time,
        .current_time = rank->position.time,
        .bytes_sent = rank->bytes_sent,
        .bytes_recv = rank->bytes_recv,
        .max_rss = header->max_rss ? header->max_rss : UINT64_MAX,
        .flags = rank->quality,
    };
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++)
        if (call->category == RS_CATEGORY_FILE) {
            row.file_bytes[0] += call->bytes_sent;
            row.file_bytes[1] += call->bytes_recv;
        }
    rs_list_add(state->rows, rank->rank, &row);
}

static void spread_row(struct state *state, const struct row *row)
{
    const double values[MEASURES] = {
        [WALL] = row->wall_time,
        [MPI] = row->thread_mpi_time,
        [SHARE] = row->thread_mpi_time / row->wall_time,
        [WAIT] = row->wait_time,
        [PAUSED] = row->paused_time,
        [SENT] = (double)row->bytes_sent - (double)row->file_bytes[0],
        [RECEIVED] = (double)row->bytes_recv - (double)row->file_bytes[1],
        [MEMORY] = row->max_rss == UINT64_MAX ? NAN : (double)row->max_rss,
    };
    for (int32_t measure = 0; measure < MEASURES; measure++)
        if (!isnan(values[measure]))
            rs_totals_add(state->totals, row->rank,
                          &(struct total){measure, measure == WAIT ? row->wait_flags : row->flags,
                                          rs_spread_of(row->rank, values[measure])});
}

static void write_rows(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    const struct rs_rank_brief *brief = job->ranks;
    RS_EACH (state->rows, struct row, row) {
        row->cpuset = brief->cpuset;
        row->wait_flags = rs_wait_doubts(job, (size_t)(brief - job->ranks));
        row->wait_time = brief++->wait_time;
        row->wait_quality = rs_wait_quality(row->wait_time, row->wait_flags);
        rs_table_append(state->table, row);
        spread_row(state, row);
    }
    rs_list_clear(state->rows);
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    const struct state *state = memory;
    static const char *const titles[] = {"Per rank", "min", "mean", "max", "on rank", "all ranks"};
    struct rs_grid *grid = job->rank_count > 1
                               ? rs_grid_begin("lrrrrr", titles)
                               : rs_grid_begin("lr", (const char *[]){"The rank", ""});
    for (int32_t i = 0; i < MEASURES; i++) {
        const struct total *total = rs_totals_find(state->totals, &i);
        if (!total || (total->spread.max <= 0 && !measures[i].always))
            continue;
        const struct rs_spread *spread = &total->spread;
        const double values[] = {spread->min, spread->mean, spread->max, spread->sum};
        struct rs_figure figures[RS_COUNT_OF(values)];
        for (size_t j = 0; j < RS_COUNT_OF(values); j++)
            figures[j] = rs_marked(measures[i].show(values[j]), total->quality, measures[i].doubts);
        const char *label = measures[i].label;
        if (i == WAIT && total->quality & RS_WAIT_PARTIAL)
            label = "waiting (at least)";
        rs_grid_row(grid, (const char *[]){label, figures[0].text, figures[1].text, figures[2].text,
                                           rs_show_rank(spread->max_rank).text,
                                           measures[i].adds_up ? figures[3].text : ""});
    }
    rs_grid_print(grid, out);
}

const struct rs_stage rs_ranks_stage = {sizeof(struct state), .begin = begin,
                                        .rank = add_rank,     .answered = write_rows,
                                        .summary = summary,   .summary_place = 30};
