/* What a node's first rank and its rankscope-writer say to each other (see runtime/deliver.c), and
 * what the processes of rankscope-collect do. Each parcel is a head and `length` more bytes.
 *
 * A writer is given its PLACE, each RECORD in order of rank, and END. Then come rounds, for as long
 * as the root goes on. In each, a writer takes an UP from every child and gives one for its parent;
 * then it takes a DOWN from its parent and gives one for every child. Before its UP it may give
 * PIECEs, which are for the root. In place of a round's DOWNs, the root ends with its verdict. */
#ifndef RS_BASE_FORMATS_PARCEL_H
#define RS_BASE_FORMATS_PARCEL_H

#include <stdint.h>

enum { RS_TREE_FANOUT = 16 };

enum rs_parcel_kind {
    RS_PARCEL_PLACE = 1,
    RS_PARCEL_RECORD, /* a packed one */
    RS_PARCEL_END,
    RS_PARCEL_UP,
    RS_PARCEL_DOWN,
    RS_PARCEL_PIECE,
    RS_PARCEL_WRITTEN, /* the file is safe */
    RS_PARCEL_REFUSED, /* it could not be written, and the root has said why */
};

struct rs_parcel_head {
    uint64_t kind, length;
};

struct rs_parcel_place {
    uint32_t is_root, children;
};

#endif
