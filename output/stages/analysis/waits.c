#include "output/stages/analysis/waits.h"

#include "base/command/memory.h"
#include "output/stages/analysis/split.h"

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

struct estimator {
    struct rs_waits *waits;
    struct rs_job *job;
    const struct rs_work *work;
    struct rs_table *table;
    rs_text kinds[RS_WAIT_KINDS];
    struct rs_verdict *verdicts; /* of the row at hand, as are the charges */
    struct charge *charges;
    size_t verdict_capacity, charge_capacity, charge_count;
    double *votes;       /* by position; zero between rows */
    double *estimated;   /* by position: the time of the rows that have an estimate */
    double *unestimated; /* and of those that have none */
};

void rs_waits_begin(struct rs_waits *waits, struct rs_job *job)
{
    waits->samples.spill = rs_job_spill(job);
    rs_stalls_begin(&waits->stalls);
    rs_collectives_begin(&waits->collectives);
}

void rs_waits_add(struct rs_waits *waits, const struct rs_job *job, const struct rs_rank *rank,
                  int32_t leading_thread)
{
    waits->without_mpi |= rank->call_count && !(rank->view->header->flags & RS_RECORD_USES_MPI);
    rs_wait_samples_add(&waits->samples, &waits->collectives, job, rank, leading_thread);
}

static void learn_best_times(struct rs_waits *waits, const struct rs_job *job)
{
    struct rs_sampled_row row;
    rs_spill_rewind(waits->samples.spill);
    while (rs_wait_samples_read(&waits->samples, &row)) {
        for (uint32_t i = 0; i < row.sample_count; i++) {
            if (!waits->samples.kept[i].collective)
                rs_messages_add(&waits->messages, job, row.endpoint, &waits->samples.kept[i]);
        }
    }
}

static struct rs_split judge(struct estimator *estimator, const struct rs_sampled_row *row)
{
    const struct rs_waits *waits = estimator->waits;
    estimator->verdicts = rs_reserve(estimator->verdicts, &estimator->verdict_capacity,
                                     row->sample_count + 1, sizeof *estimator->verdicts);
    if (estimator->job->world_size == 1 && !waits->without_mpi)
        return (struct rs_split){.basis = RS_BASIS_WHOLE};
    for (uint32_t i = 0; i < row->sample_count; i++) {
        const struct rs_kept_sample *sample = &waits->samples.kept[i];
        estimator->verdicts[i] =
            sample->collective
                ? rs_collectives_judge(&waits->collectives, sample)
                : rs_messages_judge(&waits->messages, estimator->job, row->endpoint, sample);
    }
    return rs_split_row(row, waits->samples.kept, estimator->verdicts);
}

static void charge(struct estimator *estimator, const struct rs_sampled_row *row,
                   struct rs_culprit culprit, double seconds)
{
    if (culprit.position == RS_NOBODY || culprit.position == row->endpoint.position || seconds <= 0)
        return;
    estimator->charges = rs_reserve(estimator->charges, &estimator->charge_capacity,
                                    estimator->charge_count + 1, sizeof *estimator->charges);
    estimator->charges[estimator->charge_count++] = (struct charge){culprit, seconds};
}

static void lay_charges(struct estimator *estimator, const struct rs_sampled_row *row,
                        const struct rs_split *split)
{
    struct rs_culprit suspect = {.position = RS_NOBODY};
    double longest = -1;
    for (uint32_t i = 0; i < row->sample_count; i++) {
        const struct rs_verdict *verdict = &estimator->verdicts[i];
        if (verdict->basis != split->basis)
            continue;
        double wait = estimator->waits->samples.kept[i].seconds - verdict->transfer;
        charge(estimator, row, verdict->late, wait * split->scale);
        if (wait > longest) {
            longest = wait;
            suspect.position = verdict->busiest;
        }
    }
    charge(estimator, row, suspect, split->unseen);
}

/* The rank with the largest sum of charges, that sum, and where the rank came from in most. */
static struct charge main_charge(struct estimator *estimator)
{
    const struct charge *charges = estimator->charges;
    double *votes = estimator->votes;
    uint32_t winner = charges->culprit.position;
    for (size_t i = 0; i < estimator->charge_count; i++) {
        uint32_t position = charges[i].culprit.position;
        votes[position] += charges[i].seconds;
        winner = votes[position] > votes[winner] ? position : winner;
    }

    /* Boyer and Moore's majority vote, with weights. */
    struct charge sum = {{.position = winner}, votes[winner]};
    double lead = 0;
    for (size_t i = 0; i < estimator->charge_count; i++) {
        const struct rs_culprit *culprit = &charges[i].culprit;
        votes[culprit->position] = 0;
        if (culprit->position != winner)
            continue;
        bool agrees = culprit->region == sum.culprit.region && culprit->site == sum.culprit.site;
        lead += agrees ? charges[i].seconds : -charges[i].seconds;
        if (lead < 0) {
            lead = -lead;
            sum.culprit = *culprit;
        }
    }
    return sum;
}

/* How many calls a rank delayed, at least. Unequal waits count as fewer equal ones (Kish's
 * effective sample size), and two may have been sampled by luck, so those are not scaled up. */
