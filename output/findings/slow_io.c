/* small_io, metadata_io and slow_io: file calls take far longer than their bytes should. */
#include "base/command/print.h"
#include "output/findings/cpu_waits.h"
#include "output/findings/evidence.h"
#include "output/findings/file_time.h"
#include "output/findings/io_code.h"
#include "output/findings/losses.h"
#include "output/findings/text_files.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.10;
static const double least_bulk_loss = 0.5; /* seconds: any file system stalls for less at times */
static const double library_call = 200e-6; /* beyond this a request, a library has other work */

/* By position. */
struct losses {
    double *all, *work;
    double library;    /* the most of a rank's loss that is in an I/O library */
    double forwarding; /* and the most that the launcher took */
};

/* A library such as HDF5 does much for each request and file, which fewer of them save as well. */
static void add_library_time(const struct rs_job *job, enum rs_access access, struct losses *losses)
{
    double calls = 0;
    for (enum rs_access each = 0; each < RS_ACCESSES; each++)
        calls += rs_access_total(job, each)->calls;
    double share = rs_access_total(job, access)->calls / fmax(1, calls);
    double *library = rs_losses_new(job), *own_calls = rs_losses_new(job);
    rs_losses_add(job, library, rs_io_code_times(job), offsetof(struct rs_io_code_time, library));
    rs_losses_add(job, own_calls, rs_file_times(job)->ranks,
                  offsetof(struct rs_file_time, calls) + access * sizeof(float));
    for (size_t i = 0; i < job->rank_count; i++) {
        double seconds = fmin(library[i] * share, own_calls[i] * library_call);
        losses->work[i] += seconds;
        losses->library = fmax(losses->library, seconds);
    }
    free(library);
    free(own_calls);
}

/* The launcher mostly runs while the write that woke it lasts, so the two do not add up. What it
 * takes from other ranks is not their work. */
static void add_forwarding(const struct rs_job *job, struct losses *losses)
{
    for (size_t i = 0; i < job->rank_count; i++) {
        losses->all[i] = fmax(losses->all[i], rs_cpu_wait_of(job, i).forwarding);
        losses->forwarding = fmax(losses->forwarding, rs_cpu_wait_of(job, i).forwarding);
    }
}

static struct losses losses_of(const struct rs_job *job, enum rs_access access)
{
    const struct rs_list *ranks = rs_file_times(job)->ranks;
    size_t at = access * sizeof(float);
    struct losses losses = {rs_losses_new(job), rs_losses_new(job), 0, 0};
    rs_losses_add(job, losses.work, ranks, offsetof(struct rs_file_time, system) + at);
    if (access != RS_BULK_ACCESS)
        add_library_time(job, access, &losses);
    rs_losses_add(job, losses.all, ranks, offsetof(struct rs_file_time, collective) + at);
    for (size_t i = 0; i < job->rank_count; i++)
        losses.all[i] =
            fmin(losses.all[i], rs_access_total(job, access)->least_collective) + losses.work[i];
    rs_losses_add(job, losses.all, ranks, offsetof(struct rs_file_time, independent) + at);
    if (access == RS_SMALL_ACCESS)
        add_forwarding(job, &losses);
    return losses;
}

static double seconds_of(const struct rs_file_figures *figures, enum rs_access access)
{
    double requests = (double)figures->reads + (double)figures->writes;
    double bytes = (double)figures->bytes_read + (double)figures->bytes_written;
    bool is_small = bytes < requests * RS_SMALL_REQUEST;
    if (access == RS_META_ACCESS)
        return is_small || requests == 0 ? figures->meta_time : figures->meta_time / 10;
    return is_small == (access == RS_SMALL_ACCESS) ? rs_file_time(figures)
                                                   : rs_file_time(figures) / 10;
}

/* Sets the finding's path, and returns such words as ", mostly on out.0 and 3 like it". */
static const char *name_file(const struct rs_job *job, enum rs_access access,
                             struct rs_finding *finding)
{
    const struct rs_file_total *top = NULL;
    double most = 0, all = 0;
    RS_EACH (rs_file_families(job), struct rs_file_total, family) {
        double seconds = seconds_of(&family->figures, access);
        all += seconds;
        if (seconds > most) {
            most = seconds;
            top = family;
        }
    }
    if (!top)
        return "";
    finding->path = top->example;
    return rs_string(
        rs_intern_format(most > all * 0.9 ? ", on %s" : ", above all on %s", rs_family_name(top)));
}

