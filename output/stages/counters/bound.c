#include "output/stages/counters/bound.h"

#include "base/counter_roles.h"

#include <math.h>

static const double stalled_ipc = 1, busy_ipc = 1.5;
static const double many_misses = 5e-3, few_misses = 1e-3; /* for each instruction */

/* Counts describe user mode alone, and spinning looks like computing. */
static const double least_running = 0.6, most_waiting = 0.1, least_cycles = 1e7;

/* Two standard deviations up (1) or down (-1): the root of a count of samples varies by a half. */
static double limit(const struct rs_processor_use *use, enum rs_counter_role role, int direction)
{
    double count = use->counts[role], period = rs_role_periods[role];
    if (!use->is_sampled || isnan(count))
        return count;
    return period * pow(fmax(0, sqrt(fmax(0, count) / period) + direction), 2);
}

const char *rs_bound_by(const struct rs_processor_use *use)
{
    double cycles = use->counts[RS_ROLE_CYCLES];
    if (!(cycles >= least_cycles && use->waiting <= most_waiting &&
          cycles >= least_running * use->clock_rate * use->counts[RS_ROLE_TIME]))
        return "";
    double instructions = limit(use, RS_ROLE_INSTRUCTIONS, 1);
    double misses = limit(use, RS_ROLE_MISSES, -1);
    if (instructions < stalled_ipc * limit(use, RS_ROLE_CYCLES, -1) &&
        misses >= many_misses * instructions &&
        misses * use->miss_cycles >= limit(use, RS_ROLE_CYCLES, 1))
        return "memory";
    instructions = limit(use, RS_ROLE_INSTRUCTIONS, -1);
    if (instructions >= busy_ipc * limit(use, RS_ROLE_CYCLES, 1) &&
        limit(use, RS_ROLE_MISSES, 1) < few_misses * instructions)
        return "computing";
    return "";
}
