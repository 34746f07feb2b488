#include "output/findings/findings.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/findings/remark.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAMED_RANGES = 6, PRINTED_FINDINGS = 3 };

static const double least_loss = 0.05; /* seconds: the system can delay any process for less */

struct row {
    rs_text kind, ranks;
    double seconds;
    rs_text region, site, function, path, text;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, kind, "the rule that made it"),
    RS_TEXT_COLUMN(struct row, ranks, "the culprits, as ranges such as 0-3,8"),
    RS_COLUMN(struct row, seconds, "s", "estimate of how much shorter the run would be without it"),
    RS_TEXT_COLUMN(struct row, region, "path of the region at fault; empty if none"),
    RS_TEXT_COLUMN(struct row, site, "the call site to look at; empty if none"),
    RS_TEXT_COLUMN(struct row, function, "the function to look at; empty if none"),
    RS_TEXT_COLUMN(struct row, path, "the file that is read or written; empty if none"),
    RS_TEXT_COLUMN(struct row, text, "the evidence, and what to try"),
};

struct state {
    struct rs_list *findings;
    const char *remark;     /* what to say after "none" */
    double *explained_work; /* by position */
    double disturbance;
};

static struct state *state_of(const struct rs_job *job)
{
    return rs_job_state(job, &rs_findings_stage);
}

static void begin(void *state, struct rs_job *job)
{
    ((struct state *)state)->findings = RS_JOB_LIST(job, struct rs_finding, RS_FOR_THIS_NODE);
}

static void end(void *state, struct rs_job *job)
{
    ((struct state *)state)->explained_work = rs_allocate(job->rank_count, sizeof(double));
}

const struct rs_list *rs_findings(const struct rs_job *job)
{
    return state_of(job)->findings;
}

static double unevenness(const struct rs_job *job, const double *seconds)
{
    double largest = 0, sum = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        largest = fmax(largest, seconds[i]);
        sum += seconds[i];
    }
    return largest - sum / (double)job->rank_count;
}

void rs_explain_work(struct rs_job *job, const double *seconds)
{
    double *explained = state_of(job)->explained_work, before = unevenness(job, explained);
    for (size_t i = 0; i < job->rank_count; i++)
        explained[i] += seconds[i];
    job->explained += fmax(0, unevenness(job, explained) - before);
}

const double *rs_explained_work(const struct rs_job *job)
{
    return state_of(job)->explained_work;
}

void rs_explain_disturbance(struct rs_job *job, double seconds)
{
    state_of(job)->disturbance += seconds;
}

double rs_disturbance(const struct rs_job *job)
{
    return state_of(job)->disturbance;
}

static void explain_ranks(struct rs_job *job, const struct rs_finding *finding)
{
    double *seconds = rs_allocate(job->rank_count, sizeof *seconds);
    for (size_t i = 0; i < finding->ranks.count; i++) {
        const struct rs_range *range = &finding->ranks.items[i];
        for (int32_t rank = range->first; rank <= range->last; rank++) {
            const struct rs_rank_brief *brief = rs_job_rank(job, rank);
            if (brief)
                seconds[brief - job->ranks] = finding->seconds;
        }
    }
    rs_explain_work(job, seconds);
    free(seconds);
}

void rs_finding_add(struct rs_job *job, const struct rs_finding *finding)
{
    rs_list_add(state_of(job)->findings, 0, finding);
    if (finding->slows_ranks)
        explain_ranks(job, finding);
}

bool rs_is_substantial(const struct rs_job *job, double seconds, double share)
{
    return seconds >= least_loss && seconds >= share * job->wall_time;
}

bool rs_worth_reporting(const struct rs_job *job, double seconds, double share)
{
    return job->world_size > 1 && rs_is_substantial(job, seconds - rs_disturbance(job), share);
}

const char *rs_finding_name_ranks(const struct rs_ranges *ranks)
{
    char *list = rs_ranges_text(ranks, NAMED_RANGES);
    rs_text name = rs_intern_format("%s %s", ranks->members == 1 ? "rank" : "ranks", list);
    free(list);
    return rs_string(name);
}

static int costliest_first(const void *left, const void *right)
{
    const struct rs_finding *a = left, *b = right;
    if (a->precedence != b->precedence)
        return a->precedence > b->precedence ? -1 : 1;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return strcmp(rs_string(a->evidence), rs_string(b->evidence));
}

static void write_findings(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    const struct rs_list *findings = state->findings;
    if (!findings->count) {
        state->remark = rs_remark_on_none(job, state->disturbance);
        rs_job_note(job, "no_findings", state->remark);
    }
    struct rs_table *table =
        RS_JOB_TABLE(job, "findings", "what is wrong with the run, foremost first", columns);
    qsort(findings->items, findings->count, sizeof(struct rs_finding), costliest_first);
    RS_EACH (findings, struct rs_finding, finding) {
        char *ranks = rs_ranges_text(&finding->ranks, 0);
        rs_text text =
            rs_intern_format("%s %s", rs_string(finding->evidence), rs_string(finding->advice));
        rs_table_append(table, &(struct row){rs_intern(finding->kind), rs_intern(ranks),
                                             finding->seconds, finding->region, finding->site,
                                             finding->function, finding->path, text});
        free(ranks);
    }
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    const struct state *state = memory;
    const struct rs_list *findings = state->findings;
    (void)job;
    fputc('\n', out);
    if (findings->count)
        fputs("Findings, by the run time that they cost\n", out);
    else
        rs_print_wrapped(out, "Findings: ", "none, %s", state->remark);
    for (size_t i = 0; i < findings->count && i < PRINTED_FINDINGS; i++) {
        const struct rs_finding *finding = (struct rs_finding *)findings->items + i;
        char lead[40];
        int width = snprintf(lead, sizeof lead, "%9s  ", rs_show_seconds(finding->seconds).text);
        rs_print_wrapped(out, lead, "%s", rs_string(finding->evidence));
        snprintf(lead, sizeof lead, "%*s", width, "-> ");
        rs_print_wrapped(out, lead, "%s", rs_string(finding->advice));
    }
    if (findings->count > PRINTED_FINDINGS)
        fprintf(out, "  and %zu more in the file's findings table\n",
                findings->count - PRINTED_FINDINGS);
}

static void release(void *state)
{
    RS_EACH (((struct state *)state)->findings, struct rs_finding, finding)
        rs_ranges_free(&finding->ranks);
    free(((struct state *)state)->explained_work);
}

const struct rs_stage rs_findings_stage = {
    sizeof(struct state), .begin = begin,      .end = end,        .judge = write_findings,
    .summary = summary,   .summary_place = 25, .release = release};
