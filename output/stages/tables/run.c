/* How the job ran: the root attributes, the tables settings and positions, the summary's head. */
#include "base/command/memory.h"
#include "base/command/ranges.h"
#include "output/stages/stage.h"
#include "output/stages/tables/columns.h"
#include "output/summary/positions.h"

#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { HOSTS_LISTED = 100, GROUPS_SHOWN = 8, SECONDS_PER_HOUR = 3600 };

struct setting {
    rs_text name, value;
};

static const struct rs_column setting_columns[] = {
    RS_TEXT_COLUMN(struct setting, name, "the variable"),
    RS_TEXT_COLUMN(struct setting, value, "its value, in its clean spelling"),
};

/* Of these states, the first that a rank has is the job's ending. */
static const struct {
    const char *name, *explanation;
} endings[] = {
    {"running", "Snapshot: the job is still running."},
    {"aborted", "Incomplete: the job called MPI_Abort."},
    {"exited", "Incomplete: a rank exited without MPI_Finalize."},
    {"killed", "Incomplete: the job was killed, or crashed."},
    {"finalized", "Incomplete: the records of some ranks are missing."},
};

struct state {
    rs_text program, command, slurm;
    bool uses_mpi;
    size_t ending;
    double mpi_share;
    struct rs_index hosts;
    struct rs_positions *positions;
};

/* Looked up here, once, since each lookup may go to the site's directory server. */
static const char *user_of(const struct rs_view *first)
{
    const char *id = rs_view_fact(first, "uid");
    const struct passwd *user = id ? getpwuid((uid_t)strtoul(id, NULL, 10)) : NULL;
    return user ? user->pw_name : id;
}

static void write_facts(struct rs_job *job, const struct rs_view *first)
{
    static const char *const always[] = {"command", "program", "directory", "mpi_library"};
    static const char *const where_known[] = {
        "slurm_job",       "slurm_step",       "slurm_name",    "slurm_partition", "slurm_nodes",
        "slurm_array_job", "slurm_array_task", "slurm_cluster", "slurm_account"};
    for (size_t i = 0; i < RS_COUNT_OF(always); i++)
        rs_job_set_text(job, always[i], rs_view_fact(first, always[i]));
    rs_job_set_text(job, "user", user_of(first));
    for (size_t i = 0; i < RS_COUNT_OF(where_known); i++)
        if (rs_view_fact(first, where_known[i]))
            rs_job_set_text(job, where_known[i], rs_view_fact(first, where_known[i]));

    char date[sizeof "YYYY-MM-DDTHH:MM:SSZ"] = "";
    time_t start = first->header->start_unix_ns / 1000000000;
    struct tm utc;
    if (gmtime_r(&start, &utc))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &utc);
    rs_job_set_text(job, "date", date);
    rs_job_set_real(job, "date_fraction",
                    (double)(first->header->start_unix_ns % 1000000000) / 1e9);
    rs_job_set_text(job, "version", RS_VERSION);
    rs_job_set_text(job, "run", first->header->run);
    rs_job_set_integer(job, "world_size", job->world_size);
}

static void write_settings(struct rs_job *job, const struct rs_view *first)
{
    struct rs_index values = {.value_size = sizeof(struct setting)};
    RS_VIEW_EACH (first, RS_BLOCK_FACT, struct rs_fact_block, fact) {
        if (strncmp(fact->text, "RANKSCOPE_", strlen("RANKSCOPE_")) == 0)
            *(struct setting *)rs_index_at(&values, fact->text, strlen(fact->text)) =
                (struct setting){rs_intern(fact->text),
                                 rs_intern(rs_block_second_text(&fact->block, fact->text))};
    }
    struct rs_table *table =
        RS_JOB_TABLE(job, "settings", "the settings that rank 0 was given", setting_columns);
    for (uint32_t i = 0; i < values.count; i++)
        rs_table_append(table, (struct setting *)values.values + i);
    rs_index_free(&values);
}

static void take_facts(void *memory, struct rs_job *job, const struct rs_rank *first)
{
    if (!job->is_root || job->rank_count > 1)
        return;
    struct state *state = memory;
    const char *slurm_job = rs_view_fact(first->view, "slurm_job");
    const char *step = rs_view_fact(first->view, "slurm_step");
    if (slurm_job)
        state->slurm =
            rs_intern_format(" (Slurm job %s%s%s)", slurm_job, step ? "." : "", step ? step : "");
    state->program = rs_intern(rs_view_fact(first->view, "program"));
    state->command = rs_intern(rs_view_fact(first->view, "command"));
    state->uses_mpi = first->view->header->flags & RS_RECORD_USES_MPI;
    write_facts(job, first->view);
    write_settings(job, first->view);
}

static void add_rank(struct state *state, const struct rs_job *job,
                     const struct rs_rank_brief *rank)
{
    static const struct rs_position nowhere = {.peer = RS_PEER_NONE, .time = NAN};
    const struct rs_position *position = rs_job_position(job, rank->rank);
    rs_index_add(&state->hosts, &rank->host, sizeof rank->host);
    rs_positions_add(state->positions, rank->rank, rank->state, position ? position : &nowhere);
    for (size_t i = 0; position && i < state->ending; i++)
        if (strcmp(rs_string(rank->state), endings[i].name) == 0)
            state->ending = i;
}

