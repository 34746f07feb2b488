/* How records become the profile at the end. */
#ifndef RS_RUNTIME_TRANSPORT_H
#define RS_RUNTIME_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>

enum { RS_BATCH_BYTES = 256 << 10 };

/* Ordered, reliable messages of 0 to RS_BATCH_BYTES bytes between the ranks of a world. */
struct rs_transport {
    int rank, size;
    void *context;
    /* Must not run far ahead of the receiver, or its memory would grow. False on failure. */
    bool (*send)(void *context, int to, const void *data, size_t length);
    /* `data` has room for RS_BATCH_BYTES. False on failure. */
    bool (*receive)(void *context, int from, void *data, size_t *length);
};

/* Collective. Has the profile written from each rank's packed record (NULL if it has none). A world
 * of one needs no send or receive. Where the ranks are on one host and all `may_overlap`, it
 * returns as soon as the writer has the records, so that MPI can finalize meanwhile. */
void rs_deliver(const struct rs_transport *transport, const void *packed, size_t length,
                bool may_overlap);

/* Needs no transport. Returns whether this rank's record is in a file that is safe. */
bool rs_deliver_await(void);

#endif
