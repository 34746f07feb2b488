/* timing.N: one process's timers, thread by thread. */
#include "adapters/gptl/derive.h"
#include "adapters/gptl/error.h"
#include "adapters/gptl/events.h"
#include "adapters/gptl/memory.h"
#include "adapters/gptl/print.h"
#include "adapters/gptl/thread.h"
#include "adapters/gptl/tree.h"
#include "adapters/gptl/usage.h"
#include "include/rankscope/gptl_shared.h"

#include <inttypes.h>

enum { INDENT = 2 };

static const char legend[] =
    "\nA * before a name marks a timer with several parents; its figures are for all of them.\n"
    "A timer that is still running has figures up to its last stop.\n"
    "AVG_MPI_BYTES is what one call sent and received, on average.\n"
    "Timers named sync_ hold the waits that the option sync_mpi adds.\n"
    "A %_of column compares with the first timer of thread 0. A - stands for none or unknown.\n"
    "Overhead is an estimate, and is not subtracted from any time.\n";

static void print_preamble(const struct rs_gptl_report *report)
{
    static const char *const methods[] = {"first_parent", "last_parent", "most_frequent",
                                          "full_tree"};
    FILE *out = report->out;
    const char *clock = rs_clock_uses_counter ? "nanotime" : "clock_gettime";
    fprintf(out, "Underlying timing routine was %s.\n", rs_gptl_clock_runs() ? clock : "placebo");
    fprintf(out, "Total overhead of 1 GPTL start or GPTLstop call=%g seconds\n",
            (report->overhead.self + report->overhead.parent) / 2);
    for (int i = 0; i < rs_gptl_event_count; i++) {
        const struct rs_gptl_event *event = &rs_gptl_events[i];
        fprintf(out, "Column %s is %s: %s\n", event->heading, event->name,
                event->number < 0 ? "not counted" : rs_counters_description(event->number));
    }
    if (rs_gptl_options[RS_GPTL_PREAMBLE])
        fprintf(out, "%sPrint method was %s.\n\n", legend,
                methods[rs_gptl_options[RS_GPTL_METHOD] - 1]);
    struct rs_gptl_memory memory;
    if (rs_gptl_memory_now(&memory) == 0)
        fprintf(out, "Process size=%f MB rss=%f MB\n", rs_gptl_megabytes(memory.size),
                rs_gptl_megabytes(memory.resident));
}

static const char *name_of(const struct rs_gptl_node *node)
{
    return node->timer ? node->timer->name->shown : "GPTL_ROOT";
}

static int width_of(struct rs_gptl_node *node)
{
    if (node->width)
        return node->width;
    int width = rs_gptl_name_width(name_of(node));
    for (size_t i = 0; i < node->children.count; i++) {
        int below = INDENT + width_of(node->children.items[i]);
        width = below > width ? below : width;
    }
    return node->width = width;
}

static void print_children(const struct rs_gptl_report *report, const struct rs_gptl_node *parent,
                           int indent, int width)
{
    for (size_t i = 0; i < parent->children.count; i++) {
        const struct rs_gptl_node *node = parent->children.items[i];
        const struct rs_gptl_figures *figures = rs_gptl_timer_settle(node->timer);
        const char *mark = node->parent_count > 1 ? "*" : "";
        if (figures->running && rs_gptl_dialect.marks_running)
            mark = "!";
        fprintf(report->out, "%-*s", indent, mark);
        rs_gptl_print_name(report->out, node->timer->name->shown, width - indent);
        rs_gptl_dialect.print_figures(report, figures);
        print_children(report, node, indent + INDENT, width);
    }
}

static uint64_t calls_of(int number)
{
    const struct rs_gptl_thread *thread = rs_list_get(&rs_gptl.threads, number);
    uint64_t calls = 0;
    for (size_t i = 0; thread && i < thread->timers.count; i++)
        calls += rs_gptl_timer_settle(thread->timers.items[i])->count;
    return calls;
}

