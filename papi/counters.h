/* Events, counted with PAPI for each thread and region, as adapters use them at any time after
 * measuring has started. PAPI is loaded at the first need.
 * Every function is thread-safe, and keeps errno and the floating-point environment. */
#ifndef RS_PAPI_COUNTERS_H
#define RS_PAPI_COUNTERS_H

#include "base/formats/counters.h"
#include "core/region.h"

/* Loads and starts PAPI. False, after a warning, if it cannot. */
bool rs_counters_load(void) RS_SHARED(counters_load);

/* Between PAPI's names, in any letter case, and its codes. False if PAPI has no such event. */
bool rs_counters_name_to_code(const char *name, int *code) RS_SHARED(counters_name_to_code);
bool rs_counters_code_to_name(int code, char *name, size_t size) RS_SHARED(counters_code_to_name);

/* Counts one more event from now on, on all threads: any word of RANKSCOPE_EVENTS but "default",
 * such as PAPI_TOT_CYC or GPTL_IPC. Returns its number, the same each time, or -1 after a warning.
 */
int rs_counters_add(const char *name) RS_SHARED(counters_add);

/* A one-line description of an event that rs_counters_add gave. */
const char *rs_counters_description(int event) RS_SHARED(counters_description);

/* What was counted in some stretches of one thread's time. Zeroed, it stands for none. */
struct rs_tally {
    uint64_t ticks;
    struct rs_count counts[RS_MAX_COUNTERS];
};

/* Adds to `tally` a region's closed entries, nested regions included. The region may be another
 * thread's; it must not be a root. */
void rs_tally_add_region(struct rs_tally *tally, const struct rs_region *region)
    RS_SHARED(tally_add_region);

/* Sets `tally` to all that the thread has counted so far. */
void rs_tally_read_thread(struct rs_tally *tally, struct rs_thread *thread)
    RS_SHARED(tally_read_thread);

/* An event's count, or a derived event's ratio, in a tally; NaN if it is unavailable there. */
double rs_tally_value(const struct rs_tally *tally, int event) RS_SHARED(tally_value);

#endif
