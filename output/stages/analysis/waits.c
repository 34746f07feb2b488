/* Waiting against transfer: the table waits, and ranks.wait_time. */
#include "output/stages/analysis/waits.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/stages/analysis/split.h"
#include "output/stages/analysis/work.h"

#include <math.h>
#include <stdlib.h>

static const double shortest_stall = 20e-6; /* a call's mean wait */
static const double nameless_wait = 0.01;   /* of a row's time: too little to name a late rank */

struct row {
    int32_t rank, thread;
    rs_text region, function, site, kind;
    double time, wait_time;
    int32_t late_rank;
    rs_text late_region, late_site, quality;
};

static const struct rs_column columns[] = {
    RS_COLUMN(struct row, rank, "", "the rank that waited"),
    RS_COLUMN(struct row, thread, "", "its thread; 0 is the main one"),
    RS_TEXT_COLUMN(struct row, region, "path of the innermost region; empty outside all"),
    RS_TEXT_COLUMN(struct row, function, "the call in which it waited"),
    RS_TEXT_COLUMN(struct row, site, "where that call is made"),
    RS_TEXT_COLUMN(struct row, kind, "collective, late_sender or late_receiver"),
    RS_COLUMN(struct row, time, "s", "in these calls"),
    RS_COLUMN(struct row, wait_time, "s", "estimate of the part spent waiting for late ranks"),
    RS_COLUMN(struct row, late_rank, "", "the rank that caused most of it; -1 if none or unknown"),
    RS_TEXT_COLUMN(struct row, late_region, "the region that made it late; empty if none is known"),
    RS_TEXT_COLUMN(struct row, late_site, "the call site that ends the work that made it late"),
    RS_TEXT_COLUMN(struct row, quality, "estimated, sampled, partial or unavailable"),
};

/* A part of a row's waiting, and whose fault it is. */
struct charge {
    struct rs_culprit culprit;
    double seconds;
};

static const struct rs_field stall_fields[] = {
    RS_TEXT_FIELD(struct rs_stall, site, KEY),
    RS_TEXT_FIELD(struct rs_stall, function, KEY),
    RS_TEXT_FIELD(struct rs_stall, late_region, KEY),
    RS_TEXT_FIELD(struct rs_stall, late_site, KEY),
    RS_FIELD(struct rs_stall, seconds, SUM),
};

static const struct rs_field charge_fields[] = {RS_FIELD(struct charge, culprit.rank, KEY),
                                                RS_FIELD(struct charge, seconds, SUM)};

struct waits {
    struct rs_job *job;
    struct rs_table *table;
    struct rs_wait_samples samples;
    struct rs_totals *collectives, *stalls;
    struct rs_messages messages;
    struct rs_totals *stall_charges; /* of this node's stalls, by culprit */
    struct rs_list *caused;          /* their seconds, on the way to the root */
    double *caused_by_position;

    /* Of the row at hand. */
    struct rs_wait_verdict *verdicts;
    size_t verdict_capacity;
    struct rs_list *charges;
    struct rs_totals *votes; /* the charges by culprit */
};

static void begin(void *state, struct rs_job *job)
{
    struct waits *waits = state;
    waits->job = job;
    waits->table = RS_JOB_TABLE(job, "waits", "a rank's waiting at one call site", columns);
    waits->samples.spill = rs_job_spill(job);
    waits->collectives = rs_collectives_begin(job);
    rs_messages_begin(&waits->messages, job);
    waits->stalls = RS_JOB_TOTALS(job, struct rs_stall, stall_fields, RS_FOR_END);
    waits->stall_charges = RS_JOB_TOTALS(job, struct charge, charge_fields, RS_FOR_THIS_NODE);
    waits->caused = RS_JOB_LIST(job, double, RS_FOR_END);
    waits->charges = RS_JOB_LIST(job, struct charge, RS_FOR_THIS_NODE);
    waits->votes = RS_JOB_TOTALS(job, struct charge, charge_fields, RS_FOR_THIS_NODE);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct waits *waits = state;
    /* GASP keeps no samples. */
    if (!rank->call_count || rank->view->header->flags & RS_RECORD_USES_MPI)
        job->ranks[job->rank_count - 1].wait_time = 0;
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
        waits->verdicts[i] = sample->collective ? rs_collectives_judge(waits->collectives, sample)
                                                : rs_messages_judge(&waits->messages, waits->job,
                                                                    row->endpoint, sample);
    }
    return rs_split_row(row, waits->samples.kept, waits->verdicts);
}

