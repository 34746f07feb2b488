/* How much of a thread's time without a CPU fell outside its wrapped calls.
 *
 * The kernel tells that time for a window of the run, and the thread's row the time in calls. The
 * two bound the answer, and mostly the bounds meet. Where they do not, samples of what the thread
 * was doing while it was absent share the time out. */
#ifndef RS_SOURCES_SCHEDULER_ESTIMATE_H
#define RS_SOURCES_SCHEDULER_ESTIMATE_H

#include "base/formats/scheduler.h"

#include <stdbool.h>

/* Times are in any one unit. */
struct rs_window {
    double length;
    double inside; /* calls; what is beyond the length belongs to earlier windows */
    double absent[RS_ABSENCES];
};

/* Doubtful windows, kept together until they have enough samples. */
struct rs_pool {
    double absent, least, most;
    double guess;            /* as if absence had nothing to do with calls */
    double samples, outside; /* weights */
};

/* Starts as zeros. */
struct rs_estimate {
    double length, outside;
    struct rs_absence_estimate {
        double absent, settled;
        struct rs_pool pool;
        double samples, outside; /* of the open window */
        unsigned curiosity;      /* samples are wanted for this many more windows */
    } of[RS_ABSENCES];
};

/* In the open window, the thread was found absent. */
void rs_estimate_sample(struct rs_estimate *estimate, enum rs_absence absence, bool is_outside,
                        double weight);

void rs_estimate_close_window(struct rs_estimate *estimate, const struct rs_window *window);

/* The parts of estimate->outside. What they leave is at most the time on a CPU. */
void rs_estimate_split(const struct rs_estimate *estimate, double absent[RS_ABSENCES]);

#endif
