/* What a thread can be doing, and what the functions that Rankscope wraps mean. */
#ifndef RS_BASE_FORMATS_ACTIVITY_H
#define RS_BASE_FORMATS_ACTIVITY_H

/* Each moment of a thread belongs to one. */
enum rs_activity {
    RS_ACTIVITY_COMPUTE, /* in no wrapped function */
    RS_ACTIVITY_MPI,
    RS_ACTIVITY_IO, /* MPI's file functions too */
    RS_ACTIVITY_OPENMP,
    RS_ACTIVITY_UPC,
    RS_ACTIVITIES,
};

enum rs_category {
    RS_CATEGORY_OTHER,
    RS_CATEGORY_LIFECYCLE,  /* initialization and finalization: outside wall_time and mpi_time */
    RS_CATEGORY_SEND,       /* starts or makes a send */
    RS_CATEGORY_RECEIVE,    /* starts or makes a receive (Sendrecv too), or probes and blocks */
    RS_CATEGORY_WAIT,       /* MPI_Wait* */
    RS_CATEGORY_POLL,       /* MPI_Test*, MPI_Iprobe, MPI_Improbe */
    RS_CATEGORY_COLLECTIVE, /* blocking */
    RS_CATEGORY_COLLECTIVE_START,
    RS_CATEGORY_ONE_SIDED,
    RS_CATEGORY_FILE,
    RS_CATEGORY_ALLOCATION, /* bytes_recv holds the bytes allocated, which are no traffic */
    RS_CATEGORIES,
};

enum rs_trait {
    RS_TRAIT_MPI = 1 << 0,        /* MPI's, whatever its activity: its time is mpi_time */
    RS_TRAIT_COLLECTIVE = 1 << 1, /* all members of a group call it */
    RS_TRAIT_POLL = 1 << 2,       /* asks whether something has happened, and returns at once */
    RS_TRAIT_BLOCKING = 1 << 3,   /* may wait for another process or a device */
    /* Whom a collective cannot complete without, if it moves data. */
    RS_TRAIT_FROM_ALL = 1 << 4,
    RS_TRAIT_FROM_ROOT = 1 << 5,
    RS_TRAIT_TO_ROOT = 1 << 6, /* the root needs all, and the others nobody */
    RS_TRAIT_BARRIER = 1 << 7, /* needs all although it moves nothing */
    RS_TRAIT_BUFFERED = 1 << 8,
    RS_TRAIT_ORDERS_ACCESS = 1 << 9, /* one-sided locks, flushes and their like */
    RS_TRAIT_FINALIZES = 1 << 10,
};

#endif
