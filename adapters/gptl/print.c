#include "adapters/gptl/print.h"

#include "adapters/gptl/dialect.h"
#include "adapters/gptl/error.h"
#include "adapters/gptl/events.h"
#include "adapters/gptl/file.h"
#include "adapters/gptl/usage.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#define FIRST_WORDS "GPTL version info: "

/* Only an earlier report is replaced. Other text is appended to, and other data is left alone. */
static FILE *open_report(const char *path)
{
    char start[4096] = "";
    size_t length = 0;
    struct stat status;
    FILE *old = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (old) {
        length = fread(start, 1, sizeof start - 1, old);
        fclose(old);
    }
    if (length != strlen(start)) {
        errno = EEXIST;
        return NULL;
    }
    bool replaces =
        rs_gptl_options[RS_GPTL_PRINT_MODE] != RS_GPTL_APPEND && strstr(start, FIRST_WORDS);
    return rs_gptl_file_open(path, replaces ? "we" : "ae");
}

FILE *rs_gptl_report_open(const char *path)
{
    FILE *out = stderr;
    if (strcmp(path, "stderr") != 0)
        out = open_report(path);
    if (!out) {
        rs_gptl_warn(RS_GPTL_BAD_FILE, "cannot write %s (%s), so the report goes to stderr", path,
                     strerror(errno));
        out = stderr;
    }
    fprintf(out, FIRST_WORDS "%s (Rankscope %s)\n", rs_gptl_dialect.version, RS_VERSION);
    if (rs_gptl_error_count())
        fprintf(out,
                "WARNING: %d GPTL calls failed. See the messages that begin \"rankscope: GPTL\".\n",
                rs_gptl_error_count());
    return out;
}

void rs_gptl_report_close(FILE *out, const char *path)
{
    if (out == stderr)
        return;
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        rs_gptl_warn(RS_GPTL_BAD_FILE, "%s is incomplete: %s", path, strerror(errno));
}

int rs_gptl_name_width(const char *name)
{
    return (int)strlen(name) + (rs_gptl_options[RS_GPTL_QUOTES] ? 2 : 0);
}

void rs_gptl_print_name(FILE *out, const char *name, int width)
{
    if (!rs_gptl_options[RS_GPTL_QUOTES]) {
        fprintf(out, "%-*s", width, name);
        return;
    }
    fputc('"', out);
    for (const char *each = name; *each; each++)
        fputc(*each == '"' ? '\'' : *each, out);
    int padding = width - rs_gptl_name_width(name);
    fprintf(out, "\"%*s", padding > 0 ? padding : 0, "");
}

int rs_gptl_word_length(const char *name, int most)
{
    int length = (int)strcspn(name, " ");
    return length < most ? length : most;
}

void rs_gptl_print_count(FILE *out, uint64_t count)
{
    if (count < RS_GPTL_EXPONENT_FROM)
        fprintf(out, " %8" PRIu64, count);
    else
        fprintf(out, " %8.1e", (double)count);
}

void rs_gptl_print_estimated(FILE *out, const char *name)
{
    fprintf(out, "NOTE: partly estimated (the profile's column \"quality\" says how): %s\n", name);
}

static void print_cpu(FILE *out, const struct rs_gptl_usage *usage, bool fixed)
{
    if (!usage) {
        fprintf(out, fixed ? " %9s %9s %9s" : " %8s %8s %8s", "-", "-", "-");
        return;
    }
    double user = rs_gptl_cpu_seconds(usage->cpu.user);
    double system = rs_gptl_cpu_seconds(usage->cpu.system);
    fprintf(out, fixed ? " %9.3f %9.3f %9.3f" : " %8.1e %8.1e %8.1e", user, system, user + system);
}

void rs_gptl_print_first_figures(FILE *out, const struct rs_gptl_figures *figures, bool fixed)
{
    rs_gptl_print_count(out, figures->count);
    if (figures->recursions)
        rs_gptl_print_count(out, figures->recursions);
    else
        fputs("     -   ", out);
    if (rs_gptl_options[RS_GPTL_CPU])
        print_cpu(out, figures->usage, fixed);
}

void rs_gptl_print_last_headings(FILE *out)
{
    fputs(" AVG_MPI_BYTES", out);
    for (int i = 0; i < rs_gptl_event_count; i++)
        fprintf(out, " %8s%s", rs_gptl_events[i].heading,
                rs_gptl_event_has_rate(&rs_gptl_events[i]) ? " e6_/_sec" : "");
    fputc('\n', out);
}

static void print_event(FILE *out, const struct rs_gptl_event *event,
                        const struct rs_gptl_figures *figures)
{
    double value = rs_gptl_event_value(event, figures);
    if (isnan(value))
        fprintf(out, " %8s", "-");
    else
        fprintf(out, event->derived || value >= RS_GPTL_EXPONENT_FROM ? " %8.2e" : " %8.0f", value);
    if (!rs_gptl_event_has_rate(event))
        return;
    if (isnan(value) || figures->wall == 0)
        fprintf(out, " %8s", "-");
    else
        fprintf(out, " %8.2f", value / 1e6 / figures->wall);
}

void rs_gptl_print_last_figures(FILE *out, const struct rs_gptl_figures *figures)
{
    if (figures->bytes && figures->count)
        fprintf(out, " %13.3e", (double)figures->bytes / (double)figures->count);
    else
        fputs("       -      ", out);
    for (int i = 0; i < rs_gptl_event_count; i++)
        print_event(out, &rs_gptl_events[i], figures);
    fputc('\n', out);
}

double rs_gptl_percent(const struct rs_gptl_report *report, const struct rs_gptl_figures *figures)
{
    return report->first_wall > 0 ? 100 * figures->wall / report->first_wall : 0;
}
