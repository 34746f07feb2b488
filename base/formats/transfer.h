/* What a call does with a message, as sources are told and the trace stores it. */
#ifndef RS_BASE_FORMATS_TRANSFER_H
#define RS_BASE_FORMATS_TRANSFER_H

#include <stdbool.h>
#include <stdint.h>

enum rs_transfer_kind {
    RS_TRANSFER_SEND,       /* started; complete as well, unless pending */
    RS_TRANSFER_SEND_DONE,  /* small sends may share a request: then it names the latest */
    RS_TRANSFER_RECEIVE,    /* complete, with the real source, tag and size */
    RS_TRANSFER_PROBE,      /* a message was seen and left for a later receive */
    RS_TRANSFER_COLLECTIVE, /* started; complete as well, unless pending */
    RS_TRANSFER_COLLECTIVE_DONE,
    RS_TRANSFER_ONE_SIDED,
};

/* What a call did, as needed to match it with other ranks' calls. */
struct rs_transfer {
    uint32_t header;  /* free for whoever stores it */
    uint8_t kind;     /* enum rs_transfer_kind */
    bool pending;     /* a later call completes it */
    bool synchronous; /* MPI_Ssend and its like */
    bool wildcard;    /* a receive or probe from MPI_ANY_SOURCE */
    int32_t peer;     /* or a collective's root: a world rank or RS_PEER_* */
    union {
        int32_t tag;
        int32_t members; /* of a collective, both groups */
    };
    uint64_t comm; /* its id */
    uint64_t bytes;
    /* For a collective, its sequence number on the communicator. Otherwise it rises with the order
     * in which the thread posted its sends and receives, and a completion repeats it. */
    uint64_t order;
    uint64_t posted; /* the start of the call that posted it */
};

#endif
