/* The tables calls, function_totals and site_totals. */
#include "output/stages/stacks/stacks.h"
#include "output/stages/tables/columns.h"
#include "output/summary/sites.h"

enum { FUNCTIONS_SHOWN = 6, SITES_SHOWN = 5 };

static const double least_shown = 0.0005; /* of the wall time: less would print as 0.0% */

struct row {
    int32_t rank, thread;
    rs_text region, function, site, caller, callers, quality;
    uint64_t count, bytes_sent, bytes_recv;
    double time, time_min, time_max, time_before;
};

struct total {
    rs_text function, site, caller, callers; /* the key; of a function, the last three are empty */
    rs_text quality, sampled_callers;
    unsigned flags;
    enum rs_category category;
    struct rs_spread spread;
    uint64_t count, bytes_sent, bytes_recv;
    double time_before;
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct total, function, KEY), RS_TEXT_FIELD(struct total, site, KEY),
    RS_TEXT_FIELD(struct total, caller, KEY),   RS_TEXT_FIELD(struct total, callers, KEY),
    RS_FIELD(struct total, flags, OR),          RS_SPREAD_FIELD(struct total, spread),
    RS_FIELD(struct total, count, SUM),         RS_FIELD(struct total, bytes_sent, SUM),
    RS_FIELD(struct total, bytes_recv, SUM),    RS_FIELD(struct total, time_before, SUM),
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
    FUNCTION_COLUMN(struct total),
    PLACE_COLUMNS(struct total),
    COUNT_COLUMN(struct total),
    RS_SPREAD_COLUMNS(struct total),
    BEFORE_COLUMN(struct total),
    RS_BYTES_COLUMNS(struct total),
    RS_QUALITY_COLUMN(struct total),
    RS_TEXT_COLUMN(struct total, sampled_callers,
                   "whom the site works for, if `caller` is a layer"),
};

struct state {
    struct rs_table *table;
    struct rs_totals *functions, *sites;
    bool uses_mpi;
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table =
        RS_JOB_TABLE(job, "calls", "calls by thread, region, function and site", call_columns);
    state->functions = RS_JOB_TOTALS(job, struct total, fields, RS_FOR_END);
    state->sites = RS_JOB_TOTALS(job, struct total, fields, RS_FOR_END);
}

static void add_to_totals(struct state *state, const struct rs_call *call)
{
    struct total total = {.function = call->function,
                          .flags = call->quality & ~(unsigned)RS_QUALITY_FOLDED,
                          .category = call->category,
                          .spread = rs_spread_of(call->rank, call->time),
                          .count = call->count,
                          .bytes_sent = call->bytes_sent,
                          .bytes_recv = call->bytes_recv,
                          .time_before = call->time_before};
    rs_totals_add(state->functions, call->rank, &total);
    total.site = call->place.site;
    total.caller = call->place.caller;
    total.callers = call->place.callers;
    total.flags = call->quality; /* folding loses only the site */
    rs_totals_add(state->sites, call->rank, &total);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    if (job->rank_count == 1)
        state->uses_mpi = rank->view->header->flags & RS_RECORD_USES_MPI;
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
        add_to_totals(state, call);
    }
}

static int costliest_first(const void *left, const void *right)
{
    const struct total *a = left, *b = right;
    return (a->spread.sum < b->spread.sum) - (a->spread.sum > b->spread.sum);
}

static void write_totals(struct rs_totals *totals, struct rs_table *table)
{
    rs_totals_sort(totals, costliest_first);
    RS_EACH (totals, struct total, total) {
        total->quality = rs_quality_text(total->flags);
        rs_table_append(table, total);
    }
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    RS_EACH (state->sites, struct total, total)
        total->sampled_callers = rs_callers_of(&rs_stacks(job)->callers, total->site).text;
    write_totals(state->functions,
                 RS_JOB_TABLE(job, "function_totals", "each function over the job, costliest first",
                              function_columns));
    write_totals(state->sites,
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
static size_t pick(const struct rs_totals *totals, const struct rs_job *job,
                   const struct total *picked[], size_t wanted, size_t *available)
{
    size_t shown = 0;
    *available = 0;
    RS_EACH (totals, const struct total, total) {
        if (total->category == RS_CATEGORY_LIFECYCLE)
            continue;
        ++*available;
        if (shown < rs_job_rows(job, wanted) &&
            total->spread.sum >= least_shown * job->summed_wall_time)
            picked[shown++] = total;
    }
    return shown;
}

/* The titles of the two columns of bytes. */
static const char *const *byte_titles(const struct total *const totals[], size_t count)
{
    static const char *const titles[][2] = {
        {"sent", "received"}, {"written", "read"}, {"sent/written", "received/read"}};
    bool has_files = false, has_messages = false;
    for (size_t i = 0; i < count; i++)
        if (totals[i]->bytes_sent || totals[i]->bytes_recv)
            *(totals[i]->category == RS_CATEGORY_FILE ? &has_files : &has_messages) = true;
    return titles[has_files ? 1 + has_messages : 0];
}

static void print_functions(const struct state *state, const struct rs_job *job, FILE *out)
{
    const struct total *totals[FUNCTIONS_SHOWN];
    size_t available, shown = pick(state->functions, job, totals, FUNCTIONS_SHOWN, &available);
    struct rs_title title = rs_title(state->uses_mpi ? "MPI functions" : "Calls", shown, available);
    const char *const *bytes = byte_titles(totals, shown);
    struct rs_grid *grid =
        rs_grid_begin("lrrrrrrr", (const char *[]){title.text, "% wall", "mean/rank", "max",
                                                   "on rank", "calls", bytes[0], bytes[1]});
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

static void print_sites(const struct state *state, const struct rs_job *job, FILE *out)
{
    const struct total *totals[SITES_SHOWN];
    size_t available, shown = pick(state->sites, job, totals, SITES_SHOWN, &available);
    struct rs_grid *grid =
        rs_grid_begin("lrrrl", (const char *[]){rs_title("Call sites", shown, available).text,
                                                "% wall", "mean/rank", "calls", "called at"});
    struct rs_shown_site sites[SITES_SHOWN];
    for (size_t i = 0; i < shown; i++)
        sites[i] = (struct rs_shown_site){totals[i]->function, totals[i]->site, totals[i]->caller,
                                          totals[i]->callers, totals[i]->sampled_callers};
    for (size_t i = 0; i < shown; i++) {
        const struct total *total = totals[i];
        rs_grid_row(grid, (const char *[]){
                              rs_string(total->function),
                              rs_show_percent(total->spread.sum / job->summed_wall_time).text,
                              show_time(total, total->spread.sum / (double)job->rank_count).text,
                              show_count(total).text,
                              rs_string(rs_site_label(sites, shown, i)),
                          });
    }
    rs_grid_print(grid, out);
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    print_functions(memory, job, out);
    print_sites(memory, job, out);
}

const struct rs_stage rs_calls_stage = {sizeof(struct state), .begin = begin,
                                        .rank = add_rank,     .end = end,
                                        .summary = summary,   .summary_place = 40};
