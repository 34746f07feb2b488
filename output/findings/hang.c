/* hang: when the records ended, every rank had long been in one call, of MPI or on a file, or had
 * ended. */
#include "base/command/print.h"
#include "output/findings/evidence.h"

#include <math.h>

static const double least_share = 0.10;
static const double least_seconds = 1;
static const double least_absence = 3; /* ranks that die together differ by a heartbeat */

static const double least_file_seconds = 3;

struct hang {
    struct rs_index places; /* to how many ranks are there */
    double shortest;        /* of those ranks' times in their calls */
    /* The ranks that are in no long call, and the latest sign of life from any of them. */
    struct rs_ranges others;
    double others_wall_time;
    bool others_died;
    /* Those that are in the system's file calls, and the one that has been there for longest. */
    struct rs_ranges at_files;
    const struct rs_position *file;
};

/* A position begins with its call, site, region and path. */
enum { PLACE_KEY = offsetof(struct rs_position, category) };

static void begin(void *state, struct rs_job *job)
{
    *(struct rs_list **)state = RS_JOB_LIST(job, bool, RS_FOR_END);
}

/* Lists the ranks whose main thread is long in a file call. Another thread's may be meant to last.
 */
static void find_file_call(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    const struct rs_position *position = &rank->position;
    if (position->path && !position->site && position->time >= least_file_seconds &&
        rank->position_thread->block.thread == 0)
        rs_list_add(*(struct rs_list **)state, rank->rank, &(bool){true});
}

static void add_rank(struct hang *hang, const struct rs_rank_brief *rank,
                     const struct rs_position *position, bool at_file)
{
    if (position && at_file) {
        rs_ranges_add(&hang->at_files, rank->rank, rank->rank);
        hang->file = hang->file && hang->file->time >= position->time ? hang->file : position;
        hang->shortest = fmin(hang->shortest, position->time);
        return;
    }
    if (!position || !position->site || !(position->time >= least_seconds)) {
        rs_ranges_add(&hang->others, rank->rank, rank->rank);
        hang->others_wall_time = fmax(hang->others_wall_time, rank->wall_time);
        hang->others_died |= position != NULL;
        return;
    }
    hang->shortest = fmin(hang->shortest, position->time);
    ++*(size_t *)rs_index_at(&hang->places, position, PLACE_KEY);
}

static void judge_file(struct hang *hang, struct rs_job *job)
{
    if (!rs_is_substantial(job, hang->shortest, least_share))
        return;
    const struct rs_position *file = hang->file;
    struct rs_finding finding = {.kind = "hang",
                                 .seconds = hang->shortest,
                                 .ranks = hang->at_files,
                                 .region = file->region,
                                 .path = file->path,
                                 .precedence = RS_FATAL_PRECEDENCE};
    hang->at_files = (struct rs_ranges){0};
    finding.evidence = rs_intern_format("A likely hang: for the last %s, %s ha%s not returned from "
                                        "a file call%s. The longest is %s "
                                        "on %s.",
                                        rs_show_seconds(hang->shortest).text,
                                        rs_finding_name_ranks(&finding.ranks),
                                        finding.ranks.members > 1 ? "ve" : "s",
                                        hang->places.count ? ", while the others wait in MPI" : "",
                                        rs_string(file->call), rs_string(file->path));
    finding.advice =
        rs_intern("Try checking that its file system answers on that node, that nobody "
                  "holds a lock on the file, and for a FIFO, that the other end is open.");
    rs_finding_add(job, &finding);
}

/* A launcher that lets the others go on, as srun does, leaves them waiting until the time limit. */
static void judge_early_end(struct hang *hang, struct rs_job *job)
{
    double seconds = fmin(hang->shortest, job->wall_time - hang->others_wall_time);
    if (seconds < least_absence || !rs_is_substantial(job, seconds, least_share))
        return;
    struct rs_finding finding = {.kind = "hang",
                                 .seconds = seconds,
                                 .ranks = hang->others,
                                 .precedence = RS_FATAL_PRECEDENCE};
    hang->others = (struct rs_ranges){0};
    finding.evidence = rs_intern_format(
        "A likely hang: %s %s after %s, and for the last %s no other rank has returned from its "
        "MPI call.",
        rs_finding_name_ranks(&finding.ranks), hang->others_died ? "ended" : "reached MPI_Finalize",
        rs_show_seconds(hang->others_wall_time).text, rs_show_seconds(seconds).text);
    finding.advice = rs_intern(
        hang->others_died
            ? "Try looking in the job's output for a crash, or for a kill for lack of memory. With "
              "srun --kill-on-bad-exit, the others end too."
            : "Try checking that all ranks make the same collectives, and every send that is "
              "awaited, before they finalize.");
    rs_finding_add(job, &finding);
}

static void judge_deadlock(const struct hang *hang, struct rs_job *job)
{
    if (hang->shortest < least_seconds || !rs_is_substantial(job, hang->shortest, least_share))
        return;
    /* The ranks that are where fewest are have most likely gone astray. */
    const size_t *counts = hang->places.values;
    uint32_t rarest = 0;
    for (uint32_t i = 1; i < hang->places.count; i++)
        rarest = counts[i] < counts[rarest] ? i : rarest;
    const struct rs_position *place = rs_index_key(&hang->places, rarest);
    struct rs_finding finding = {.kind = "hang",
                                 .seconds = hang->shortest,
                                 .region = place->region,
                                 .site = place->site,
                                 .path = place->path,
                                 .precedence = RS_FATAL_PRECEDENCE};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (memcmp(rs_job_position(job, job->ranks[i].rank), place, PLACE_KEY) == 0)
            rs_ranges_add(&finding.ranks, job->ranks[i].rank, job->ranks[i].rank);
    }
    finding.evidence = rs_intern_format(
        "A likely hang: for the last %s, no recorded rank has returned from its MPI call. Look "
        "first at %s, in %s at %s.",
        rs_show_seconds(hang->shortest).text, rs_finding_name_ranks(&finding.ranks),
        rs_string(place->call), rs_work_name_site(job, place->site));
    finding.advice = rs_intern(
        job->rank_count < (size_t)job->world_size
            ? "Try finding out what became of the missing ranks: the others may wait for them."
            : "Try checking that every receive has its send, and that all ranks reach the same "
              "collectives in the same order.");
    rs_finding_add(job, &finding);
}

static void judge(void *state, struct rs_job *job)
{
    struct hang hang = {.places.value_size = sizeof(size_t), .shortest = INFINITY};
    for (size_t i = 0; i < job->rank_count; i++)
        add_rank(&hang, &job->ranks[i], rs_job_position(job, job->ranks[i].rank),
                 rs_list_find(*(struct rs_list **)state, job->ranks[i].rank, NULL));
    if (hang.file) {
        if (!hang.others_died) /* or they may still be at work */
            judge_file(&hang, job);
    } else if (hang.places.count && hang.others.members) {
        judge_early_end(&hang, job);
    } else if (hang.places.count) {
        judge_deadlock(&hang, job);
    }
    rs_ranges_free(&hang.at_files);
    rs_index_free(&hang.places);
    rs_ranges_free(&hang.others);
}

const struct rs_stage rs_hang_stage = {sizeof(struct rs_list *), .begin = begin,
                                       .rank = find_file_call, .judge = judge};
