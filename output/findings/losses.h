/* From the seconds that ranks lose to one cause, to the seconds that the run loses. */
#ifndef RS_OUTPUT_FINDINGS_LOSSES_H
#define RS_OUTPUT_FINDINGS_LOSSES_H

#include "output/findings/findings.h"

/* Seconds of a rank's main thread, and of all its others. */
struct rs_thread_loss {
    double main, others;
};

static inline void rs_thread_loss_add(struct rs_thread_loss *loss, int32_t thread, double seconds)
{
    *(thread ? &loss->others : &loss->main) += seconds;
}

/* In `rank`. Other threads hold the rank up only for as long as its main thread waits. */
float rs_rank_loss(const struct rs_job *job, struct rs_thread_loss loss);

/* Whether a rank's loss is worth an item in a list. Most ranks of most jobs then need none. */
bool rs_is_noticeable(const struct rs_rank *rank, double seconds);

/* Zeros for every position, to be freed. */
double *rs_losses_new(const struct rs_job *job);

/* Adds to them the float at `offset` in each of a list's items. */
void rs_losses_add(const struct rs_job *job, double *losses, const struct rs_list *list,
                   size_t offset);

/* How much shorter the run would be without them. That is the largest, unless some rank has neither
 * lost as much nor waited for as long. */
double rs_saving(const struct rs_job *job, const double *losses);

/* The least that would be saved even if no rank had waited for a CPU. Such waits lengthen what is
 * timed by the clock, but not what is sampled. Waits for other threads or ranks need more care:
 * take rs_disturbance off rs_saving. */
enum rs_measured { RS_BY_SAMPLE, RS_BY_CLOCK };
double rs_sure_saving(const struct rs_job *job, const double *losses, enum rs_measured measured);

/* Adds the finding, with rs_saving and the ranks that lose most. Its evidence must have told of
 * the largest loss; if the saving is less, a sentence says why. */
void rs_losses_report(struct rs_job *job, const double *losses, struct rs_finding finding);

/* "up to 1.25 s on ranks 0-3", of the largest loss. */
const char *rs_losses_text(const struct rs_job *job, const double *losses);

#endif
