/* Integrates over time how many operations of each latency point are in flight. The program counts
 * begins and ends itself, so the only way to know is to look, from a thread of ours. */
#ifndef RS_ADAPTERS_COZ_SAMPLER_H
#define RS_ADAPTERS_COZ_SAMPLER_H

#include "base/formats/progress.h"

/* Samples the point from now on; the first call starts the thread. Callers take turns. On failure
 * it warns, and the point's latency stays unknown. */
void rs_progress_sample(struct rs_progress_block *point);

#endif
