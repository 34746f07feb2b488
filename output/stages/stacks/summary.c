/* The hottest functions, and the libraries' shares. */
#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/stages/stacks/stacks.h"
#include "output/stages/tables/columns.h"

#include <stdlib.h>
#include <string.h>

enum { FUNCTIONS_SHOWN = 5, FUNCTIONS_BESIDE_REGIONS = 3, WIDEST_NAME = 44 };

static const double least_share_shown = 0.01;

/* What helps most to find it. */
static const char *place_of(const struct rs_code_total *total)
{
    double share = total->caller_time / total->sum.self_time;
    if (total->is_opaque && total->caller && share < 0.9)
        return rs_string(rs_intern_format("%.0f%% under %s", 100 * share,
                                          rs_string(rs_short_name(total->caller))));
    if (total->is_opaque && total->caller)
        return rs_string(rs_intern_format("under %s", rs_string(rs_short_name(total->caller))));
    return rs_string(total->line && !total->is_opaque ? total->line : total->module);
}

static void print_functions(const struct rs_stacks *stacks, const struct rs_job *job, FILE *out)
{
    const struct rs_sampling *sampling = stacks->sampling->items;
    char *title = rs_format("Code (%s samples)", rs_show_count((double)sampling->samples).text);
    bool spreads = job->rank_count > 1;
    struct rs_grid *grid =
        spreads ? rs_grid_begin("lrrrrl", (const char *[]){title, "% CPU", "min/rank", "max",
                                                           "on rank", "where"})
                : rs_grid_begin("lrrl", (const char *[]){title, "% CPU", "time", "where"});
    const struct rs_code_total *totals = stacks->code.totals->items;
    size_t room =
        rs_job_rows(job, sampling->has_regions ? FUNCTIONS_BESIDE_REGIONS : FUNCTIONS_SHOWN);
    for (uint32_t i = 0; i < stacks->code.totals->count && i < room; i++) {
        const struct rs_code_total *total = &totals[i];
        double share = total->sum.self_time / sampling->cpu_time;
        if (i && share < least_share_shown)
            break;
        const char *name = rs_string(total->function);
        name = strlen(name) > WIDEST_NAME ? rs_string(rs_short_name(total->function)) : name;
        struct rs_figure shown =
            rs_marked(rs_show_percent(share), RS_QUALITY_SAMPLED, RS_QUALITY_SAMPLED);
        struct rs_figure least = rs_show_seconds(total->least),
                         rank = rs_show_rank(total->self.max_rank);
        struct rs_figure most = rs_show_seconds(total->self.max);
        if (spreads)
            rs_grid_row(grid, (const char *[]){name, shown.text, least.text, most.text, rank.text,
                                               place_of(total)});
        else
            rs_grid_row(grid, (const char *[]){name, shown.text, most.text, place_of(total)});
    }
    rs_grid_print(grid, out);
    free(title);
}

/* As many as fit in one line. */
static void print_modules(const struct rs_stacks *stacks, FILE *out)
{
    const struct rs_sampling *sampling = stacks->sampling->items;
    char *line = rs_format("%s", "  By library:");
    const char *separator = "";
    RS_EACH (stacks->code.modules, struct rs_module_total, module) {
        double share = module->spread.sum / sampling->cpu_time;
        char *longer =
            rs_format("%s%s %s ~%.0f%%", line, separator, rs_string(module->module), 100 * share);
        if (*separator && (share < least_share_shown || strlen(longer) > RS_SUMMARY_WIDTH)) {
            free(longer);
            break;
        }
        free(line);
        line = longer;
        separator = ",";
    }
    rs_print_line(out, "%s", line);
    free(line);
}

void rs_stacks_print(const struct rs_stacks *stacks, const struct rs_job *job, FILE *out)
{
    const struct rs_sampling *sampling = stacks->sampling->items;
    bool has_enough = sampling->work_samples >= RS_FEW_SAMPLES;
    if (has_enough) {
        print_functions(stacks, job, out);
        print_modules(stacks, out);
    }
    if (stacks->note && !has_enough)
        fputc('\n', out);
    if (stacks->note)
        rs_print_wrapped(out, has_enough ? "  " : "Code       ", "%s", rs_string(stacks->note));
}
