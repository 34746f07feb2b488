#include "output/stages/analysis/blame.h"

#include "output/stages/analysis/work.h"

#include <math.h>

static const struct rs_field fields[] = {RS_FIELD(struct rs_charge, culprit.rank, KEY),
                                         RS_FIELD(struct rs_charge, seconds, SUM)};

struct rs_totals *rs_charges_begin(struct rs_job *job)
{
    return RS_JOB_TOTALS(job, struct rs_charge, fields, RS_FOR_THIS_NODE);
}

void rs_blame_begin(struct rs_blame *blame, struct rs_job *job)
{
    blame->job = job;
    blame->charges = RS_JOB_LIST(job, struct rs_charge, RS_FOR_THIS_NODE);
    blame->votes = rs_charges_begin(job);
}

typedef void charger(struct rs_blame *blame, struct rs_judged_row judged, struct rs_charge charge);

/* The long waits that a sample missed go to a collective's busiest member. Those for messages have
 * a culprit only if every sample has the same. */
static void lay_charges(struct rs_blame *blame, struct rs_judged_row judged, charger *take)
{
    const struct rs_split *split = judged.split;
    int32_t self = blame->job->ranks[judged.row->endpoint.position].rank;
    struct rs_charge unseen = {{.rank = RS_NOBODY}, RS_NOBODY, split->unseen};
    double longest = -1;
    bool agree = true;
    for (uint32_t i = 0; i < judged.row->sample_count; i++) {
        const struct rs_wait_verdict *verdict = &judged.verdicts[i];
        if (verdict->basis != split->basis || judged.samples[i].awaits == RS_AWAITS_NOBODY)
            continue;
        double wait = judged.samples[i].seconds - verdict->transfer;
        if (verdict->late.rank != self && wait * split->scale > 0)
            take(blame, judged,
                 (struct rs_charge){verdict->late, verdict->rival, wait * split->scale});
        agree &=
            longest < 0 || judged.samples[i].collective || verdict->busiest == unseen.culprit.rank;
        if (wait > longest) {
            longest = wait;
            unseen.culprit.rank = verdict->busiest;
            unseen.rival = verdict->rival;
        }
    }
    if (agree && unseen.culprit.rank != self && unseen.seconds > 0)
        take(blame, judged, unseen);
}

static void ask_for_work(struct rs_blame *blame, struct rs_judged_row judged,
                         struct rs_charge charge)
{
    (void)judged;
    rs_job_ask(blame->job, charge.culprit.rank);
    if (charge.rival >= 0)
        rs_job_ask(blame->job, charge.rival);
}

void rs_blame_ask(struct rs_blame *blame, struct rs_judged_row judged)
{
    lay_charges(blame, judged, ask_for_work);
}

/* NaN for a rank without a record, and for nobody. */
static double work_of(const struct rs_blame *blame, int32_t rank)
{
    const double *seconds = rs_list_find(rs_work(blame->job)->seconds, rank, NULL);
    return seconds ? *seconds : NAN;
}

/* Of two suspects, only one that works clearly longer than the other is taken for late. */
static void keep_if_known(struct rs_blame *blame, struct rs_judged_row judged,
                          struct rs_charge charge)
{
    double work = work_of(blame, charge.culprit.rank);
    if (charge.rival >= 0) {
        double lead = work - work_of(blame, charge.rival);
        if (!(fabs(lead) > judged.split->wait / 4))
            return;
        charge.culprit.rank = lead > 0 ? charge.culprit.rank : charge.rival;
    }
    if (isnan(work) || charge.culprit.rank == blame->job->ranks[judged.row->endpoint.position].rank)
        return;
    rs_list_add(blame->charges, charge.culprit.rank, &charge);
    rs_totals_add(blame->votes, 0, &charge);
}

/* The rank with the largest sum of charges, that sum, and where the rank came from in most. */
static struct rs_charge main_charge(const struct rs_blame *blame)
{
    struct rs_charge sum = {0};
    RS_EACH (blame->votes, struct rs_charge, votes)
        if (votes->seconds > sum.seconds)
            sum = (struct rs_charge){{.rank = votes->culprit.rank}, RS_NOBODY, votes->seconds};

    /* Boyer and Moore's majority vote, with weights. */
    double lead = 0;
    RS_EACH (blame->charges, struct rs_charge, part) {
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
static double delayed_calls(const struct rs_blame *blame, const struct rs_sampled_row *row,
                            struct rs_charge sum)
{
    double squares = 0;
    RS_EACH (blame->charges, struct rs_charge, part)
        squares += part->culprit.rank == sum.culprit.rank ? part->seconds * part->seconds : 0;
    double sampled = sum.seconds * sum.seconds / squares;
    return fmax(sampled, (sampled - 2) * row->calls / row->sample_count);
}

/* The task `name`, if the rank works longer in it than the others by at least half of the delay. */
static const struct rs_share *confirm(const struct rs_work_table *ledger, int32_t rank,
                                      struct rs_delay delay, rs_text name)
{
    size_t count;
    const struct rs_share *shares = rs_list_find(ledger->shares, rank, &count);
    for (size_t i = 0; name && i < count; i++)
        if (shares[i].task == name && shares[i].excess >= delay.seconds / 2)
            return &shares[i];
    return NULL;
}

/* Several tasks can be too long by about the delay, so one that the samples saw just before the
 * call comes first. But a rank that is late every time does not overrun its own best time, so what
 * it does more of than the others comes before what the samples alone say. */
static const struct rs_share *explain(const struct rs_work_table *ledger, int32_t rank,
                                      struct rs_delay delay, rs_text seen)
{
    const struct rs_share *share = confirm(ledger, rank, delay, seen);
    return share ? share : rs_ledger_explain(ledger, rank, delay);
}

static struct rs_blamed trace_back(const struct rs_blame *blame, const struct rs_sampled_row *row)
{
    const struct rs_work *work = rs_work(blame->job);
    struct rs_charge charge = main_charge(blame);
    struct rs_delay delay = {charge.seconds, delayed_calls(blame, row, charge), row->calls <= 1};
    struct rs_culprit late = charge.culprit;
    const struct rs_share *region = explain(&work->regions, late.rank, delay, late.region);
    const struct rs_share *stretch = explain(&work->stretches, late.rank, delay, late.site);
    bool relayed = row->kind != RS_WAIT_COLLECTIVE && !region && !stretch &&
                   work_of(blame, late.rank) - row->work < delay.seconds / 2;
    if (!stretch && late.site)
        stretch = rs_ledger_suspect(&work->stretches, late.rank, delay, late.site);
    late.region = region ? region->task : late.region;
    late.site = stretch ? stretch->task : late.site;
    return (struct rs_blamed){late, relayed};
}

struct rs_blamed rs_blame_find(struct rs_blame *blame, struct rs_judged_row judged)
{
    rs_list_clear(blame->charges);
    rs_totals_clear(blame->votes);
    lay_charges(blame, judged, keep_if_known);
    double charged = 0;
    RS_EACH (blame->votes, struct rs_charge, votes)
        charged += votes->seconds;
    if (charged > judged.split->wait / 3)
        return trace_back(blame, judged.row);
    rs_totals_clear(blame->votes);
    return (struct rs_blamed){.late.rank = RS_NOBODY};
}
