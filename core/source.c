#include "core/source.h"

#include "core/slow.h"

#include <stdlib.h>

struct rs_source *rs_sources[RS_THREAD_SLOTS];
struct rs_observed rs_observed;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

#define HAS(hook) (__atomic_load_n(&(*each)->hook, __ATOMIC_RELAXED) != NULL)

#define GATHER(hook) \
    if (HAS(hook)) \
    observed.hook = observed.hook ? every_##hook : __atomic_load_n(&(*each)->hook, __ATOMIC_RELAXED)

static void every_call_enter(struct rs_thread *thread, struct rs_site *site)
{
    RS_NOTIFY(call_enter, (thread, site));
}

static void every_call_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                             uint64_t end)
{
    RS_NOTIFY(call_leave, (thread, site, start, end));
}

static void every_transfer(struct rs_thread *thread, const struct rs_transfer *transfer)
{
    RS_NOTIFY(transfer, (thread, transfer));
}

void rs_sources_review(void)
{
    RS_SLOW_PATH(&lock);
    struct rs_observed observed = {0};
    for (struct rs_source **each = rs_sources; *each; each++) {
        observed.regions |= HAS(region_enter) || HAS(region_leave);
        GATHER(call_enter);
        GATHER(call_leave);
        GATHER(transfer);
    }
    observed.calls = observed.call_enter || observed.call_leave;
    rs_observed = observed;
    RS_NOTIFY(hooks_changed, ());
}

void rs_source_add(struct rs_source *source)
{
    static unsigned slots, region_slots;
    RS_SLOW_PATH(&lock);
    if (source->slot)
        return;
    __atomic_store_n(&source->slot, ++slots, __ATOMIC_RELAXED);
    source->region_slot = source->has_region_state ? ++region_slots : 0;
    if (slots >= RS_THREAD_SLOTS || region_slots >= RS_REGION_SLOTS)
        abort(); /* no input leads here: Rankscope itself has more sources than slots */
    __atomic_store_n(&rs_sources[slots - 1], source, __ATOMIC_RELEASE);
    rs_sources_review();
}
