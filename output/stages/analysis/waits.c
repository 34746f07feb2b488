/* Waiting against transfer: the table waits, and ranks.wait_time. */
#include "output/stages/analysis/waits.h"

#include "base/command/memory.h"
#include "output/stages/analysis/blame.h"
#include "output/stages/analysis/wait_totals.h"

#include <math.h>
#include <stdlib.h>

static const double shortest_stall = 20e-6; /* a call's mean wait */
static const double nameless_wait = 0.01;   /* of a row's time: too little to name a late rank */
static const double notable_share = 0.1;    /* of a row's time: enough doubt to mark it */

struct row {
    int32_t rank, thread;
    rs_text region, function, site, kind;
    double time, wait_time;
    float missed_time;
    int32_t samples, late_rank;
    bool relayed;
    rs_text late_region, late_site, quality;
};

static const struct rs_column columns[] = {
    RS_COLUMN(struct row, rank, "", "the rank that waited"),
    RS_COLUMN(struct row, thread, "", "its thread; 0 is the main one"),
    RS_TEXT_COLUMN(struct row, region, "path of the innermost region; empty outside all"),
    RS_TEXT_COLUMN(struct row, function, "the call in which it waited"),
    RS_TEXT_COLUMN(struct row, site, "where that call is made"),
    RS_TEXT_COLUMN(struct row, kind, "collective, late_sender, late_receiver or one_sided"),
    RS_COLUMN(struct row, time, "s", "in these calls"),
    RS_COLUMN(struct row, wait_time, "s", "estimate of the part spent waiting for late ranks"),
    RS_COLUMN(struct row, missed_time, "s", "further time that may be waiting"),
    RS_COLUMN(struct row, samples, "", "how many calls, or loops of polls, the estimate rests on"),
    RS_COLUMN(struct row, late_rank, "", "the rank that caused most of it; -1 if none or unknown"),
    RS_COLUMN(struct row, relayed, "", "that rank has no more work, so may pass on a delay"),
    RS_TEXT_COLUMN(struct row, late_region, "the region that made it late; empty if none is known"),
    RS_TEXT_COLUMN(struct row, late_site, "the call site that ends the work that made it late"),
    RS_TEXT_COLUMN(struct row, quality, "estimated, sampled, overrated, partial or unavailable"),
};

static const struct rs_field stall_fields[] = {
    RS_TEXT_FIELD(struct rs_stall, site, KEY),
    RS_TEXT_FIELD(struct rs_stall, function, KEY),
    RS_TEXT_FIELD(struct rs_stall, late_region, KEY),
    RS_TEXT_FIELD(struct rs_stall, late_site, KEY),
    RS_FIELD(struct rs_stall, seconds, SUM),
    RS_FIELD(struct rs_stall, work, MOST),
};

/* The waiting in stalls, or in polls, by the rank that caused it. */
struct causes {
    struct rs_totals *of_node;
    struct rs_list *seconds; /* the same, on the way to the root */
    double *by_position;
};

struct waits {
    struct rs_job *job;
    struct rs_table *table;
    struct rs_wait_samples samples;
    struct rs_totals *collectives, *stalls;
    struct rs_messages messages;
    struct causes stall_causes, poll_causes;
    struct rs_wait_totals totals;
    struct rs_blame blame;
    struct rs_wait_verdict *verdicts; /* of the row at hand */
    size_t verdict_capacity;
};

static struct causes begin_causes(struct rs_job *job)
{
    return (struct causes){rs_charges_begin(job), RS_JOB_LIST(job, double, RS_FOR_END), NULL};
}

static void begin(void *state, struct rs_job *job)
{
    struct waits *waits = state;
    waits->job = job;
    waits->table = RS_JOB_TABLE(job, "waits", "a rank's waiting at one call site", columns);
    waits->samples.spill = rs_job_spill(job);
    waits->collectives = rs_collectives_begin(job);
    rs_messages_begin(&waits->messages, job);
    waits->stalls = RS_JOB_TOTALS(job, struct rs_stall, stall_fields, RS_FOR_END);
    waits->stall_causes = begin_causes(job);
    waits->poll_causes = begin_causes(job);
    rs_wait_totals_begin(&waits->totals, job);
    rs_blame_begin(&waits->blame, job);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct waits *waits = state;
    /* GASP keeps no samples. */
    if (!rank->call_count || rank->view->header->flags & RS_RECORD_USES_MPI)
        job->ranks[job->rank_count - 1].wait_time = 0;
    rs_wait_totals_add_rank(&waits->totals, job, rank);
    rs_wait_samples_add(&waits->samples, waits->collectives, job, rank);
}

