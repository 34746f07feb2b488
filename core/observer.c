#include "core/observer.h"

#include "core/arena.h"
#include "core/call.h"
#include "core/slow.h"

struct rs_observed rs_observed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Each change makes a new list and keeps the old, so a thread that walks one needs no lock. */
static const struct rs_observer *const no_observers[1];
static const struct rs_observer *const *observers = no_observers;

static void change(const struct rs_observer *added, const struct rs_observer *removed)
{
    RS_SLOW_PATH(&lock);
    size_t count = 0;
    while (observers[count])
        count++;
    const struct rs_observer **list = rs_arena_allocate((count + 2) * sizeof(void *));
    if (!list)
        return;
    const struct rs_observer **end = list;
    for (size_t index = 0; index < count; index++)
        if (observers[index] != removed)
            *end++ = observers[index];
    *end = added;
    __atomic_store_n(&observers, list, __ATOMIC_RELEASE);

    struct rs_observed observed = {0};
    for (unsigned leaves = 0; *list; list++) {
        observed.regions |= (*list)->region_enter || (*list)->region_leave;
        observed.by_several |=
            ((*list)->call_leave && leaves++) || ((*list)->transfer && observed.transfers);
        observed.call_entries |= (*list)->call_enter != NULL;
        observed.calls |= (*list)->call_enter || (*list)->call_leave;
        observed.transfers |= (*list)->transfer != NULL;
    }
    observed.calls_or_transfers = observed.calls || observed.transfers;
    rs_observed = observed;
    rs_sites_unstamp();
}

void rs_observe(const struct rs_observer *observer)
{
    change(observer, NULL);
}

void rs_unobserve(const struct rs_observer *observer)
{
    change(NULL, observer);
}

const struct rs_observer *const *rs_observers(void)
{
    return __atomic_load_n(&observers, __ATOMIC_ACQUIRE);
}
