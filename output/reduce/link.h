/* A merge's place in the tree of nodes, and the parcels (base/formats/parcel.h) that it exchanges.
 */
#ifndef RS_OUTPUT_REDUCE_LINK_H
#define RS_OUTPUT_REDUCE_LINK_H

#include "base/formats/parcel.h"

#include <stdbool.h>
#include <stddef.h>

/* Sockets, which may all be the same one. */
struct rs_link {
    int parent; /* -1 at the root */
    int children[RS_TREE_FANOUT];
    size_t child_count;
    bool is_broken; /* a parcel could not be moved: the rest of the merge is in vain */
};

/* Bytes that are written at the end and read from the start. A zeroed one is empty. */
struct rs_parcel {
    enum rs_parcel_kind kind;
    char *data;
    size_t length, capacity, position;
};

/* Appends room for `size` bytes, which is 8-aligned and valid until the next call. */
void *rs_parcel_add(struct rs_parcel *parcel, size_t size);

/* The next such part. It ends the process if the parcel has no more, as another build's may not. */
void *rs_parcel_take(struct rs_parcel *parcel, size_t size);

/* Each is false, and does nothing, once the link is broken. Sending empties the parcel. */
bool rs_link_send(struct rs_link *link, int socket, enum rs_parcel_kind kind,
                  struct rs_parcel *parcel);
bool rs_link_receive(struct rs_link *link, int socket, struct rs_parcel *parcel);

#endif
