/* Each site's bounded sample of calls that may have waited (struct rs_wait_samples_block). */
#ifndef RS_CORE_WAIT_SAMPLE_H
#define RS_CORE_WAIT_SAMPLE_H

#include "core/call.h"

/* Offers a call. If this is true, pass its details to rs_wait_sample_keep. */
RS_INLINE bool rs_wait_sample_wanted(struct rs_site *site, uint64_t key)
{
    if (RS_LIKELY(site->samples))
        site->samples->offered++;
    return RS_UNLIKELY(key < site->sample_below);
}

/* Keeps errno. */
void rs_wait_sample_keep(struct rs_thread *thread, struct rs_site *site,
                         const struct rs_wait_sample *sample);

#endif