typedef void charger(struct waits *waits, struct charge charge);

static void lay_charges(struct waits *waits, const struct rs_sampled_row *row,
                        const struct rs_split *split, charger *take)
{
    int32_t self = waits->job->ranks[row->endpoint.position].rank;
    struct charge unseen = {{.rank = RS_NOBODY}, split->unseen};
    double longest = -1;
    for (uint32_t i = 0; i < row->sample_count; i++) {
        const struct rs_wait_verdict *verdict = &waits->verdicts[i];
        if (verdict->basis != split->basis)
            continue;
        double wait = waits->samples.kept[i].seconds - verdict->transfer;
        if (verdict->late.rank != self && wait * split->scale > 0)
            take(waits, (struct charge){verdict->late, wait * split->scale});
        if (wait > longest) {
            longest = wait;
            unseen.culprit.rank = verdict->busiest;
        }
    }
    if (unseen.culprit.rank != self && unseen.seconds > 0)
        take(waits, unseen);
}

static void ask_for_work(struct waits *waits, struct charge charge)
{
    rs_job_ask(waits->job, charge.culprit.rank);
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
            lay_charges(waits, &row, &split, ask_for_work);
    }
}

static void keep_if_recorded(struct waits *waits, struct charge charge)
{
    if (!rs_list_find(rs_work(waits->job)->seconds, charge.culprit.rank, NULL))
        return;
    rs_list_add(waits->charges, charge.culprit.rank, &charge);
    rs_totals_add(waits->votes, 0, &charge);
}

/* The rank with the largest sum of charges, that sum, and where the rank came from in most. */
static struct charge main_charge(const struct waits *waits)
{
    struct charge sum = {0};
    RS_EACH (waits->votes, struct charge, votes)
        if (votes->seconds > sum.seconds)
            sum = (struct charge){{.rank = votes->culprit.rank}, votes->seconds};

    /* Boyer and Moore's majority vote, with weights. */
    double lead = 0;
    RS_EACH (waits->charges, struct charge, part) {
        const struct rs_culprit *culprit = &part->culprit;
        if (culprit->rank != sum.culprit.rank)
            continue;
        bool agrees = culprit->region == sum.culprit.region && culprit->site == sum.culprit.site;
        lead += agrees ? part->seconds : -part->seconds;
        if (lead < 0) {
            lead = -lead;
            sum.culprit = *culprit;
        }
    }
    return sum;
}

/* How many calls a rank delayed, at least. Unequal waits count as fewer equal ones (Kish's
 * effective sample size), and two may have been sampled by luck, so those are not scaled up. */
static double delayed_calls(const struct waits *waits, const struct rs_sampled_row *row,
                            struct charge sum)
{
    double squares = 0;
    RS_EACH (waits->charges, struct charge, part)
        squares += part->culprit.rank == sum.culprit.rank ? part->seconds * part->seconds : 0;
    double sampled = sum.seconds * sum.seconds / squares;
    return fmax(sampled, (sampled - 2) * row->calls / row->sample_count);
}

/* A rank that is late every time does not overrun its own best time, so what it does more of than
 * the others comes before what the sample says. */
static struct rs_culprit trace_back(struct waits *waits, const struct rs_sampled_row *row)
{
    const struct rs_work *work = rs_work(waits->job);
    struct charge charge = main_charge(waits);
    struct rs_delay delay = {charge.seconds, delayed_calls(waits, row, charge), row->calls <= 1};
    struct rs_culprit culprit = charge.culprit;
    const struct rs_share *share = rs_ledger_explain(&work->regions, culprit.rank, delay);
    if (share)
        culprit.region = share->task;
    share = rs_ledger_explain(&work->stretches, culprit.rank, delay);
    if (!share && culprit.site)
        share = rs_ledger_suspect(&work->stretches, culprit.rank, delay, culprit.site);
    if (share)
        culprit.site = share->task;
    return culprit;
}

static bool is_stall(const struct rs_sampled_row *row, const struct rs_split *split)
{
    bool long_waits = split->wait >= shortest_stall * row->calls || split->unseen > split->wait / 2;
    return row->leading && long_waits && split->wait > row->seconds / 2;
}

