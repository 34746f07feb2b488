#include "output/findings/text_files.h"

#include "output/findings/evidence.h"

#include <fnmatch.h>
#include <math.h>

/* Seconds a byte. */
static const double usual[RS_IO_WAYS] = {[RS_READ] = 20e-9, [RS_WRITE] = 40e-9}, slowest = 1e-6;
static const double least_text_share = 0.75; /* half of the bytes of numbers are no characters */

static bool matches(const struct rs_file_total *family, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, rs_string(family->example), FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns;
}

static double text_bytes(const struct rs_file_total *family, enum rs_io_way way)
{
    static const char *const compressed[] = {"*.gz",  "*.bz2", "*.xz", "*.zst",
                                             "*.lz4", "*.zip", NULL};
    bool is_binary = !(family->quality & RS_QUALITY_FOLDED) &&
                     rs_text_share(&family->figures) < least_text_share &&
                     !matches(family, compressed);
    if (is_binary || family->quality & RS_QUALITY_UNSEEN)
        return 0;
    return (double)(way == RS_READ ? family->figures.bytes_read : family->figures.bytes_written);
}

double rs_text_bytes(const struct rs_job *job, enum rs_io_way way)
{
    double bytes = 0;
    RS_EACH (rs_file_families(job), struct rs_file_total, family)
        bytes += text_bytes(family, way);
    return bytes;
}

bool rs_may_convert(const struct rs_job *job, const double *seconds, double bytes)
{
    return rs_mean(job, seconds) * (double)job->rank_count <= bytes * slowest;
}

const struct rs_file_total *rs_text_file(const struct rs_job *job, enum rs_io_way way,
                                         const double *seconds, bool *has_rival)
{
    const struct rs_file_total *top = NULL;
    double expected = rs_mean(job, seconds) * (double)job->rank_count / usual[way], best = INFINITY;
    unsigned likely = 0;
    RS_EACH (rs_file_families(job), struct rs_file_total, family) {
        double misfit = fabs(log(text_bytes(family, way) / expected));
        likely += misfit < log(10);
        if (misfit < best) {
            best = misfit;
            top = family;
        }
    }
    *has_rival = likely > 1;
    return top;
}
