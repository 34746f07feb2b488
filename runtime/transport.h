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

/* Collective. Has the profile written from each rank's packed record (NULL if it has none), and
 * calls `when_safe` if this rank's is in a file that is safe. A world of one needs no send or
 * receive.
 *
 * Where all ranks `may_overlap`, and the whole world is on one host, it returns as soon as the
 * writer has the records, so that MPI can finalize meanwhile. rs_deliver_await then does the rest.
 */
void rs_deliver(const struct rs_transport *transport, const void *packed, size_t length,
                bool may_overlap, void (*when_safe)(void));

/* Needs no transport, and does nothing if nothing is left to do. */
void rs_deliver_await(void);

#endif
