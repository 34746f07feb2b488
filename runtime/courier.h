/* Carries parcels (base/formats/parcel.h) between the writers of the nodes, for one attempt.
 *
 * Whatever fails, each leader still takes all that is sent to it and ends each stream that it owes,
 * so that nobody is left waiting. The failure climbs the tree, and the root stops the attempt. */
#ifndef RS_RUNTIME_COURIER_H
#define RS_RUNTIME_COURIER_H

#include "core/helper.h"
#include "runtime/tree.h"

struct rs_courier {
    const struct rs_tree *leaders;
    struct rs_helper writer; /* its `trouble` tells whether the failure was this node's */
    bool spoiled;            /* something failed, here or elsewhere */
};

/* For a rank that is no leader: the other side of rs_courier_fetch. */
void rs_courier_hand_in(const struct rs_tree *tree, int leader, const void *packed, size_t length);

/* For a leader, in this order. The first starts its writer, and gives it the leader's record. */
void rs_courier_start(struct rs_courier *courier, const void *packed, size_t length);
void rs_courier_fetch(struct rs_courier *courier, int rank);
void rs_courier_end_records(struct rs_courier *courier);

/* Collective among the leaders. Ends the writer. At the root, returns its verdict; else 0. */
enum rs_parcel_kind rs_courier_run(struct rs_courier *courier);

#endif
