/* A recipe's events on one thread, as a group of perf events that any thread may read.
 *
 * The counters that count a region can also note where the thread is at every so many events. That
 * takes no further counter, and sends no signal. */
#ifndef RS_PAPI_PERF_GROUP_H
#define RS_PAPI_PERF_GROUP_H

#include "base/formats/counters.h"
#include "papi/recipe.h"

#include <sys/types.h>

/* For each of the roles that counters play, the recipe's event, or RS_NO_COUNTER. */
struct rs_cast {
    uint8_t events[RS_COUNTED_ROLES];
};

struct rs_perf_group {
    const struct rs_recipe *recipe; /* NULL while closed */
    uint32_t size;
    int descriptors[RS_MAX_NATIVES + 1]; /* if it samples, the last is the thread's clock */
    struct perf_event_mmap_page *ring;   /* NULL unless it samples */
    struct rs_cast cast;
    uint64_t ids[RS_MAX_NATIVES + 1];
};

/* Makes a stopped group. With a `cast` it samples those events, if the system allows. */
bool rs_perf_group_open(struct rs_perf_group *group, const struct rs_recipe *recipe, pid_t tid,
                        const struct rs_cast *cast);
void rs_perf_group_close(struct rs_perf_group *group);

/* Counts from zero. */
bool rs_perf_group_start(const struct rs_perf_group *group);
void rs_perf_group_stop(const struct rs_perf_group *group);

/* A value for each of the recipe's events. */
bool rs_perf_group_read(const struct rs_perf_group *group, long long *values);

/* Hands over each new sample, with what it stands for of each role; NULL drops them. For one thread
 * at a time, and needed some times a second. */
void rs_perf_group_drain(const struct rs_perf_group *group,
                         void (*take)(uintptr_t address, const int64_t counts[RS_ROLES]));

#endif
