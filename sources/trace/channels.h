/* Counts a thread's messages until the window opens (struct rs_trace_channel). */
#ifndef RS_SOURCES_TRACE_CHANNELS_H
#define RS_SOURCES_TRACE_CHANNELS_H

#include "base/formats/trace.h"
#include "core/map.h"
#include "core/source.h"

enum { RS_CHANNEL_LIMIT = 1 << 16 }; /* for the process */

/* Zeroed, with rs_map_init on `known`. */
struct rs_channels {
    struct rs_map known;
    struct rs_trace_channels_block *block;
    bool exhausted;
};

/* Does nothing for what is no message. False if there was no room to count it. Keeps errno. */
bool rs_channels_count(struct rs_channels *channels, uint16_t thread,
                       const struct rs_transfer *transfer);

#endif
