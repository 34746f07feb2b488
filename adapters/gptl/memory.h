/* The process's memory, for GPTL's calls and its option dopr_memusage. */
#ifndef RS_GPTL_MEMORY_H
#define RS_GPTL_MEMORY_H

#include "adapters/gptl/state.h"

/* Kilobytes. */
struct rs_gptl_memory {
    long size, resident, shared, text, data;
};

/* Returns as GPTL's functions do. */
int rs_gptl_memory_now(struct rs_gptl_memory *memory);

/* The most that this program ever had resident, in kilobytes. */
long rs_gptl_memory_peak(void);

/* Under dopr_memusage, tells of growth at a start or stop on thread 0. */
void rs_gptl_memory_check(const struct rs_gptl_thread *thread, const char *when,
                          const struct rs_gptl_timer *timer);

static inline double rs_gptl_megabytes(long kilobytes)
{
    return (double)kilobytes / 1024;
}

#endif
