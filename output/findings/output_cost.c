/* output_cost: much of the run goes into formatting output and writing it. */
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/findings/file_time.h"
#include "output/findings/io_code.h"
#include "output/findings/losses.h"
#include "output/stages/io/totals.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double least_share = 0.15;
static const double least_preparing = 0.2; /* seconds: fewer samples are chance */
/* Writing at a fair speed is what a program has to do, and only a great deal of it is a fault.
 * Through MPI-IO, it is how parallel output should look. */
static const double least_writing_share = 0.25, least_writing = 1;
/* Seconds a byte. Code that is slower than the second formats strings for some other purpose. */
static const double usual_formatting = 40e-9, slowest_formatting = 1e-6;

/* By position. `preparing` includes `text`. */
struct output {
    double *text, *preparing, *system_writing, *all;
    double bytes;
};

/* Half of the bytes of numbers are no characters. A compressed file may have been text before. */
static bool is_binary(const struct rs_file_total *family)
{
    static const char *const compressed[] = {"*.gz", "*.bz2", "*.xz", "*.zst", "*.lz4", "*.zip"};
    for (size_t i = 0; i < RS_COUNT_OF(compressed); i++)
        if (fnmatch(compressed[i], rs_string(family->example), FNM_CASEFOLD) == 0)
            return false;
    return !(family->quality & RS_QUALITY_FOLDED) && rs_text_share(&family->figures) < 0.75;
}

static bool may_prepare(const struct rs_job *job, const double *seconds, double bytes)
{
    return rs_mean(job, seconds) * (double)job->rank_count <= bytes * slowest_formatting;
}

static struct output output_of(const struct rs_job *job)
{
    struct output output = {rs_losses_new(job), rs_losses_new(job), rs_losses_new(job),
                            rs_losses_new(job), 0};
    const struct rs_list *code = rs_io_code_times(job), *files = rs_file_times(job)->ranks;
    double moved = 0;
    for (enum rs_access access = 0; access < RS_ACCESSES; access++) {
        const struct rs_access_total *total = rs_access_total(job, access);
        output.bytes += total->bytes_written;
        moved += total->bytes;
        if (!total->is_reported)
            rs_losses_add(job, output.system_writing, files,
                          offsetof(struct rs_file_time, writing) + access * sizeof(float));
    }
    rs_losses_add(job, output.text, code, offsetof(struct rs_io_code_time, text));
    double text_bytes = output.bytes;
    RS_EACH (rs_file_families(job), struct rs_file_total, family)
        text_bytes -= is_binary(family) ? (double)family->figures.bytes_written : 0;
    if (may_prepare(job, output.text, text_bytes))
        rs_losses_add(job, output.preparing, code, offsetof(struct rs_io_code_time, text));
    else
        memset(output.text, 0, job->rank_count * sizeof *output.text);
    rs_losses_add(job, output.preparing, code, offsetof(struct rs_io_code_time, preparing));
    if (output.bytes > 0.9 * moved && !rs_access_total(job, RS_SMALL_ACCESS)->is_reported)
        rs_losses_add(job, output.preparing, code, offsetof(struct rs_io_code_time, library));
    if (!rs_access_total(job, RS_BULK_ACCESS)->is_reported)
        rs_losses_add(job, output.all, files, offsetof(struct rs_file_time, mpi_writing));
    bool is_output = may_prepare(job, output.preparing, output.bytes);
    for (size_t i = 0; i < job->rank_count; i++) {
        if (!is_output)
            output.text[i] = output.preparing[i] = 0;
        output.all[i] += output.preparing[i] + output.system_writing[i];
    }
    return output;
}

/* Samples do not say which file a string is for. It is taken to be the text file whose size fits
 * the time best. With no formatting, it is the one that took longest. */
static const struct rs_file_total *file_of(const struct rs_job *job, double formatting,
                                           bool *has_rival)
{
    const struct rs_file_total *top = NULL;
    double best = -INFINITY;
    unsigned likely = 0;
    RS_EACH (rs_file_families(job), struct rs_file_total, family) {
        double bytes = (double)family->figures.bytes_written;
        if (bytes == 0 || family->quality & RS_QUALITY_UNSEEN ||
            (formatting > 0 && is_binary(family)))
            continue;
        double fit = formatting > 0 ? -fabs(log(formatting / bytes / usual_formatting))
                                    : family->figures.write_time;
        likely += formatting > 0 && fit > -log(10);
        if (fit > best) {
            best = fit;
            top = family;
        }
    }
    *has_rival = likely > 1;
    return top;
}

static void report(struct rs_job *job, const struct output *output)
{
    double all = rs_mean(job, output->all), text = rs_mean(job, output->text);
    double preparing = rs_mean(job, output->preparing);
    bool formats = text > all / 2, prepares = preparing > all / 2, has_rival;
    const struct rs_file_total *file =
        file_of(job, formats ? text * (double)job->rank_count : 0, &has_rival);
    struct rs_finding finding = {.kind = "output_cost", .path = file ? file->example : 0};
    const char *code = rs_io_code_locate(job, &finding, prepares);
    if (!*code)
        code = rs_io_code_locate(job, &finding, !prepares);
    rs_text target = 0;
    if (file)
        target = rs_intern_format(" The file is %s%s, with %s.", has_rival ? "probably " : "",
                                  rs_family_name(file),
                                  rs_show_bytes((double)file->figures.bytes_written).text);
    double part = formats ? text : prepares ? preparing : all - preparing;
    finding.evidence =
        rs_intern_format("Costly output: it takes %s. Most of that (%.0f%%) is %s%s%s.%s",
                         rs_losses_text(job, output->all), 100 * part / all,
                         formats    ? "formatting text"
                         : prepares ? "converting, buffering or compressing the data"
                                    : "writing",
                         *code ? "," : "", code, rs_string(target));
    finding.advice = rs_intern(
        formats    ? "Try a binary format (such as HDF5), or writing less, or less often. A faster "
                     "disk would not help."
        : prepares ? "Try writing less, or less often, in whole arrays, and with lighter "
                     "compression if there is any."
                   : "Try writing less, or less often, or in the background while the work goes "
                     "on.");
    rs_losses_report(job, output->all, finding);
}

static void judge(void *state, struct rs_job *job)
{
    (void)state;
    struct output output = output_of(job);
    double preparing = rs_sure_saving(job, output.preparing, RS_BY_SAMPLE);
    double sure = fmax(preparing, rs_sure_saving(job, output.all, RS_BY_CLOCK));
    double writing = rs_sure_saving(job, output.system_writing, RS_BY_CLOCK);
    bool prepares = preparing >= least_preparing && preparing >= sure / 4 &&
                    rs_is_substantial(job, sure, least_share);
    if (prepares ||
        (writing >= least_writing && rs_is_substantial(job, writing, least_writing_share))) {
        report(job, &output);
        for (size_t i = 0; i < job->rank_count; i++)
            output.preparing[i] += output.system_writing[i];
        rs_explain_work(job, output.preparing);
    }
    free(output.text);
    free(output.preparing);
    free(output.system_writing);
    free(output.all);
}

const struct rs_stage rs_output_cost_stage = {.judge = judge};
