/* The CIME/E3SM fork's options, and the columns of its reports. */
#include "adapters/gptl/print.h"
#include "adapters/gptl/summary.h"
#include "include/rankscope/gptl-cime/gptl.h"

static void print_headings(const struct rs_gptl_report *report)
{
    FILE *out = report->out;
    fputs(" On   Called  Recurse", out);
    if (rs_gptl_options[RS_GPTL_CPU])
        fputs("       Usr       sys   usr+sys", out);
    if (rs_gptl_options[RS_GPTL_WALL]) {
        fputs("    Wallclock          max          min", out);
        if (report->first_name)
            fprintf(out, " %%_of_%-5.*s", rs_gptl_word_length(report->first_name, 5),
                    report->first_name);
        if (rs_gptl_options[RS_GPTL_OVERHEAD])
            fputs("     UTR Overhead", out);
    }
    rs_gptl_print_last_headings(out);
}

static void print_figures(const struct rs_gptl_report *report,
                          const struct rs_gptl_figures *figures)
{
    FILE *out = report->out;
    fputs(figures->running ? "  y" : "  -", out);
    rs_gptl_print_first_figures(out, figures, true);
    if (rs_gptl_options[RS_GPTL_WALL]) {
        fprintf(out, " %12.6f %12.6f %12.6f", figures->wall, figures->max, figures->min);
        if (report->first_name)
            fprintf(out, " %10.2f", rs_gptl_percent(report, figures));
        if (rs_gptl_options[RS_GPTL_OVERHEAD])
            fprintf(out, " %16.6f",
                    (double)figures->count * (report->overhead.self + report->overhead.parent));
    }
    rs_gptl_print_last_figures(out, figures);
}

static void print_place(FILE *out, const struct rs_gptl_extreme *extreme)
{
    fprintf(out, " (%6d %6d)", extreme->rank, extreme->thread);
}

static void print_event(FILE *out, const struct rs_gptl_range *range)
{
    if (!range->threads) {
        fprintf(out, " %16s %10s  (%6s %6s) %10s  (%6s %6s)", "-", "-", "-", "-", "-", "-", "-");
        return;
    }
    fprintf(out, " %16.6e %10.3e ", range->total, range->max.value);
    print_place(out, &range->max);
    fprintf(out, " %10.3e ", range->min.value);
    print_place(out, &range->min);
}

static void print_spread(FILE *out, const struct rs_gptl_spread *spread)
{
    fprintf(out, "  %c   %8d %8d %12.6e   %12.6e %9.3f", spread->running ? 'y' : '-', spread->ranks,
            spread->threads, (double)spread->count, spread->wall.total, spread->wall.max.value);
    print_place(out, &spread->wall.max);
    fprintf(out, " %9.3f", spread->wall.min.value);
    print_place(out, &spread->wall.min);
    for (int i = 0; i < rs_gptl_event_count; i++)
        print_event(out, &spread->events[i]);
    fputc('\n', out);
}

static void print_summary(FILE *out, const struct rs_gptl_summary *summary)
{
    static const char place[] = "(proc   thrd  )";
    int width = summary->name_width > 4 ? summary->name_width : 4;
    fputs("count and walltotal are summed over processes and threads.\n"
          "A y under \"on\" marks a timer that was still running: its figures are too low.\n",
          out);
    fprintf(out, "\n%-*s on  processes  threads        count      walltotal", width, "name");
    fprintf(out, "   wallmax %s   wallmin %s", place, place);
    for (int i = 0; i < rs_gptl_event_count; i++) {
        const char *heading = rs_gptl_events[i].heading;
        fprintf(out, "    %8stotal %8smax %s %8smin %s", heading, heading, place, heading, place);
    }
    fputc('\n', out);
    for (size_t i = 0; i < summary->spreads.count; i++) {
        const struct rs_gptl_spread *spread = summary->spreads.items[i];
        rs_gptl_print_name(out, spread->name, width);
        print_spread(out, spread);
    }
    fputc('\n', out);
}

const struct rs_gptl_dialect rs_gptl_dialect = {
    .version = "CIME",
    .longest_name = RS_GPTL_LONGEST_NAME,
    .cuts_long_names = true,
    .ignores_early = true,
    .zero_is_world = true,
    .options = {{GPTLprofile_ovhd, RS_GPTL_PROFILE_OVERHEAD},
                {GPTLdopr_quotes, RS_GPTL_QUOTES},
                {GPTLprint_mode, RS_GPTL_PRINT_MODE},
                {GPTLtablesize, RS_GPTL_TABLE_SIZE},
                {GPTLmaxthreads, RS_GPTL_MAX_THREADS}},
    .print_headings = print_headings,
    .print_figures = print_figures,
    .print_summary = print_summary,
};
