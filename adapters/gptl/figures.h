/* A timer's results. Threads count ticks; those become seconds when someone asks, a part at a
 * time, so that an answer stays the same while the clock's calibration sharpens. */
#ifndef RS_GPTL_FIGURES_H
#define RS_GPTL_FIGURES_H

#include <stdbool.h>
#include <stdint.h>

struct rs_gptl_ticks {
    uint64_t count, total, min, max, latest;
    uint64_t recursions; /* of count */
};

struct rs_gptl_figures {
    uint64_t count, recursions, bytes;
    double wall, min, max, latest;
    bool timed; /* min and max mean something */
    bool running;
    bool estimated;              /* Rankscope sampled or throttled some of it */
    struct rs_gptl_usage *usage; /* NULL unless CPU time or events were measured */
};

/* Adds what `now` holds beyond `earlier`. */
void rs_gptl_figures_fold(struct rs_gptl_figures *figures, const struct rs_gptl_ticks *now,
                          const struct rs_gptl_ticks *earlier);

/* Adds calls that took `seconds` together. With no calls, the time lengthens the latest one. */
void rs_gptl_figures_inject(struct rs_gptl_figures *figures, double seconds, uint64_t calls);

/* Leaves out the usage. */
void rs_gptl_figures_add(struct rs_gptl_figures *sum, const struct rs_gptl_figures *part);

#endif
