/* The tables calls, function_totals and site_totals. */
#include "base/command/memory.h"
#include "output/reduce/spread.h"
#include "output/stages/stages.h"
#include "output/stages/tables/columns.h"

#include <stdlib.h>
#include <string.h>

enum { FUNCTIONS_SHOWN = 6, SITES_SHOWN = 5 };

struct row {
    int32_t rank, thread;
    rs_text region, function, site, caller, callers, quality;
    uint64_t count, bytes_sent, bytes_recv;
    double time, time_min, time_max, time_before;
};

struct total {
    rs_text function, site, caller, callers, quality;
    unsigned flags;
    enum rs_category category;
    struct rs_spread spread;
    uint64_t count, bytes_sent, bytes_recv;
    double time_before;
};

#define FUNCTION_COLUMN(row) RS_TEXT_COLUMN(row, function, "the function called, in C's spelling")
#define PLACE_COLUMNS(row) \
    RS_TEXT_COLUMN(row, site, "where it was called: file:line, or else module+offset"), \
        RS_TEXT_COLUMN(row, caller, "the function that holds the site"), \
        RS_TEXT_COLUMN(row, callers, "with RANKSCOPE_CALLERS, the frames above, innermost first")
#define COUNT_COLUMN(row) RS_COLUMN(row, count, "", "calls that returned")
#define BEFORE_COLUMN(row) \
    RS_COLUMN(row, time_before, "s", "time outside MPI in the stretches that these calls ended")

static const struct rs_column call_columns[] = {
    RS_RANK_COLUMN(struct row),
    RS_THREAD_COLUMN(struct row),
    RS_TEXT_COLUMN(struct row, region, "path of the innermost region; empty outside all"),
    FUNCTION_COLUMN(struct row),
    PLACE_COLUMNS(struct row),
    COUNT_COLUMN(struct row),
    RS_COLUMN(struct row, time, "s", "time in those calls"),
    RS_COLUMN(struct row, time_min, "s", "the shortest timed call"),
    RS_COLUMN(struct row, time_max, "s", "the longest timed call"),
    BEFORE_COLUMN(struct row),
    RS_BYTES_COLUMNS(struct row),
    RS_QUALITY_COLUMN(struct row),
};
static const struct rs_column function_columns[] = {
    FUNCTION_COLUMN(struct total),   COUNT_COLUMN(struct total),
    RS_SPREAD_COLUMNS(struct total), RS_BYTES_COLUMNS(struct total),
    RS_QUALITY_COLUMN(struct total),
};
static const struct rs_column site_columns[] = {
    FUNCTION_COLUMN(struct total),   PLACE_COLUMNS(struct total), COUNT_COLUMN(struct total),
    RS_SPREAD_COLUMNS(struct total), BEFORE_COLUMN(struct total), RS_BYTES_COLUMNS(struct total),
    RS_QUALITY_COLUMN(struct total),
};

struct state {
    struct rs_table *table;
    struct rs_index functions,
        sites; /* of struct total; after `end`, sorted and not to be searched */
    bool uses_mpi;
};

static void begin(void *memory, struct rs_job *job, const struct rs_rank *first)
{
    struct state *state = memory;
    state->table =
        RS_JOB_TABLE(job, "calls", "calls by thread, region, function and site", call_columns);
    state->functions.value_size = state->sites.value_size = sizeof(struct total);
    state->uses_mpi = first->view->header->flags & RS_RECORD_USES_MPI;
}

static void add_to_total(struct total *total, const struct rs_call *call)
{
    total->function = call->function;
    total->site = call->place.site;
    total->caller = call->place.caller;
    total->callers = call->place.callers;
    total->category = call->category;
    total->flags |= call->quality;
    total->count += call->count;
    total->bytes_sent += call->bytes_sent;
    total->bytes_recv += call->bytes_recv;
    total->time_before += call->time_before;
    rs_spread_add(&total->spread, call->rank, call->time);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct state *state = memory;
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (!call->count && !call->bytes_sent && !call->bytes_recv)
            continue;
        rs_table_append(state->table, &(struct row){
                                          .rank = call->rank,
                                          .thread = call->thread,
                                          .region = call->region,
                                          .function = call->function,
                                          .site = call->place.site,
                                          .caller = call->place.caller,
                                          .callers = call->place.callers,
                                          .quality = rs_quality_text(call->quality),
                                          .count = call->count,
                                          .bytes_sent = call->bytes_sent,
                                          .bytes_recv = call->bytes_recv,
                                          .time = call->time,
                                          .time_min = call->time_min,
                                          .time_max = call->time_max,
                                          .time_before = call->time_before,
                                      });
        const rs_text key[] = {call->function, call->place.site, call->place.caller,
                               call->place.callers};
        add_to_total(rs_index_at(&state->sites, key, sizeof key), call);
        struct total *function = rs_index_at(&state->functions, key, sizeof *key);
        add_to_total(function, call);
        function->flags &= ~(unsigned)RS_QUALITY_FOLDED; /* folding loses only the site */
    }
}

