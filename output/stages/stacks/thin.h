/* Bounds a number of weighted items without favouring any. */
#ifndef RS_OUTPUT_STAGES_STACKS_THIN_H
#define RS_OUTPUT_STAGES_STACKS_THIN_H

#include <stddef.h>
#include <stdint.h>

/* Sets all but `limit` of the positive weights to 0, and keeps their sum. Heavy ones stay as they
 * are. Of the light ones, an even choice stands for all, each with the same new weight: this is
 * returned, or 0 if nothing had to go. Over seeds, every weight is right on average. */
double rs_thin(double *weights, size_t count, size_t limit, uint32_t seed);

#endif
