#include "adapters/gptl/figures.h"

#include "adapters/gptl/options.h"
#include "core/clock.h"

#include <math.h>

static void widen(struct rs_gptl_figures *figures, double min, double max)
{
    figures->min = figures->timed ? fmin(figures->min, min) : min;
    figures->max = fmax(figures->max, max);
    figures->timed = true;
}

void rs_gptl_figures_fold(struct rs_gptl_figures *figures, const struct rs_gptl_ticks *now,
                          const struct rs_gptl_ticks *earlier)
{
    uint64_t count = rs_elapsed(earlier->count, now->count);
    uint64_t recursions = rs_elapsed(earlier->recursions, now->recursions);
    figures->count += count;
    figures->recursions += recursions;
    if (count <= recursions || !rs_gptl_options[RS_GPTL_WALL] || !rs_gptl_clock_runs())
        return;

    double rate = (double)rs_ticks_per_second();
    double wall = (double)rs_elapsed(earlier->total, now->total) / rate;
    figures->wall += wall;
    figures->latest = (double)now->latest / rate;
    if (count - recursions == 1)
        widen(figures, wall, wall);
    else /* The extremes may be those of earlier calls. */
        widen(figures, fmin((double)now->min / rate, wall), fmin((double)now->max / rate, wall));
}

void rs_gptl_figures_inject(struct rs_gptl_figures *figures, double seconds, uint64_t calls)
{
    figures->count += calls;
    figures->wall += seconds;
    figures->latest = calls ? seconds / (double)calls : figures->latest + seconds;
    if (figures->count <= 1)
        figures->timed = false;
    widen(figures, figures->latest, figures->latest);
}

void rs_gptl_figures_add(struct rs_gptl_figures *sum, const struct rs_gptl_figures *part)
{
    sum->count += part->count;
    sum->recursions += part->recursions;
    sum->bytes += part->bytes;
    sum->wall += part->wall;
    if (part->timed)
        widen(sum, part->min, part->max);
    sum->running |= part->running;
}
