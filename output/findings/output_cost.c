/* output_cost: much of the run goes into formatting output and writing it. */
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/findings/file_time.h"
#include "output/findings/io_code.h"
#include "output/findings/losses.h"
#include "output/findings/text_files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double least_share = 0.15;
static const double least_preparing = 0.2; /* seconds: fewer samples are chance */
/* Writing at a fair speed is what a program has to do, and only a great deal of it is a fault.
 * Through MPI-IO, it is how parallel output should look. */
static const double least_writing_share = 0.25, least_writing = 1;

/* By position. `preparing` includes `text`. */
struct output {
    double *text, *preparing, *system_writing, *all;
    double bytes;
};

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
    if (rs_may_convert(job, output.text, rs_text_bytes(job, RS_WRITE)))
        rs_losses_add(job, output.preparing, code, offsetof(struct rs_io_code_time, text));
    else
        memset(output.text, 0, job->rank_count * sizeof *output.text);
    rs_losses_add(job, output.preparing, code, offsetof(struct rs_io_code_time, preparing));
    if (output.bytes > 0.9 * moved && !rs_access_total(job, RS_SMALL_ACCESS)->is_reported &&
        !rs_access_total(job, RS_META_ACCESS)->is_reported)
        rs_losses_add(job, output.preparing, code, offsetof(struct rs_io_code_time, library));
    if (!rs_access_total(job, RS_BULK_ACCESS)->is_reported)
        rs_losses_add(job, output.all, files, offsetof(struct rs_file_time, mpi_writing));
    bool is_output = rs_may_convert(job, output.preparing, output.bytes);
    for (size_t i = 0; i < job->rank_count; i++) {
        if (!is_output)
            output.text[i] = output.preparing[i] = 0;
        output.all[i] += output.preparing[i] + output.system_writing[i];
    }
    return output;
}

static const struct rs_file_total *longest_written(const struct rs_job *job)
{
    const struct rs_file_total *top = NULL;
    RS_EACH (rs_file_families(job), struct rs_file_total, family)
        if (family->figures.bytes_written && !(family->quality & RS_QUALITY_UNSEEN) &&
            (!top || family->figures.write_time > top->figures.write_time))
            top = family;
    return top;
}

static void report(struct rs_job *job, const struct output *output)
{
    double all = rs_mean(job, output->all), text = rs_mean(job, output->text);
    double preparing = rs_mean(job, output->preparing);
    bool formats = text > all / 2, prepares = preparing > all / 2, has_rival = false;
    const struct rs_file_total *file =
        formats ? rs_text_file(job, RS_WRITE, output->text, &has_rival) : longest_written(job);
    struct rs_finding finding = {.kind = "output_cost", .path = file ? file->example : 0};
    const char *code =
        rs_io_code_locate(job, &finding, prepares ? RS_FORMATTING_CODE : RS_CALLING_CODE);
    if (!*code)
        code = rs_io_code_locate(job, &finding, prepares ? RS_CALLING_CODE : RS_FORMATTING_CODE);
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
