#include "core/observer.h"

#include "core/slow.h"

#include <stddef.h>

enum { OBSERVER_LIMIT = 15 }; /* more than there are parts */

struct rs_observed rs_observed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Each addition makes a new list, so a thread that walks an older one needs no lock. */
static const struct rs_observer *lists[OBSERVER_LIMIT + 1][OBSERVER_LIMIT + 1];
static size_t count;

void rs_observe(const struct rs_observer *observer)
{
    RS_SLOW_PATH(&lock);
    if (count == OBSERVER_LIMIT)
        return;
    for (size_t index = 0; index < count; index++)
        lists[count + 1][index] = lists[count][index];
    lists[count + 1][count] = observer;
    __atomic_store_n(&count, count + 1, __ATOMIC_RELEASE);
    if (observer->region_enter || observer->region_leave)
        rs_observed.regions = true;
    if (observer->call_enter || observer->call_leave)
        rs_observed.calls = true;
    if (observer->transfer)
        rs_observed.transfers = true;
}

const struct rs_observer *const *rs_observers(void)
{
    return lists[__atomic_load_n(&count, __ATOMIC_ACQUIRE)];
}
