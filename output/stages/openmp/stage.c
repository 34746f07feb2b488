/* The tables parallel_regions and parallel_region_totals, and the summary's costliest constructs.
 */
#include "output/stages/activities/activities.h"
#include "output/stages/openmp/constructs.h"
#include "output/stages/tables/columns.h"
#include "output/symbols/routines.h"

#include <math.h>

/* A construct is shown if its threads wait for the first share of the core time, or if it takes the
 * second of the run. */
static const double least_waiting = 0.001, least_time = 0.05;
enum { SHOWN = 5 };

struct row {
    int32_t rank, threads;
    rs_text site, caller, quality;
    uint64_t count;
    double time, work_time, barrier_time, lock_time, imbalance_time;
    struct rs_spread spread;
};

#define PLACE_COLUMNS \
    RS_TEXT_COLUMN(struct row, site, "file:line of the construct, else module+offset"), \
        RS_TEXT_COLUMN(struct row, caller, "the function around it"), \
        RS_COLUMN(struct row, count, "", "how often it was entered"), \
        RS_COLUMN(struct row, threads, "", "of its largest team")
#define TEAM_COLUMNS \
    RS_COLUMN(struct row, work_time, "s", "summed over threads: all but their waits in OpenMP"), \
        RS_COLUMN(struct row, barrier_time, "s", \
                  "summed over threads: waiting to start, at barriers and for tasks"), \
        RS_COLUMN(struct row, lock_time, "s", \
                  "summed over threads: waiting for locks, critical and ordered sections"), \
        RS_COLUMN(struct row, imbalance_time, "s", \
                  "the part of that waiting which is due to uneven work"), \
        RS_QUALITY_COLUMN(struct row)

static const struct rs_column columns[] = {
    RS_RANK_COLUMN(struct row),
    PLACE_COLUMNS,
    RS_COLUMN(struct row, time, "s", "from its start to its end, on the thread that met it"),
    TEAM_COLUMNS,
};
static const struct rs_column total_columns[] = {PLACE_COLUMNS, RS_SPREAD_COLUMNS(struct row),
                                                 TEAM_COLUMNS};

/* POP's model of threads, in seconds summed over those that have been in teams. */
struct losses {
    int32_t ranks, most_threads;
    double time, serial, imbalance, scheduling;
};

static const struct rs_field loss_fields[] = {
    RS_FIELD(struct losses, ranks, SUM),     RS_FIELD(struct losses, most_threads, MOST),
    RS_FIELD(struct losses, time, SUM),      RS_FIELD(struct losses, serial, SUM),
    RS_FIELD(struct losses, imbalance, SUM), RS_FIELD(struct losses, scheduling, SUM),
};

struct efficiency {
    int32_t rank, threads;
    double serialisation, load_balance, scheduling, efficiency;
};

static const struct rs_column efficiency_columns[] = {
    RS_RANK_COLUMN(struct efficiency),
    RS_COLUMN(struct efficiency, threads, "",
              "in its teams; those that replace one another count once"),
    /* Reports show these descriptions beside the figures. */
    RS_COLUMN(struct efficiency, serialisation, "",
              "what is left after threads idle between parallel regions. Low: much code is serial"),
    RS_COLUMN(struct efficiency, load_balance, "",
              "what is left of that after threads wait for a region's busiest. Low: uneven work"),
    RS_COLUMN(struct efficiency, scheduling, "",
              "what is left of that after even the busiest waits. Low: tiny regions, barriers or "
              "locks"),
    RS_COLUMN(struct efficiency, efficiency, "",
              "the share of the threads' time in which they do not idle in OpenMP"),
};

struct state {
    struct rs_table *table, *efficiencies;
    struct rs_totals *of_rank, *of_job, *losses;
};

const struct rs_totals *rs_constructs_of_rank(const struct rs_job *job)
{
    return ((const struct state *)rs_job_state(job, &rs_openmp_stage))->of_rank;
}

const struct rs_totals *rs_constructs_of_job(const struct rs_job *job)
{
    return ((const struct state *)rs_job_state(job, &rs_openmp_stage))->of_job;
}

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "parallel_regions", "an OpenMP construct on a rank", columns);
    state->efficiencies = RS_JOB_TABLE(job, "thread_efficiency",
                                       "POP's OpenMP efficiencies of a rank", efficiency_columns);
    state->of_rank = rs_constructs_new(job, RS_FOR_THIS_NODE);
    state->of_job = rs_constructs_new(job, RS_FOR_END);
    state->losses = RS_JOB_TOTALS(job, struct losses, loss_fields, RS_FOR_END);
}

static struct row row_of(const struct rs_construct *construct, int32_t rank)
{
    return (struct row){rank,
                        construct->threads,
                        construct->site,
                        construct->caller,
                        rs_quality_text(construct->quality),
                        construct->count,
                        construct->time,
                        construct->work_time,
                        construct->barrier_time,
                        construct->lock_time,
                        construct->imbalance_time,
                        construct->spread};
}

static double waiting_in(const struct rs_construct *construct)
{
    return construct->barrier_time + construct->lock_time;
}