/* The costliest of MPI's calls, if they take most of the time. */
static const struct rs_file_site *top_site(const struct rs_job *job, enum rs_access access)
{
    const struct rs_file_site *top = NULL;
    double all = 0;
    RS_EACH (rs_file_times(job)->sites, struct rs_file_site, site)
        if (site->access == access) {
            all += site->seconds;
            top = top && top->seconds >= site->seconds ? top : site;
        }
    return all > rs_access_total(job, access)->seconds / 2 ? top : NULL;
}

/* A whole sentence, or nothing. */
static const char *name_code(const struct rs_job *job, enum rs_access access,
                             struct rs_finding *finding)
{
    const struct rs_file_site *site = top_site(job, access);
    if (site) {
        finding->site = site->site;
        finding->region = site->region;
    }
    const char *code = rs_io_code_locate(job, finding, RS_CALLING_CODE);
    /* The kernel is not sampled. But if these writes hold all the text, its code makes them. */
    double text = rs_text_bytes(job, RS_WRITE),
           written = rs_access_total(job, access)->bytes_written;
    if (!*code && fabs(written - text) < text / 10)
        code = rs_io_code_locate(job, finding, RS_FORMATTING_CODE);
    if (site && (finding->site == site->site) && (!*code || !rs_site_is_address(site->site)))
        return rs_string(rs_intern_format(" The costliest call is %s at %s.",
                                          rs_string(site->function),
                                          rs_work_name_site(job, site->site)));
    return *code ? rs_string(rs_intern_format(" The calls%s%s arise%s.", site ? " of " : "",
                                              site ? rs_string(site->function) : "", code))
                 : "";
}

static bool is_much(const struct rs_job *job, const struct losses *losses, double part)
{
    return part > rs_largest(job, losses->all) / 4;
}

static const char *name_helper(const struct rs_job *job, const struct losses *losses)
{
    return is_much(job, losses, losses->library)      ? ", with the I/O library's work for each"
           : is_much(job, losses, losses->forwarding) ? ", with the launcher's work for each"
                                                      : "";
}

static void word_small(const struct rs_job *job, const struct losses *losses,
                       struct rs_finding *finding)
{
    const struct rs_access_total *total = rs_access_total(job, RS_SMALL_ACCESS);
    const struct rs_file_site *site = top_site(job, RS_SMALL_ACCESS);
    const char *way = total->bytes_written > total->bytes / 2 ? "writes" : "reads";
    const char *file = name_file(job, RS_SMALL_ACCESS, finding);
    finding->kind = "small_io";
    finding->evidence = rs_intern_format(
        "Small %s: up to %s calls a rank move %s each%s. Beyond what large ones would take, they "
        "cost %s%s.%s",
        way, rs_show_count(total->most_calls).text, rs_show_bytes(total->bytes / total->calls).text,
        file, rs_losses_text(job, losses->all), name_helper(job, losses),
        name_code(job, RS_SMALL_ACCESS, finding));
    if (finding->path == rs_intern(RS_FILE_PRINTED)) {
        finding->advice =
            rs_intern("Try printing less, or to a file that the program opens itself, "
                      "with no flush after each line.");
        return;
    }
    const char *how = "; or a larger buffer, and no flush (as by std::endl) or sync after each";
    if (site)
        how =
            site->traits & RS_TRAIT_COLLECTIVE ? "" : ", in collective calls if ranks share a file";
    else if (is_much(job, losses, losses->library) || *way == 'r')
        how = "";
    finding->advice = rs_intern_format("Try fewer, larger %s, of a megabyte or more%s.", way, how);
}

static void word_metadata(const struct rs_job *job, const struct losses *losses,
                          struct rs_finding *finding)
{
    const struct rs_access_total *total = rs_access_total(job, RS_META_ACCESS);
    bool loads = total->module_seconds > total->seconds / 2;
    const char *file = name_file(job, RS_META_ACCESS, finding);
    finding->kind = "metadata_io";
    finding->evidence = rs_intern_format(
        "%s: up to %s calls a rank open, close or look up files, or use tiny ones%s. They take "
        "%s%s.%s",
        loads ? "Loading modules" : "File metadata", rs_show_count(total->most_calls).text, file,
        rs_losses_text(job, losses->all), name_helper(job, losses),
        loads ? "" : name_code(job, RS_META_ACCESS, finding));
    finding->advice = rs_intern(
        loads ? "Try keeping the program's packages in a container image or on the nodes' own "
                "disks, or importing fewer."
              : "Try keeping files open, using fewer and larger ones, or looking them up on one "
                "rank for all.");
}

