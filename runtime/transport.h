/* How records travel to the writer at the end.
 *
 * Ranks form a tree in which each subtree is a range of ranks. Each passes its own packed record
 * up, then its children's streams, in bounded batches. So rank 0 gets every record, in rank order,
 * from a few neighbours. */
#ifndef RS_RUNTIME_TRANSPORT_H
#define RS_RUNTIME_TRANSPORT_H

#include "base/formats/writer.h"

#include <stdbool.h>
#include <stddef.h>

enum { RS_TREE_FANOUT = 16 };

/* Ordered, reliable messages of 0 to RS_BATCH_BYTES bytes between the ranks of a world. */
struct rs_transport {
    int rank, size;
    void *context;
    /* Must not run far ahead of the receiver, or its memory would grow. False on failure. */
    bool (*send)(void *context, int to, const void *data, size_t length);
    /* `data` has room for RS_BATCH_BYTES. False on failure. */
    bool (*receive)(void *context, int from, void *data, size_t *length);
};

/* Collective. Carries each rank's packed record (NULL if it has none) to the writer. Returns, on
 * every rank, whether the file was written. A world of one needs no send or receive. */
bool rs_deliver(const struct rs_transport *transport, const void *packed, size_t length);

#endif