static double overhead_of(const struct rs_gptl_report *report, int number)
{
    return (double)calls_of(number) * (report->overhead.self + report->overhead.parent);
}

static bool print_thread(const struct rs_gptl_report *report, int number)
{
    FILE *out = report->out;
    struct rs_gptl_tree tree;
    bool built = rs_gptl_tree_build(&tree, rs_list_get(&rs_gptl.threads, number));
    int width = width_of(&tree.root);
    fprintf(out, "\nStats for thread %d:\n%*s", number, width, "");
    rs_gptl_dialect.print_headings(report);
    print_children(report, &tree.root, INDENT, width);

    double overhead = overhead_of(report, number);
    fprintf(out, "\nOverhead sum = %9.3g wallclock seconds\n", overhead);
    if (number == 0 && rs_gptl_options[RS_GPTL_PROFILE_OVERHEAD]) {
        fprintf(out, "Overhead estimate = %9.3g wallclock seconds\n", overhead);
        fprintf(out, "Overhead bound = %9.3g wallclock seconds\n", 2 * overhead);
    }
    uint64_t calls = calls_of(number);
    if (calls < RS_GPTL_EXPONENT_FROM)
        fprintf(out, "Total calls  = %" PRIu64 "\n", calls);
    else
        fprintf(out, "Total calls  = %9.3e\n", (double)calls);
    for (size_t i = 0; built && i < tree.count; i++)
        if (tree.nodes[i].timer->figures.estimated)
            rs_gptl_print_estimated(out, tree.nodes[i].timer->name->shown);
    rs_gptl_tree_free(&tree);
    return built;
}

/* Whether `number` is the first of several threads that have the name. */
static bool leads_threads(const struct rs_gptl_name *name, int number, int threads)
{
    for (int other = 0; other < threads; other++)
        if (other != number && rs_gptl_timer_find(rs_gptl.threads.items[other], name))
            return other > number;
    return false;
}

static void print_across_threads(const struct rs_gptl_report *report,
                                 const struct rs_gptl_name *name, int threads, int width)
{
    struct rs_gptl_usage usage = {0};
    struct rs_gptl_figures sum = {0};
    for (int number = 0; number < threads; number++) {
        struct rs_gptl_timer *timer = rs_gptl_timer_find(rs_gptl.threads.items[number], name);
        if (!timer)
            continue;
        fprintf(report->out, "%03d ", number);
        rs_gptl_print_name(report->out, name->shown, width);
        rs_gptl_dialect.print_figures(report, &timer->figures);
        rs_gptl_figures_add(&sum, &timer->figures);
        if (timer->figures.usage) {
            sum.usage = &usage;
            rs_gptl_usage_add(&usage, timer->figures.usage);
        }
    }
    fputs("SUM ", report->out);
    rs_gptl_print_name(report->out, name->shown, width);
    rs_gptl_dialect.print_figures(report, &sum);
    fputc('\n', report->out);
}

static bool print_sorted(const struct rs_gptl_report *report, int threads)
{
    struct rs_gptl_list names = {0};
    bool listed = true;
    int width = 0;
    for (int number = 0; number < threads; number++) {
        const struct rs_gptl_thread *thread = rs_gptl.threads.items[number];
        for (size_t i = 0; thread && i < thread->timers.count; i++) {
            struct rs_gptl_name *name = ((struct rs_gptl_timer *)thread->timers.items[i])->name;
            if (!leads_threads(name, number, threads))
                continue;
            listed &= rs_list_append(&names, name);
            if (rs_gptl_name_width(name->shown) > width)
                width = rs_gptl_name_width(name->shown);
        }
    }
    fprintf(report->out, "\nSame stats sorted by timer for threaded regions:\nThd %*s", width, "");
    rs_gptl_dialect.print_headings(report);
    for (size_t i = 0; i < names.count; i++)
        print_across_threads(report, names.items[i], threads, width);
    rs_list_clear(&names);
    return listed;
}