static void learn_best_times(void *state, struct rs_job *job)
{
    struct waits *waits = state;
    struct rs_sampled_row row;
    for (rs_spill_seek(waits->samples.spill, 0); rs_wait_samples_read(&waits->samples, &row);)
        for (uint32_t i = 0; i < row.sample_count; i++)
            if (!waits->samples.kept[i].collective)
                rs_messages_add(&waits->messages, job, row.endpoint, &waits->samples.kept[i]);
    rs_messages_share(&waits->messages);
}

static struct rs_split judge(struct waits *waits, const struct rs_sampled_row *row)
{
    waits->verdicts = rs_reserve(waits->verdicts, &waits->verdict_capacity, row->sample_count + 1,
                                 sizeof *waits->verdicts);
    if (waits->job->world_size == 1 && !isnan(waits->job->ranks->wait_time))
        return (struct rs_split){.basis = RS_BASIS_WHOLE};
    for (uint32_t i = 0; i < row->sample_count; i++) {
        const struct rs_kept_sample *sample = &waits->samples.kept[i];
        waits->verdicts[i] =
            sample->collective
                ? rs_collectives_judge(waits->collectives, waits->job, row->endpoint.position,
                                       sample)
                : rs_messages_judge(&waits->messages, waits->job, row->endpoint, sample);
    }
    struct rs_split split = rs_split_row(row, waits->samples.kept, waits->verdicts);
    /* A rank that arrived late without our seeing it has worked for longer by as much. */
    if (row->is_file_call && split.basis == RS_BASIS_WHOLE)
        split.missed =
            fmin(split.missed, fmax(0, rs_most_work(&waits->totals) - row->work - split.wait));
    split.missed += row->unjudged;
    return split;
}

static struct rs_judged_row judged(const struct waits *waits, const struct rs_sampled_row *row,
                                   const struct rs_split *split)
{
    return (struct rs_judged_row){row, waits->samples.kept, waits->verdicts, split};
}

/* To say why a rank was late takes its work, which is on its own node. */
static void ask_for_culprits(void *state, struct rs_job *job)
{
    (void)job;
    struct waits *waits = state;
    struct rs_sampled_row row;
    rs_messages_take_shared(&waits->messages);
    for (rs_spill_seek(waits->samples.spill, 0); rs_wait_samples_read(&waits->samples, &row);) {
        struct rs_split split = judge(waits, &row);
        if (split.wait > nameless_wait * row.seconds)
            rs_blame_ask(&waits->blame, judged(waits, &row, &split));
    }
}

static bool is_stall(const struct rs_sampled_row *row, const struct rs_split *split)
{
    bool long_waits = split->wait >= shortest_stall * row->calls || split->unseen > split->wait / 2;
    return row->leading && long_waits && split->wait > row->seconds / 2;
}

static const char *quality(const struct rs_sampled_row *row, const struct rs_split *split)
{
    double notable = notable_share * row->row_seconds;
    if (split->basis == RS_BASIS_NONE)
        return "unavailable";
    if (split->basis == RS_BASIS_PARTIAL || split->missed > fmax(notable, split->wait / 4))
        return "partial";
    if (split->doubtful > fmax(notable, split->wait / 2))
        return "overrated";
    return split->extrapolated ? "sampled" : "estimated";
}

static void add_causes(struct causes *causes, const struct rs_blame *blame, int32_t rank)
{
    RS_EACH (blame->votes, struct rs_charge, votes)
        rs_totals_add(causes->of_node, rank, votes);
}

