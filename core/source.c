#include "core/source.h"

#include "core/slow.h"

#include <stdlib.h>

void rs_sites_unstamp(void) RS_SHARED(sites_unstamp);

struct rs_source *rs_sources[RS_THREAD_SLOTS];
struct rs_observed rs_observed;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

#define HAS(hook) (__atomic_load_n(&(*each)->hook, __ATOMIC_RELAXED) != NULL)

void rs_sources_review(void)
{
    RS_SLOW_PATH(&lock);
    struct rs_observed observed = {0};
    unsigned leaves = 0;
    for (struct rs_source **each = rs_sources; *each; each++) {
        observed.regions |= HAS(region_enter) || HAS(region_leave);
        observed.by_several |=
            (HAS(call_leave) && leaves++) || (HAS(transfer) && observed.transfers);
        observed.call_entries |= HAS(call_enter);
        observed.calls |= HAS(call_enter) || HAS(call_leave);
        observed.transfers |= HAS(transfer);
    }
    observed.calls_or_transfers = observed.calls || observed.transfers;
    rs_observed = observed;
    rs_sites_unstamp();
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