static const char *quality(const struct rs_split *split)
{
    if (split->basis == RS_BASIS_WHOLE)
        return split->extrapolated ? "sampled" : "estimated";
    return split->basis == RS_BASIS_PARTIAL ? "partial" : "unavailable";
}

/* Returns the row's waiting, or NaN. */
static double estimate_row(struct waits *waits, const struct rs_sampled_row *row)
{
    static const char *const kinds[RS_WAIT_KINDS] = {"collective", "late_sender", "late_receiver"};
    int32_t rank = waits->job->ranks[row->endpoint.position].rank;
    struct rs_split split = judge(waits, row);
    struct rs_culprit late = {.rank = RS_NOBODY};
    if (split.wait > nameless_wait * row->seconds) {
        rs_list_clear(waits->charges);
        rs_totals_clear(waits->votes);
        lay_charges(waits, row, &split, keep_if_recorded);
        if (waits->charges->count)
            late = trace_back(waits, row);
        if (is_stall(row, &split)) {
            rs_totals_add(waits->stalls, rank,
                          &(struct rs_stall){row->site, row->function, late.region, late.site,
                                             row->kind, split.wait});
            RS_EACH (waits->votes, struct charge, votes)
                rs_totals_add(waits->stall_charges, rank, votes);
        }
    }
    rs_table_append(waits->table,
                    &(struct row){rank, row->thread, row->region, row->function, row->site,
                                  rs_intern(kinds[row->kind]), row->row_seconds, split.wait,
                                  late.rank, late.region, late.site, rs_intern(quality(&split))});
    return split.wait;
}

static void estimate(void *state, struct rs_job *job)
{
    struct waits *waits = state;
    struct {
        double known, unknown; /* the time of the rows that have an estimate, and of the others */
    } *times = rs_allocate(job->rank_count, sizeof *times);
    struct rs_sampled_row row;
    for (rs_spill_seek(waits->samples.spill, 0); rs_wait_samples_read(&waits->samples, &row);) {
        uint32_t position = row.endpoint.position;
        double wait = estimate_row(waits, &row);
        *(isnan(wait) ? &times[position].unknown : &times[position].known) += row.seconds;
        job->ranks[position].wait_time += isnan(wait) ? 0 : wait;
    }
    for (size_t i = 0; i < job->rank_count; i++) {
        double known = times[i].known;
        if (times[i].unknown > (known > 0 ? fmax(known / 10, job->ranks[i].wall_time / 100) : 0))
            job->ranks[i].wait_time = NAN;
    }
    RS_EACH (waits->stall_charges, struct charge, charge)
        rs_list_add(waits->caused, charge->culprit.rank, &charge->seconds);
    free(times);
}

static void end(void *state, struct rs_job *job)
{
    struct waits *waits = state;
    waits->caused_by_position = rs_allocate(job->rank_count, sizeof(double));
    for (size_t i = 0; i < waits->caused->count; i++)
        waits->caused_by_position[rs_job_rank(job, waits->caused->ranks[i]) - job->ranks] +=
            ((double *)waits->caused->items)[i];
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    (void)state;
    double wait = 0, mpi = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        wait += job->ranks[i].wait_time; /* one NaN silences the line */
        mpi += job->ranks[i].mpi_time;
    }
    if (job->rank_count > 1 && wait > 0 && mpi > 0)
        fprintf(out,
                "Waiting for late ranks is an estimated %s of the run, and %s of the time in MPI\n",
                rs_show_percent(fmin(1, wait / job->summed_wall_time)).text,
                rs_show_percent(fmin(1, wait / mpi)).text);
}

static void release(void *state)
{
    struct waits *waits = state;
    free(waits->caused_by_position);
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

double rs_mean_stalled(const struct rs_job *job)
{
    double seconds = 0;
    RS_EACH (waits_of(job)->stalls, struct rs_stall, stall)
        seconds += stall->seconds;
    return seconds / (double)job->rank_count;
}

const double *rs_stalls_caused(const struct rs_job *job)
{
    return waits_of(job)->caused_by_position;
}

struct rs_stall rs_stalls_worst(const struct rs_job *job, const rs_text *late_region)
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
        if ((!late_region || stall->late_region == *late_region) &&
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
