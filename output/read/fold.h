/* Which of a rank's regions keep a path of their own (see docs/scale.md#limits).
 *
 * A path repeats its ancestors' names, and every distinct one stays in memory until the job's
 * totals are written. Without limits, a small record could make a huge file. */
#ifndef RS_OUTPUT_READ_FOLD_H
#define RS_OUTPUT_READ_FOLD_H

#include "output/read/view.h"

enum rs_fold {
    RS_KEPT,
    RS_FOLDED,        /* summed in "(other)" under its parent */
    RS_FOLDED_WITHIN, /* so is its parent, whose time includes its own */
};

/* The enum rs_fold of each region row, by block id; to be freed. `modules` is as for symbols.h.
 * Regions still open are weighed up to `end_tick`. */
uint8_t *rs_fold_regions(const struct rs_view *view, const uint32_t *modules, uint64_t end_tick);

#endif
