/* GPTL 8.1.1's options, and the columns of its reports. */
#include "adapters/gptl/print.h"
#include "adapters/gptl/summary.h"
#include "include/rankscope/gptl/gptl.h"

#include <math.h>

static void print_headings(const struct rs_gptl_report *report)
{
    FILE *out = report->out;
    fputs("   Called  Recurse", out);
    if (rs_gptl_options[RS_GPTL_CPU])
        fputs("      usr      sys  usr+sys", out);
    if (rs_gptl_options[RS_GPTL_WALL]) {
        fputs("     Wall      max      min", out);
        if (report->first_name)
            fprintf(out, " %%_of_%-4.*s", rs_gptl_word_length(report->first_name, 4),
                    report->first_name);
        if (rs_gptl_options[RS_GPTL_OVERHEAD])
            fputs("   selfOH parentOH", out);
    }
    rs_gptl_print_last_headings(out);
}

static void print_seconds(FILE *out, double seconds)
{
    fprintf(out, seconds < 0.01 ? " %8.2e" : " %8.3f", seconds);
}

static void print_figures(const struct rs_gptl_report *report,
                          const struct rs_gptl_figures *figures)
{
    FILE *out = report->out;
    rs_gptl_print_first_figures(out, figures, false);
    if (rs_gptl_options[RS_GPTL_WALL]) {
        print_seconds(out, figures->wall);
        print_seconds(out, figures->max);
        print_seconds(out, figures->min);
        if (report->first_name)
            fprintf(out, " %9.2f", rs_gptl_percent(report, figures));
        if (rs_gptl_options[RS_GPTL_OVERHEAD])
            fprintf(out, " %8.3f %8.3f", (double)figures->count * report->overhead.self,
                    (double)figures->count * report->overhead.parent);
    }
    rs_gptl_print_last_figures(out, figures);
}

static void print_place(FILE *out, const struct rs_gptl_extreme *extreme, bool threaded)
{
    fprintf(out, " (%6d", extreme->rank);
    if (threaded)
        fprintf(out, " %5d", extreme->thread);
    fputc(')', out);
}

static void print_event_extreme(FILE *out, const struct rs_gptl_range *range,
                                const struct rs_gptl_extreme *extreme, bool threaded)
{
    if (range->threads)
        fprintf(out, " %8.2e   ", extreme->value);
    else
        fprintf(out, " %8s   ", "-");
    print_place(out, extreme, threaded);
}

static void print_spread(FILE *out, const struct rs_gptl_spread *spread, bool threaded)
{
    if (spread->running) {
        fprintf(out, " NOT PRINTED: timer is currently ON for %d threads\n", spread->running);
        return;
    }
    double deviation = spread->ranks > 1 ? sqrt(spread->squares / (spread->ranks - 1)) : 0;
    rs_gptl_print_count(out, spread->count);
    fprintf(out, " %6d %9.3f %9.3f %9.3f", spread->ranks, spread->mean, deviation,
            spread->wall.max.value);
    print_place(out, &spread->wall.max, threaded);
    fprintf(out, " %9.3f", spread->wall.min.value);
    print_place(out, &spread->wall.min, threaded);
    for (int i = 0; i < rs_gptl_event_count; i++) {
        const struct rs_gptl_range *range = &spread->events[i];
        print_event_extreme(out, range, &range->max, threaded);
        print_event_extreme(out, range, &range->min, threaded);
    }
    fputc('\n', out);
}

static void print_summary(FILE *out, const struct rs_gptl_summary *summary)
{
    const char *place = summary->threaded ? "(rank  thread)" : "(rank  )";
    int width = summary->name_width > 4 ? summary->name_width : 4;
    fprintf(out, "Total ranks in communicator=%d\nnthreads on rank 0=%d\n", summary->ranks,
            summary->own_threads);
    fputs("ncalls is summed over all threads of the nranks ranks that have the timer.\n"
          "mean_time and std_dev take each rank's slowest thread; wallmax and wallmin take all.\n",
          out);
    fprintf(out, "\n%-*s   ncalls nranks mean_time   std_dev   wallmax %s   wallmin %s", width,
            "name", place, place);
    for (int i = 0; i < rs_gptl_event_count; i++)
        fprintf(out, " %8smax %s %8smin %s", rs_gptl_events[i].heading, place,
                rs_gptl_events[i].heading, place);
    fputc('\n', out);
    for (size_t i = 0; i < summary->spreads.count; i++) {
        const struct rs_gptl_spread *spread = summary->spreads.items[i];
        rs_gptl_print_name(out, spread->name, width);
        print_spread(out, spread, summary->threaded);
    }
}

const struct rs_gptl_dialect rs_gptl_dialect = {
    .version = "8.1.1",
    .longest_name = 63,
    .marks_running = true,
    .options = {{GPTLdopr_memusage, RS_GPTL_MEMORY_USAGE},
                {GPTLtablesize, RS_GPTL_TABLE_SIZE},
                {GPTLmaxthreads, RS_GPTL_MAX_THREADS},
                {GPTLonlyprint_rank0, RS_GPTL_ONLY_RANK_0},
                {GPTLmem_growth, RS_GPTL_MEMORY_GROWTH}},
    .print_headings = print_headings,
    .print_figures = print_figures,
    .print_summary = print_summary,
};