static double delayed_calls(const struct estimator *estimator, const struct rs_sampled_row *row,
                            struct charge sum)
{
    double squares = 0;
    for (size_t i = 0; i < estimator->charge_count; i++) {
        const struct charge *part = &estimator->charges[i];
        if (part->culprit.position == sum.culprit.position)
            squares += part->seconds * part->seconds;
    }
    double sampled = sum.seconds * sum.seconds / squares;
    return fmax(sampled, (sampled - 2) * row->calls / row->sample_count);
}

/* A rank that is late every time does not overrun its own best time, so what it does more of than
 * the others comes before what the sample says. */
static struct rs_culprit trace_back(struct estimator *estimator, const struct rs_sampled_row *row)
{
    const struct rs_work *work = estimator->work;
    struct charge charge = main_charge(estimator);
    struct rs_delay delay = {charge.seconds, delayed_calls(estimator, row, charge),
                             row->calls <= 1};
    struct rs_culprit culprit = charge.culprit;
    const struct rs_task *task = rs_ledger_explain(&work->regions, culprit.position, delay);
    if (task)
        culprit.region = task->name;
    task = rs_ledger_explain(&work->stretches, culprit.position, delay);
    if (!task && culprit.site)
        task = rs_ledger_suspect(&work->stretches, culprit.position, delay, culprit.site);
    if (task)
        culprit.site = task->name;
    return culprit;
}

static bool is_stall(const struct rs_sampled_row *row, const struct rs_split *split)
{
    bool long_waits = split->wait >= shortest_stall * row->calls || split->unseen > split->wait / 2;
    return row->leading && long_waits && split->wait > row->seconds / 2;
}

static void note_stall(struct estimator *estimator, const struct rs_sampled_row *row, double wait,
                       const struct rs_culprit *late)
{
    struct rs_waits *waits = estimator->waits;
    rs_stalls_add(&waits->stalls, &(struct rs_stall){row->site, row->function, row->kind,
                                                     late->region, late->site, wait});
    for (size_t i = 0; i < estimator->charge_count; i++)
        waits->caused[estimator->charges[i].culprit.position] += estimator->charges[i].seconds;
}

static const char *quality(const struct rs_split *split)
{
    if (split->basis == RS_BASIS_WHOLE)
        return split->extrapolated ? "sampled" : "estimated";
    return split->basis == RS_BASIS_PARTIAL ? "partial" : "unavailable";
}

static void estimate_row(struct estimator *estimator, const struct rs_sampled_row *row)
{
    struct rs_rank_brief *ranks = estimator->job->ranks;
    uint32_t position = row->endpoint.position;
    struct rs_split split = judge(estimator, row);
    struct rs_culprit late = {.position = RS_NOBODY};
    estimator->charge_count = 0;
    if (split.basis == RS_BASIS_NONE) {
        estimator->unestimated[position] += row->seconds;
    } else {
        estimator->estimated[position] += row->seconds;
        ranks[position].wait_time += split.wait;
    }
    if (split.wait > nameless_wait * row->seconds) {
        lay_charges(estimator, row, &split);
        if (estimator->charge_count)
            late = trace_back(estimator, row);
        if (is_stall(row, &split))
            note_stall(estimator, row, split.wait, &late);
    }
    rs_table_append(estimator->table,
                    &(struct row){ranks[position].rank, row->thread, row->region, row->function,
                                  row->site, estimator->kinds[row->kind], row->row_seconds,
                                  split.wait,
                                  late.position == RS_NOBODY ? -1 : ranks[late.position].rank,
                                  late.region, late.site, rs_intern(quality(&split))});
}

void rs_waits_estimate(struct rs_waits *waits, struct rs_job *job, const struct rs_work *work)
{
    struct estimator estimator = {
        .waits = waits,
        .job = job,
        .work = work,
        .table = RS_JOB_TABLE(job, "waits", "a rank's waiting at one call site", columns),
        .kinds = {rs_intern("collective"), rs_intern("late_sender"), rs_intern("late_receiver")},
        .votes = rs_allocate(job->rank_count, sizeof(double)),
        .estimated = rs_allocate(job->rank_count, sizeof(double)),
        .unestimated = rs_allocate(job->rank_count, sizeof(double)),
    };
    waits->caused = rs_allocate(job->rank_count, sizeof *waits->caused);
    for (size_t i = 0; i < job->rank_count; i++)
        job->ranks[i].wait_time = 0;

    learn_best_times(waits, job);
    struct rs_sampled_row row;
    rs_spill_rewind(waits->samples.spill);
    while (rs_wait_samples_read(&waits->samples, &row))
        estimate_row(&estimator, &row);

    for (size_t i = 0; i < job->rank_count; i++) {
        double known = estimator.estimated[i];
        double tolerated = known > 0 ? fmax(known / 10, job->ranks[i].wall_time / 100) : 0;
        if (waits->without_mpi || estimator.unestimated[i] > tolerated)
            job->ranks[i].wait_time = NAN;
    }
    rs_collectives_free(&waits->collectives);
    free(estimator.verdicts);
    free(estimator.charges);
    free(estimator.votes);
    free(estimator.estimated);
    free(estimator.unestimated);
}

void rs_waits_free(struct rs_waits *waits)
{
    free(waits->caused);
    free(waits->samples.kept);
    rs_stalls_free(&waits->stalls);
    rs_collectives_free(&waits->collectives);
}
