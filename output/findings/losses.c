#include "output/findings/losses.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/findings/cpu_waits.h"
#include "output/findings/evidence.h"
#include "output/stages/activities/activities.h"

#include <math.h>

static const double noticeable_share = 0.005;

float rs_rank_loss(const struct rs_job *job, struct rs_thread_loss loss)
{
    const double *times = rs_main_thread_times(job);
    return (float)(loss.main +
                   fmin(loss.others, times[RS_ACTIVITY_BLOCKED] + times[RS_ACTIVITY_OPENMP]));
}

bool rs_is_noticeable(const struct rs_rank *rank, double seconds)
{
    return seconds > noticeable_share * rank->wall_time;
}

double *rs_losses_new(const struct rs_job *job)
{
    return rs_allocate(job->rank_count, sizeof(double));
}

void rs_losses_add(const struct rs_job *job, double *losses, const struct rs_list *list,
                   size_t offset)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct rs_rank_brief *rank = rs_job_rank(job, list->ranks[i]);
        float seconds;
        memcpy(&seconds, (const char *)list->items + i * list->size + offset, sizeof seconds);
        if (rank)
            losses[rank - job->ranks] += seconds;
    }
}

static double saving_of(const struct rs_job *job, const double *losses, double disturbance,
                        bool is_delayed)
{
    double largest = 0, bound = job->wall_time;
    for (size_t i = 0; i < job->rank_count; i++) {
        const struct rs_rank_brief *rank = &job->ranks[i];
        double loss = fmax(0, losses[i] - (is_delayed ? rs_cpu_wait_of(job, i).other : 0));
        double waited = rank->thread_mpi_time + job->wall_time - rank->wall_time;
        largest = fmax(largest, loss);
        bound = fmin(bound, loss + fmax(0, waited - disturbance));
    }
    return fmin(largest, bound);
}

double rs_saving(const struct rs_job *job, const double *losses)
{
    return saving_of(job, losses, 0, false);
}

double rs_sure_saving(const struct rs_job *job, const double *losses, enum rs_measured measured)
{
    return saving_of(job, losses, rs_disturbance(job), measured == RS_BY_CLOCK);
}

void rs_losses_report(struct rs_job *job, const double *losses, struct rs_finding finding)
{
    finding.seconds = rs_saving(job, losses);
    finding.ranks = rs_foremost_ranks(job, losses);
    if (finding.seconds < 0.95 * rs_largest(job, losses))
        finding.evidence =
            rs_intern_format("%s Other ranks are busy meanwhile, so the run loses %s.",
                             rs_string(finding.evidence), rs_show_seconds(finding.seconds).text);
    rs_finding_add(job, &finding);
}

const char *rs_losses_text(const struct rs_job *job, const double *losses)
{
    struct rs_ranges ranks = rs_foremost_ranks(job, losses);
    rs_text text = rs_intern_format("%s%s on %s", ranks.members > 1 ? "up to " : "",
                                    rs_show_seconds(rs_largest(job, losses)).text,
                                    rs_finding_name_ranks(&ranks));
    rs_ranges_free(&ranks);
    return rs_string(text);
}
