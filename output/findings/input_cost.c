/* input_cost: much of the run goes into parsing text that is read from files. */
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/findings/io_code.h"
#include "output/findings/losses.h"
#include "output/findings/text_files.h"

#include <stdlib.h>

static const double least_share = 0.2;
static const double least_parsing = 1; /* seconds: any program reads its settings */

static void report(struct rs_job *job, const double *parsing)
{
    bool has_rival;
    const struct rs_file_total *file = rs_text_file(job, RS_READ, parsing, &has_rival);
    struct rs_finding finding = {.kind = "input_cost", .path = file->example};
    const char *code = rs_io_code_locate(job, &finding, RS_PARSING_CODE);
    double opens = (double)file->figures.opens / file->files;
    bool rereads = opens >= 2 * (double)file->spread.ranks;
    finding.evidence = rs_intern_format(
        "Costly input: parsing text takes %s%s%s. The file is %s%s, with %s read%s.",
        rs_losses_text(job, parsing), *code ? "," : "", code, has_rival ? "probably " : "",
        rs_family_name(file), rs_show_bytes((double)file->figures.bytes_read).text,
        rereads ? rs_string(rs_intern_format(" in %.0f passes", opens)) : "");
    finding.advice =
        rs_intern_format("Try %sa binary format (such as HDF5). A faster disk would not help.",
                         rereads ? "reading it once and keeping the values, or " : "");
    rs_losses_report(job, parsing, finding);
    rs_explain_work(job, parsing);
}

static void judge(void *state, struct rs_job *job)
{
    (void)state;
    double *parsing = rs_losses_new(job);
    rs_losses_add(job, parsing, rs_io_code_times(job), offsetof(struct rs_io_code_time, parsing));
    double sure = rs_sure_saving(job, parsing, RS_BY_SAMPLE);
    if (sure >= least_parsing && rs_is_substantial(job, sure, least_share) &&
        rs_may_convert(job, parsing, rs_text_bytes(job, RS_READ)))
        report(job, parsing);
    free(parsing);
}

const struct rs_stage rs_input_cost_stage = {.judge = judge};
