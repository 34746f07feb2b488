#include "sources/scheduler/estimate.h"

#include <math.h>

static const double tolerable_doubt = 0.03; /* of a window */
enum { CURIOUS_WINDOWS = 8, ENOUGH_SAMPLES = 256 };

void rs_estimate_sample(struct rs_estimate *estimate, enum rs_absence absence, bool is_outside,
                        double weight)
{
    estimate->of[absence].samples += weight;
    estimate->of[absence].outside += is_outside ? weight : 0;
}

/* The guess counts as one more sample. */
static double outside_of(const struct rs_pool *pool)
{
    double sampled = (pool->absent * pool->outside + pool->guess) / (pool->samples + 1);
    return fmin(fmax(sampled, pool->least), pool->most);
}

static void add_absence(struct rs_absence_estimate *of, double absent, double outside,
                        double length)
{
    double least = fmax(0, absent - (length - outside)), most = fmin(absent, outside);
    double guess = absent * outside / length;
    struct rs_pool *pool = &of->pool;
    of->absent += absent;
    if (most - least > tolerable_doubt * length) {
        *pool = (struct rs_pool){pool->absent + absent,       pool->least + least,
                                 pool->most + most,           pool->guess + guess,
                                 pool->samples + of->samples, pool->outside + of->outside};
        of->curiosity = CURIOUS_WINDOWS;
    } else {
        of->settled += guess;
        of->curiosity -= of->curiosity > 0;
    }
    of->samples = of->outside = 0;
    if (pool->samples >= ENOUGH_SAMPLES) {
        of->settled += outside_of(pool);
        *pool = (struct rs_pool){0};
    }
}

void rs_estimate_close_window(struct rs_estimate *estimate, const struct rs_window *window)
{
    if (window->length <= 0)
        return;
    double outside = window->length - window->inside;
    if (outside < 0 && estimate->outside > 0) {
        double kept = fmax(0, 1 + outside / estimate->outside);
        estimate->outside *= kept;
        for (enum rs_absence absence = 0; absence < RS_ABSENCES; absence++)
            estimate->of[absence].settled *= kept;
    }
    outside = fmax(0, outside);
    estimate->length += window->length;
    estimate->outside += outside;
    for (enum rs_absence absence = 0; absence < RS_ABSENCES; absence++)
        add_absence(&estimate->of[absence], window->absent[absence], outside, window->length);
}

void rs_estimate_split(const struct rs_estimate *estimate, double absent[RS_ABSENCES])
{
    double outside = 0, all = 0;
    for (enum rs_absence absence = 0; absence < RS_ABSENCES; absence++) {
        const struct rs_absence_estimate *of = &estimate->of[absence];
        outside += absent[absence] = of->settled + outside_of(&of->pool);
        all += of->absent;
    }
    /* Each is within its own bounds, and their sum has bounds too. */
    double missing = all - (estimate->length - estimate->outside) - outside;
    for (enum rs_absence absence = 0; absence < RS_ABSENCES; absence++)
        if (outside > estimate->outside)
            absent[absence] *= estimate->outside / outside;
        else if (missing > 0 && all > outside)
            absent[absence] +=
                missing * (estimate->of[absence].absent - absent[absence]) / (all - outside);
}