static void word_bulk(const struct rs_job *job, const struct losses *losses, bool is_uneven,
                      struct rs_finding *finding)
{
    const struct rs_access_total *total = rs_access_total(job, RS_BULK_ACCESS);
    const char *file = name_file(job, RS_BULK_ACCESS, finding);
    finding->kind = "slow_io";
    finding->evidence = rs_intern_format(
        "Slow file I/O: %s move at %s/s a rank%s. %s %s.%s", rs_show_bytes(total->bytes).text,
        rs_show_bytes(total->bytes / total->seconds).text, file,
        is_uneven ? "Other ranks wait meanwhile. Beyond an even share, it takes"
                  : "Beyond what 200 MB/s would take, that costs",
        rs_losses_text(job, losses->all), name_code(job, RS_BULK_ACCESS, finding));
    if (is_uneven)
        finding->advice = rs_intern("Try letting more ranks share the reading and writing.");
    else if (total->bytes < total->calls * RS_SMALL_REQUEST)
        finding->advice = rs_intern("Try opening, syncing and closing files less often, or a file "
                                    "system that answers sooner: the calls move little.");
    else
        finding->advice = rs_intern("Try a faster file system, more stripes for the file (lfs "
                                    "setstripe on Lustre), or syncing less often.");
}

/* However fast a few ranks read and write for all, the others' waiting is a loss. */
static bool take_unevenness(const struct rs_job *job, struct losses *losses)
{
    double *mpi = rs_losses_new(job);
    rs_losses_add(job, mpi, rs_file_times(job)->ranks, offsetof(struct rs_file_time, mpi));
    double mean = rs_mean(job, mpi), stalled = rs_mean_stalled(job);
    bool is_uneven = fmin(rs_largest(job, mpi) - mean, stalled) > rs_saving(job, losses->all);
    for (size_t i = 0; is_uneven && i < job->rank_count; i++) {
        losses->all[i] = fmin(fmax(0, mpi[i] - mean), stalled);
        losses->work[i] = 0;
    }
    free(mpi);
    return is_uneven;
}

/* Ranks wait for those that are in MPI's file calls, whether or not that is worth a finding. */
static void explain_waiting(struct rs_job *job, const struct losses *losses, bool is_uneven)
{
    double most = 0, mean = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        most = fmax(most, losses->all[i] - losses->work[i]);
        mean += (losses->all[i] - losses->work[i]) / (double)job->rank_count;
    }
    job->explained += fmin(is_uneven ? most : most - mean, rs_mean_stalled(job));
}

static void judge_access(struct rs_job *job, enum rs_access access)
{
    struct losses losses = losses_of(job, access);
    bool is_bulk = access == RS_BULK_ACCESS, is_uneven = is_bulk && take_unevenness(job, &losses);
    double sure = is_uneven || rs_access_total(job, access)->least_collective > 0
                      ? rs_saving(job, losses.all) - rs_disturbance(job)
                      : rs_sure_saving(job, losses.all, RS_BY_CLOCK);
    explain_waiting(job, &losses, is_uneven);
    if (rs_is_substantial(job, sure, least_share) && (!is_bulk || sure >= least_bulk_loss)) {
        struct rs_finding finding = {0};
        if (is_bulk)
            word_bulk(job, &losses, is_uneven, &finding);
        else
            (access == RS_SMALL_ACCESS ? word_small : word_metadata)(job, &losses, &finding);
        rs_losses_report(job, losses.all, finding);
        rs_explain_work(job, losses.work);
        rs_access_total(job, access)->is_reported = true;
    }
    free(losses.all);
    free(losses.work);
}

static void judge(void *state, struct rs_job *job)
{
    (void)state;
    for (enum rs_access access = 0; rs_file_times(job)->ranks->count && access < RS_ACCESSES;
         access++)
        judge_access(job, access);
}

const struct rs_stage rs_slow_io_stage = {.judge = judge};
