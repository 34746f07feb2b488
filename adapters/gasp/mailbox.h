/* Messages between processes through the UPC threads' mailboxes. */
#ifndef RS_GASP_MAILBOX_H
#define RS_GASP_MAILBOX_H

#include "adapters/gasp/context.h"
#include "runtime/transport.h"

/* The words of a thread's mailbox. One thread of each process, its leader, speaks for it. */
enum rs_gasp_word {
    RS_GASP_ANY_COMES, /* in thread 0's: whether any process hands in a record */
    RS_GASP_COMES,     /* whether this one does */
    RS_GASP_LEADER,
    RS_GASP_MPI_RANK,
    RS_GASP_MPI_SIZE, /* 0 without MPI */
    /* Set by thread 0. A process's place is its number among those that come. */
    RS_GASP_RANK,            /* in a leader's: its rank, plus 1 */
    RS_GASP_PLACE,           /* in a leader's */
    RS_GASP_RANKS,           /* in thread 0's: their number */
    RS_GASP_PLACES,          /* likewise */
    RS_GASP_LEADER_OF_RANK,  /* in thread r's: rank r's, plus 1 */
    RS_GASP_LEADER_OF_PLACE, /* in thread p's: place p's */
    /* Of the piece of a message that the mailbox holds. */
    RS_GASP_REMAINING, /* the message's bytes from this piece on */
    RS_GASP_ADDRESSEE, /* a thread, plus 1; it sets this to 0 when it has taken the piece */
    RS_GASP_WORDS
};

/* Among the processes that come. For a leader, once thread 0 has set the words. */
struct rs_transport rs_gasp_transport(gasp_context_t context);

#endif
