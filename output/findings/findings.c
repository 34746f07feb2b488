#include "output/findings/findings.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/stages/stages.h"

#include <stdlib.h>
#include <string.h>

enum { NAMED_RANGES = 6, PRINTED_FINDINGS = 3 };

struct row {
    rs_text kind, ranks;
    double seconds;
    rs_text region, site, text;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, kind, "the rule that made it"),
    RS_TEXT_COLUMN(struct row, ranks, "the culprits, as ranges such as 0-3,8"),
    RS_COLUMN(struct row, seconds, "s", "estimate of how much shorter the run would be without it"),
    RS_TEXT_COLUMN(struct row, region, "path of the region at fault; empty if none"),
    RS_TEXT_COLUMN(struct row, site, "the call site to look at; empty if none"),
    RS_TEXT_COLUMN(struct row, text, "the evidence, and what to try"),
};

void rs_finding_add(const struct rs_job *job, const struct rs_finding *finding)
{
    struct rs_findings *findings = rs_job_state(job, &rs_analysis_stage);
    findings->items =
        rs_reserve(findings->items, &findings->capacity, findings->count + 1, sizeof *finding);
    findings->items[findings->count++] = *finding;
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
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return strcmp(rs_string(a->evidence), rs_string(b->evidence));
}

void rs_findings_write(struct rs_findings *findings, struct rs_job *job)
{
    struct rs_table *table =
        RS_JOB_TABLE(job, "findings", "what is wrong with the run, costliest first", columns);
    if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, costliest_first);
    for (size_t i = 0; i < findings->count; i++) {
        const struct rs_finding *finding = &findings->items[i];
        char *ranks = rs_ranges_text(&finding->ranks, 0);
        rs_text text =
            rs_intern_format("%s %s", rs_string(finding->evidence), rs_string(finding->advice));
        rs_table_append(table,
                        &(struct row){rs_intern(finding->kind), rs_intern(ranks), finding->seconds,
                                      finding->region, finding->site, text});
        free(ranks);
    }
}

void rs_findings_print(const struct rs_findings *findings, FILE *out)
{
    fputs("\nFindings, by the run time that they cost\n", out);
    for (size_t i = 0; i < findings->count && i < PRINTED_FINDINGS; i++) {
        const struct rs_finding *finding = &findings->items[i];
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

void rs_findings_free(struct rs_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        rs_ranges_free(&findings->items[i].ranks);
    free(findings->items);
}
