/* Efficiencies, the timeline, waiting and findings. It runs after every other stage. */
#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/findings/rule.h"
#include "output/stages/analysis/efficiency.h"
#include "output/stages/analysis/timeline.h"
#include "output/stages/stages.h"

#include <math.h>
#include <stdlib.h>

/* Causes come before their symptoms: see struct rs_case. */
static const struct rs_rule *const rules[] = {
    &rs_hang_rule,           &rs_file_rule,       &rs_imbalance_rule, &rs_polling_rule,
    &rs_small_messages_rule, &rs_rank_order_rule, &rs_waiting_rule,
};

struct analysis {
    struct rs_findings findings; /* first: see findings.h */
    struct rs_efficiency efficiency;
    struct rs_work work;
    struct rs_waits waits;
    struct rs_table *timeline;
    const char *no_findings; /* what to say after "none" */
    void *rule_states[RS_COUNT_OF(rules)];
};

static void begin(void *state, struct rs_job *job, const struct rs_rank *first)
{
    (void)first;
    struct analysis *analysis = state;
    rs_efficiency_begin(&analysis->efficiency);
    rs_work_begin(&analysis->work);
    rs_waits_begin(&analysis->waits, job);
    analysis->timeline = rs_timeline_table(job);
    for (size_t i = 0; i < RS_COUNT_OF(rules); i++) {
        if (rules[i]->state_size)
            analysis->rule_states[i] = rs_allocate(1, rules[i]->state_size);
    }
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct analysis *analysis = state;
    int32_t thread = rank->leading_thread;
    rs_efficiency_add(&analysis->efficiency, rank);
    rs_work_add(&analysis->work, rank, thread);
    rs_waits_add(&analysis->waits, job, rank, thread);
    rs_timeline_add(analysis->timeline, job, rank);
    for (size_t i = 0; i < RS_COUNT_OF(rules); i++) {
        if (rules[i]->rank)
            rules[i]->rank(analysis->rule_states[i], job, rank, thread);
    }
}

/* "None" alone would read as a clean bill of health. */
static const char *judge_no_findings(const struct rs_job *job)
{
    double mpi = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        mpi += job->ranks[i].thread_mpi_time / (double)job->rank_count;
    if (rs_worth_reporting(job, mpi, 0.3))
        return "though much time is spent in MPI: start from the costliest call sites";
    return rs_worth_reporting(job, job->wall_time / 4, 0) ? NULL
                                                          : "but the run is too short to judge";
}

static void end(void *state, struct rs_job *job)
{
    struct analysis *analysis = state;
    rs_efficiency_write(&analysis->efficiency, job);
    rs_waits_estimate(&analysis->waits, job, &analysis->work);

    struct rs_case run = {job, &analysis->findings, &analysis->work, &analysis->waits, 0};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const struct rs_finding *finding = &analysis->findings.items[i];
        run.explained += finding->slows_ranks ? finding->seconds : 0;
    }
    for (size_t i = 0; i < RS_COUNT_OF(rules); i++)
        rules[i]->judge(analysis->rule_states[i], &run);
    rs_findings_write(&analysis->findings, job);
    if (!analysis->findings.count && job->rank_count > 1)
        analysis->no_findings = judge_no_findings(job);
    if (analysis->no_findings)
        rs_job_note(job, "no_findings", analysis->no_findings);
}

static void print_waiting(const struct rs_job *job, FILE *out)
{
    double wait = 0, mpi = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        wait += job->ranks[i].wait_time; /* one NaN silences the line */
        mpi += job->ranks[i].mpi_time;
    }
    if (wait > 0 && mpi > 0)
        fprintf(out,
                "Waiting for late ranks is an estimated %s of the run, and %s of the time in MPI\n",
                rs_show_percent(fmin(1, wait / job->summed_wall_time)).text,
                rs_show_percent(fmin(1, wait / mpi)).text);
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    const struct analysis *analysis = state;
    if (job->rank_count > 1) {
        fputc('\n', out);
        rs_efficiency_print(&analysis->efficiency, job, out);
        print_waiting(job, out);
    }
    if (analysis->findings.count)
        rs_findings_print(&analysis->findings, out);
    else if (analysis->no_findings)
        fprintf(out, "\nFindings: none, %s\n", analysis->no_findings);
    else if (job->rank_count > 1)
        fputs("\nFindings: none\n", out);
}

static void release(void *state)
{
    struct analysis *analysis = state;
    rs_findings_free(&analysis->findings);
    rs_efficiency_free(&analysis->efficiency);
    rs_work_free(&analysis->work);
    rs_waits_free(&analysis->waits);
    for (size_t i = 0; i < RS_COUNT_OF(rules); i++) {
        if (analysis->rule_states[i] && rules[i]->release)
            rules[i]->release(analysis->rule_states[i]);
        free(analysis->rule_states[i]);
    }
}

const struct rs_stage rs_analysis_stage = {
    sizeof(struct analysis), begin, add_rank, end, summary, release};