static void estimate_row(struct waits *waits, const struct rs_sampled_row *row)
{
    static const char *const kinds[RS_WAIT_KINDS] = {"collective", "late_sender", "late_receiver",
                                                     "one_sided"};
    int32_t rank = waits->job->ranks[row->endpoint.position].rank;
    struct rs_split split = judge(waits, row);
    struct rs_blamed blamed = {.late.rank = RS_NOBODY};
    if (split.wait > nameless_wait * row->seconds) {
        blamed = rs_blame_find(&waits->blame, judged(waits, row, &split));
        if (row->endpoint.style == RS_MESSAGE_POLLS) {
            add_causes(&waits->poll_causes, &waits->blame, rank);
        } else if (is_stall(row, &split)) {
            rs_totals_add(waits->stalls, rank,
                          &(struct rs_stall){row->site, row->function, blamed.late.region,
                                             blamed.late.site, row->kind, split.wait, row->work});
            add_causes(&waits->stall_causes, &waits->blame, rank);
        }
    }
    rs_table_append(waits->table,
                    &(struct row){rank, row->thread, row->region, row->function, row->site,
                                  rs_intern(kinds[row->kind]), row->row_seconds, split.wait,
                                  (float)split.missed, (int32_t)row->sample_count, blamed.late.rank,
                                  blamed.relayed, blamed.late.region, blamed.late.site,
                                  rs_intern(quality(row, &split))});
    rs_wait_totals_add_row(&waits->totals, row, &split);
}

static void send_causes(struct causes *causes)
{
    RS_EACH (causes->of_node, struct rs_charge, charge)
        rs_list_add(causes->seconds, charge->culprit.rank, &charge->seconds);
}

static void estimate(void *state, struct rs_job *job)
{
    struct waits *waits = state;
    struct rs_sampled_row row;
    for (rs_spill_seek(waits->samples.spill, 0); rs_wait_samples_read(&waits->samples, &row);)
        estimate_row(waits, &row);
    rs_wait_totals_settle(&waits->totals, job);
    send_causes(&waits->stall_causes);
    send_causes(&waits->poll_causes);
}

static void place_causes(struct causes *causes, const struct rs_job *job)
{
    causes->by_position = rs_allocate(job->rank_count, sizeof(double));
    for (size_t i = 0; i < causes->seconds->count; i++)
        causes->by_position[rs_job_rank(job, causes->seconds->ranks[i]) - job->ranks] +=
            ((double *)causes->seconds->items)[i];
}

static void end(void *state, struct rs_job *job)
{
    struct waits *waits = state;
    place_causes(&waits->stall_causes, job);
    place_causes(&waits->poll_causes, job);
    rs_wait_totals_end(&waits->totals, job);
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    const struct waits *waits = state;
    rs_wait_totals_print(&waits->totals, job, out);
}

static void release(void *state)
{
    struct waits *waits = state;
    free(waits->stall_causes.by_position);
    free(waits->poll_causes.by_position);
    free(waits->samples.kept);
    free(waits->verdicts);
}

const struct rs_stage rs_waits_stage = {
    sizeof(struct waits),       .begin = begin,       .rank = add_rank, .node = learn_best_times,
    .shared = ask_for_culprits, .answered = estimate, .end = end,       .summary = summary,
    .summary_place = 21,        .release = release};

static const struct waits *waits_of(const struct rs_job *job)
{
    return rs_job_state(job, &rs_waits_stage);
}

unsigned rs_wait_doubts(const struct rs_job *job, size_t position)
{
    return rs_wait_totals_doubts(&waits_of(job)->totals, position);
}

double rs_mean_stalled(const struct rs_job *job)
{
    double seconds = 0;
    RS_EACH (waits_of(job)->stalls, struct rs_stall, stall)
        seconds += stall->seconds;
    return seconds / (double)job->rank_count;
}

const double *rs_stalls_caused(const struct rs_job *job)
{
    return waits_of(job)->stall_causes.by_position;
}

const double *rs_polling_caused(const struct rs_job *job)
{
    return waits_of(job)->poll_causes.by_position;
}

struct rs_stall rs_stalls_worst(const struct rs_job *job, const rs_text *late_region, double work)
{
    const size_t site_key = offsetof(struct rs_stall, late_region);
    const struct rs_totals *stalls = waits_of(job)->stalls;
    struct rs_index sites = {.value_size = sizeof(double)};
    RS_EACH (stalls, struct rs_stall, stall)
        *(double *)rs_index_at(&sites, stall, site_key) += stall->seconds;
    struct rs_stall worst = {0};
    double worst_at_site = 0;
    RS_EACH (stalls, struct rs_stall, stall) {
        double at_site = *(double *)rs_index_at(&sites, stall, site_key);
        if ((!late_region || stall->late_region == *late_region) && stall->work >= work &&
            (at_site > worst_at_site ||
             (at_site == worst_at_site && stall->seconds > worst.seconds))) {
            worst = *stall;
            worst_at_site = at_site;
        }
    }
    rs_index_free(&sites);
    worst.seconds = worst_at_site;
    return worst;
}