static struct losses losses_of_rank(const struct rs_job *job, const struct rs_totals *constructs)
{
    struct losses losses = {.ranks = 1};
    double seats = 0, idle = 0, within = 0, uneven = 0;
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    for (const struct rs_thread_times *thread = threads; thread < threads + count; thread++)
        if (thread->seats > 0) {
            seats += thread->seats;
            losses.time += thread->life - thread->times[RS_ACTIVITY_PAUSED];
            idle += thread->times[RS_ACTIVITY_OPENMP];
        }
    RS_EACH (constructs, struct rs_construct, construct) {
        within += waiting_in(construct);
        uneven += construct->imbalance_time;
    }
    losses.most_threads = (int32_t)lround(seats);
    losses.serial = fmax(0, idle - within);
    losses.imbalance = fmin(uneven, idle - losses.serial);
    losses.scheduling = idle - losses.serial - losses.imbalance;
    return losses;
}

static struct efficiency efficiency_of(const struct losses *losses, int32_t rank)
{
    double parallel = losses->time - losses->serial, balanced = parallel - losses->imbalance;
    double useful = balanced - losses->scheduling;
    return (struct efficiency){rank,
                               losses->most_threads,
                               parallel / losses->time,
                               balanced / parallel,
                               useful / balanced,
                               useful / losses->time};
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    rs_totals_clear(state->of_rank);
    rs_constructs_read(state->of_rank, rank);
    if (!state->of_rank->count)
        return;
    RS_EACH (state->of_rank, struct rs_construct, construct) {
        struct row row = row_of(construct, rank->rank);
        rs_table_append(state->table, &row);
        construct->spread = rs_spread_of(rank->rank, construct->time);
        rs_totals_add(state->of_job, rank->rank, construct);
        rs_job_note_quality(job, construct->quality);
    }
    struct losses losses = losses_of_rank(job, state->of_rank);
    struct efficiency efficiency = efficiency_of(&losses, rank->rank);
    rs_table_append(state->efficiencies, &efficiency);
    rs_totals_add(state->losses, rank->rank, &losses);
}

static int by_waiting(const void *left, const void *right)
{
    double a = waiting_in(left), b = waiting_in(right);
    return (a < b) - (a > b);
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    struct rs_table *table = RS_JOB_TABLE(job, "parallel_region_totals",
                                          "an OpenMP construct, over all ranks", total_columns);
    rs_totals_sort(state->of_job, by_waiting);
    RS_EACH (state->of_job, struct rs_construct, construct) {
        struct row row = row_of(construct, 0);
        rs_table_append(table, &row);
    }
    if (!state->of_job->count)
        return;
    struct efficiency whole = efficiency_of(state->losses->items, 0);
    rs_job_set_real(job, "openmp_efficiency", whole.efficiency);
    rs_job_set_real(job, "openmp_serialisation", whole.serialisation);
    rs_job_set_real(job, "openmp_load_balance", whole.load_balance);
    rs_job_set_real(job, "openmp_scheduling", whole.scheduling);
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    const struct state *state = memory;
    const struct losses *losses = state->losses->items;
    if (losses->most_threads < 2)
        return;
    struct efficiency whole = efficiency_of(losses, 0);
    fprintf(out, "\nOpenMP efficiency %s = serialisation %s x load balance %s x scheduling %s\n",
            rs_show_percent(whole.efficiency).text, rs_show_percent(whole.serialisation).text,
            rs_show_percent(whole.load_balance).text, rs_show_percent(whole.scheduling).text);

    double core_time = 0, parallel = 0;
    for (unsigned activity = 0; activity < RS_ALL_ACTIVITIES; activity++)
        core_time += rs_core_time(job, activity);
    const struct rs_construct *constructs[SHOWN];
    size_t shown = 0;
    RS_EACH (state->of_job, const struct rs_construct, each) {
        parallel += each->time;
        if (shown < rs_job_rows(job, SHOWN) && (waiting_in(each) >= least_waiting * core_time ||
                                                each->time >= least_time * job->summed_wall_time))
            constructs[shown++] = each;
    }
    fprintf(out, "The serial share, outside all parallel regions, is %s of the run\n",
            rs_show_percent(fmax(0, 1 - parallel / job->summed_wall_time)).text);
    struct rs_title title = rs_title("Parallel regions", shown, state->of_job->count);
    struct rs_grid *grid =
        rs_grid_begin("prrrrrp", (const char *[]){title.text, "% wall", "entries", "threads",
                                                  "at barriers", "at locks", "at"});
    for (size_t i = 0; i < shown; i++) {
        const struct rs_construct *each = constructs[i];
        double all = each->work_time + waiting_in(each);
        const char *site = rs_string(each->site), *offset = strstr(site, "+0x");
        bool has_namesake = false;
        for (size_t j = 0; j < shown; j++)
            has_namesake |= j != i && constructs[j]->caller == each->caller;
        rs_grid_row(grid,
                    (const char *[]){each->caller ? rs_string(rs_short_name(each->caller)) : site,
                                     rs_show_percent(each->time / job->summed_wall_time).text,
                                     rs_show_count((double)each->count).text,
                                     rs_show_count(each->threads).text,
                                     rs_show_percent(each->barrier_time / all).text,
                                     rs_show_percent(each->lock_time / all).text,
                                     !each->caller || (offset && !has_namesake) ? ""
                                     : offset                                   ? offset + 1
                                                                                : site});
    }
    rs_grid_print(grid, out);
}

const struct rs_stage rs_openmp_stage = {sizeof(struct state), .begin = begin,
                                         .rank = add_rank,     .end = end,
                                         .summary = summary,   .summary_place = 32};