static int costliest_first(const void *left, const void *right)
{
    const struct total *a = left, *b = right;
    return (a->spread.sum < b->spread.sum) - (a->spread.sum > b->spread.sum);
}

static void write_totals(struct rs_index *index, struct rs_table *table)
{
    struct total *totals = index->values;
    for (uint32_t i = 0; i < index->count; i++) {
        rs_spread_close(&totals[i].spread);
        totals[i].quality = rs_quality_text(totals[i].flags);
    }
    if (index->count)
        qsort(totals, index->count, sizeof *totals, costliest_first);
    for (uint32_t i = 0; i < index->count; i++)
        rs_table_append(table, &totals[i]);
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    write_totals(&state->functions,
                 RS_JOB_TABLE(job, "function_totals", "each function over the job, costliest first",
                              function_columns));
    write_totals(&state->sites,
                 RS_JOB_TABLE(job, "site_totals", "each call site over the job, costliest first",
                              site_columns));
}

static struct rs_figure show_time(const struct total *total, double seconds)
{
    return rs_marked(rs_show_seconds(seconds), total->flags, RS_DOUBTFUL_TIME);
}

static struct rs_figure show_count(const struct total *total)
{
    return rs_marked(rs_show_count((double)total->count), total->flags, RS_DOUBTFUL_COUNT);
}

static struct rs_figure show_bytes(const struct total *total, uint64_t bytes, unsigned doubts)
{
    bool moved = bytes && total->category != RS_CATEGORY_ALLOCATION;
    return moved ? rs_marked(rs_show_bytes((double)bytes), total->flags, doubts)
                 : (struct rs_figure){"-"};
}

/* Start-up and shut-down are outside the wall time, so they have no share of it. */
static size_t pick(const struct rs_index *index, const struct total *picked[], size_t room,
                   size_t *available)
{
    const struct total *totals = index->values;
    *available = 0;
    for (uint32_t i = 0; i < index->count; i++)
        if (totals[i].category != RS_CATEGORY_LIFECYCLE && ++*available <= room)
            picked[*available - 1] = &totals[i];
    return *available < room ? *available : room;
}

static void print_functions(const struct state *state, const struct rs_job *job, FILE *out)
{
    const struct total *totals[FUNCTIONS_SHOWN];
    size_t available, shown = pick(&state->functions, totals, FUNCTIONS_SHOWN, &available);
    struct rs_title title = rs_title(state->uses_mpi ? "MPI functions" : "Calls", shown, available);
    struct rs_grid *grid =
        rs_grid_begin("lrrrrrrr", (const char *[]){title.text, "% wall", "mean/rank", "max",
                                                   "on rank", "calls", "sent", "received"});
    for (size_t i = 0; i < shown; i++) {
        const struct total *total = totals[i];
        rs_grid_row(grid, (const char *[]){
                              rs_string(total->function),
                              rs_show_percent(total->spread.sum / job->summed_wall_time).text,
                              show_time(total, total->spread.sum / (double)job->rank_count).text,
                              show_time(total, total->spread.max).text,
                              rs_show_rank(total->spread.max_rank).text,
                              show_count(total).text,
                              show_bytes(total, total->bytes_sent, RS_DOUBTFUL_COUNT).text,
                              show_bytes(total, total->bytes_recv, RS_DOUBTFUL_BYTES).text,
                          });
    }
    rs_grid_print(grid, out);
}

/* The line, its function and its callers; without a line, the function says more than the offset.
 */
static char *describe_site(const struct total *total)
{
    const char *site = rs_string(total->site), *caller = rs_string(total->caller);
    if (total->callers)
        return rs_format("%s < %s", site, rs_string(total->callers));
    if (!*caller)
        return rs_format("%s", site);
    const char *offset = strstr(site, "+0x");
    return offset ? rs_format("%s at %s", caller, offset + 1) : rs_format("%s in %s", site, caller);
}

static void print_sites(const struct state *state, const struct rs_job *job, FILE *out)
{
    const struct total *totals[SITES_SHOWN];
    size_t available, shown = pick(&state->sites, totals, SITES_SHOWN, &available);
    struct rs_grid *grid =
        rs_grid_begin("lrrrl", (const char *[]){rs_title("Call sites", shown, available).text,
                                                "% wall", "mean/rank", "calls", "called at"});
    for (size_t i = 0; i < shown; i++) {
        const struct total *total = totals[i];
        char *site = describe_site(total);
        rs_grid_row(grid, (const char *[]){
                              rs_string(total->function),
                              rs_show_percent(total->spread.sum / job->summed_wall_time).text,
                              show_time(total, total->spread.sum / (double)job->rank_count).text,
                              show_count(total).text,
                              site,
                          });
        free(site);
    }
    rs_grid_print(grid, out);
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    print_functions(memory, job, out);
    print_sites(memory, job, out);
}

static void release(void *memory)
{
    struct state *state = memory;
    rs_index_free(&state->functions);
    rs_index_free(&state->sites);
}

const struct rs_stage rs_calls_stage = {
    sizeof(struct state), begin, add_rank, end, summary, release};