static void write_hosts(const struct state *state, struct rs_job *job)
{
    char *hosts = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&hosts, &length));
    for (uint32_t i = 0; i < state->hosts.count && i < HOSTS_LISTED; i++)
        fprintf(out, "%s%s", i ? "," : "",
                rs_string(*(const rs_text *)rs_index_key(&state->hosts, i)));
    fclose(out);
    rs_job_set_text(job, "hosts", hosts);
    rs_job_set_integer(job, "host_count", state->hosts.count);
    free(hosts);
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    double mpi_time = 0, core_seconds = 0;
    state->ending = RS_COUNT_OF(endings) - 1;
    state->positions = rs_positions_begin(job->world_size);
    for (size_t i = 0; i < job->rank_count; i++) {
        add_rank(state, job, &job->ranks[i]);
        mpi_time += job->ranks[i].thread_mpi_time;
        core_seconds += job->ranks[i].wall_time * job->ranks[i].cores;
    }
    state->mpi_share = mpi_time / job->summed_wall_time;
    rs_job_set_real(job, "wall_time", job->wall_time);
    rs_job_set_real(job, "mpi_share", state->mpi_share);
    rs_job_set_real(job, "core_hours", core_seconds / SECONDS_PER_HOUR);
    rs_job_set_integer(job, "complete", job->complete);
    rs_job_set_text(job, "ending", endings[state->ending].name);
    rs_job_set_integer(job, "ranks_recorded", (int64_t)job->rank_count);
    char *missing = rs_positions_missing(state->positions, 0);
    rs_job_set_text(job, "missing_ranks", missing);
    free(missing);
    write_hosts(state, job);
    rs_positions_write(state->positions, job);
    if (!job->complete)
        rs_job_note(job, "ending", endings[state->ending].explanation);
}

static void print_rule(FILE *out)
{
    for (int i = 0; i < RS_SUMMARY_WIDTH; i++)
        fputc('=', out);
    fputc('\n', out);
}

/* A launcher kills the other ranks a moment after one has crashed. Ranks that die together differ
 * by a heartbeat, which grows with the run to a second. */
static void print_first_deaths(const struct rs_job *job, FILE *out)
{
    double least_gap = fmin(1.5, fmax(0.5, job->wall_time / 40)), first = INFINITY, next = INFINITY;
    for (size_t i = 0; i < job->rank_count; i++)
        first = fmin(first, job->ranks[i].wall_time);
    struct rs_ranges ranks = {0};
    bool are_killed = true;
    for (const struct rs_rank_brief *rank = job->ranks; rank < job->ranks + job->rank_count;
         rank++) {
        if (rank->wall_time > first + least_gap / 2) {
            next = fmin(next, rank->wall_time);
            continue;
        }
        rs_ranges_add(&ranks, rank->rank, rank->rank);
        are_killed &= strcmp(rs_string(rank->state), "killed") == 0;
    }
    if (are_killed && next > first + least_gap && 2 * ranks.members <= job->rank_count) {
        char *text = rs_ranges_text(&ranks, GROUPS_SHOWN);
        rs_print_wrapped(out, "  ",
                         "Rank%s %s ended %s before the others, so look there for the cause. A "
                         "crash itself is not recorded, and may be in another function.",
                         ranks.members > 1 ? "s" : "", text, rs_show_seconds(next - first).text);
        free(text);
    }
    rs_ranges_free(&ranks);
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    const struct state *state = memory;
    uint32_t hosts = state->hosts.count;
    char *share = state->uses_mpi
                      ? rs_format(", %s of it in MPI", rs_show_percent(state->mpi_share).text)
                      : rs_format("%s", "");
    print_rule(out);
    rs_print_wrapped(out, "Rankscope: ", "%.*s%s ran %s on %d rank%s, %u host%s%s",
                     RS_SUMMARY_WIDTH, rs_string(state->program), rs_string(state->slurm),
                     rs_show_seconds(job->wall_time).text, job->world_size,
                     job->world_size == 1 ? "" : "s", hosts, hosts == 1 ? "" : "s", share);
    rs_print_line(out, "Command:   %s", rs_string(state->command));
    print_rule(out);
    free(share);
    if (job->complete)
        return;
    fprintf(out, "\n%s Where the ranks %s:\n", endings[state->ending].explanation,
            state->ending == 0 ? "are" : "were");
    rs_positions_print(state->positions, GROUPS_SHOWN, out);
    print_first_deaths(job, out);
}

static void release(void *memory)
{
    struct state *state = memory;
    rs_index_free(&state->hosts);
    if (state->positions)
        rs_positions_free(state->positions);
}

const struct rs_stage rs_run_stage = {sizeof(struct state), .rank = take_facts, .end = end,
                                      .summary = summary, .release = release};