static void print_overheads(const struct rs_gptl_report *report, int threads)
{
    double sum = 0;
    for (int number = 0; number < threads; number++) {
        double overhead = overhead_of(report, number);
        fprintf(report->out, "OVERHEAD.%03d (wallclock seconds) = %9.3g\n", number, overhead);
        sum += overhead;
    }
    fprintf(report->out, "OVERHEAD.SUM (wallclock seconds) = %9.3g\n", sum);
}

static void print_calls(FILE *out, uint64_t count, const char *gap, const char *name)
{
    fprintf(out, count < RS_GPTL_EXPONENT_FROM ? "%8.0f%s%s\n" : "%8.1e%s%s\n", (double)count, gap,
            name);
}

static bool print_parents(FILE *out, int number)
{
    struct rs_gptl_tree tree;
    bool built = rs_gptl_tree_build(&tree, rs_list_get(&rs_gptl.threads, number));
    bool headed = false;
    for (size_t i = 0; built && i < tree.count; i++) {
        const struct rs_gptl_node *node = &tree.nodes[i];
        if (node->parent_count < 2)
            continue;
        if (!headed)
            fprintf(out, "\nMultiple parent info for thread %d:\n", number);
        if (!headed && number == 0 && rs_gptl_options[RS_GPTL_PREAMBLE])
            fputs("Each parent with its calls of the child; then the child, indented.\n\n", out);
        headed = true;
        for (size_t each = 0; each < node->parent_count; each++)
            print_calls(out, node->parents[each].count, " ", name_of(node->parents[each].node));
        print_calls(out, node->timer->figures.count, "   ", node->timer->name->shown);
        fputc('\n', out);
    }
    rs_gptl_tree_free(&tree);
    return built;
}

static void choose_first_timer(struct rs_gptl_report *report)
{
    const struct rs_gptl_thread *thread = rs_list_get(&rs_gptl.threads, 0);
    struct rs_gptl_timer *first = thread ? rs_list_get(&thread->timers, 0) : NULL;
    /* MPI calls may precede the timer that the program means to compare with. */
    for (size_t i = 1; first && !first->own && i < thread->timers.count; i++)
        if (((struct rs_gptl_timer *)thread->timers.items[i])->own)
            first = thread->timers.items[i];
    if (first) {
        report->first_name = first->name->shown;
        report->first_wall = rs_gptl_timer_settle(first)->wall;
    }
}

static bool print_tables(struct rs_gptl_report *report)
{
    const int *options = rs_gptl_options;
    bool whole = true;
    rs_gptl_derive();
    if (options[RS_GPTL_PERCENT])
        choose_first_timer(report);
    int threads = rs_gptl_thread_count();
    for (int number = 0; number < threads; number++)
        whole &= print_thread(report, number);
    if (threads > 1 && options[RS_GPTL_THREAD_SORT]) {
        whole &= print_sorted(report, threads);
        if (options[RS_GPTL_WALL] && options[RS_GPTL_OVERHEAD])
            print_overheads(report, threads);
    }
    for (int number = 0; number < threads && options[RS_GPTL_PARENTS]; number++)
        whole &= print_parents(report->out, number);
    return whole;
}

RS_EXPORT int GPTLpr_file(const char *path)
{
    if (!rs_gptl.initialized)
        return rs_gptl_fail_early(__func__);
    if (!path)
        return rs_gptl_fail_null(__func__);
    struct rs_gptl_report report = {rs_gptl_report_open(path), rs_gptl_overhead_measure(), NULL, 0};
    print_preamble(&report);
    rs_gptl_lock();
    bool whole = print_tables(&report);
    rs_gptl_unlock();
    rs_gptl_report_close(report.out, path);
    return whole ? 0 : rs_gptl_fail_memory();
}
