/* A tree over some ranks of a transport, in which each subtree is a range of them. */
#ifndef RS_RUNTIME_TREE_H
#define RS_RUNTIME_TREE_H

#include "base/formats/parcel.h"
#include "runtime/transport.h"

struct rs_tree {
    const struct rs_transport *transport;
    char *batch;    /* of RS_BATCH_BYTES, to receive in */
    int self, size; /* the first is a place among the tree's ranks */
    int parent;     /* a rank; -1 at the root */
    int child_count;
    int children[RS_TREE_FANOUT]; /* ranks */
    int starts[RS_TREE_FANOUT +
               1]; /* the places at which their subtrees start, and the last ends */
};

/* Sets the rest, given the first four members. `ranks` is NULL for all of the transport's. */
void rs_tree_place(struct rs_tree *tree, const uint32_t *ranks);

/* Both are collective, and false if a message to or from this rank failed. */

/* Each of a few values becomes the largest that any rank has. A failure makes them UINT32_MAX. */
bool rs_tree_largest(const struct rs_tree *tree, uint32_t *values, size_t count);

/* `values` has a place for each rank, and its own filled in. The others' are added. */
bool rs_tree_share(const struct rs_tree *tree, uint32_t *values);

#endif
