/* What each thread keeps about communicators, so that its calls need no lock. Keeps errno. */
#ifndef RS_PMPI_STATE_H
#define RS_PMPI_STATE_H

#include "pmpi/comm.h"
#include "pmpi/request.h"

/* Of a window: from MPI_Win_start to MPI_Win_complete, and from MPI_Win_post to MPI_Win_wait. */
enum rs_epoch { RS_ACCESS_EPOCH, RS_EXPOSURE_EPOCH, RS_EPOCHS };
struct rs_epoch_state {
    int32_t partner; /* the group's only member, or negative */
    bool is_open;
    bool end_is_skipped; /* by the sample, if it is made where the last one was */
};

/* A thread's hold on a communicator, window or file. It lasts until the handle names another, so a
 * call can use `comm` although another thread has freed the handle. */
struct rs_held_comm {
    struct rs_comm *comm;
    struct rs_comm_use_row *use;
    uint64_t serial;
    struct rs_map world_ranks; /* of the peers met so far */
    uint64_t accessed;         /* bytes, in a window since it was last synchronised */
    struct rs_epoch_state epochs[RS_EPOCHS];
};

RS_INLINE uint64_t rs_take_accessed(struct rs_held_comm *held)
{
    uint64_t bytes = held->accessed;
    held->accessed = 0;
    return bytes;
}

/* Stands for a poll that succeeds without telling what it found. */
#define RS_NOTHING_FOUND ((struct rs_wait_sample){.peer = RS_PEER_NONE})

struct rs_mpi_state {
    /* The second is for a wait that a callback makes within another. */
    struct rs_watch watches[2];
    uint64_t posts;              /* sends and receives so far */
    struct rs_wait_sample found; /* by the poll at hand */
    struct rs_map routes, comms, uses;
    struct rs_held_comm unknown;
    struct rs_comm unknown_comm;
    struct rs_comm_use_row lost_use;
    struct rs_known_line *known_lines; /* for mpi4py.c */
};

extern struct rs_source rs_mpi_source RS_LOCAL;

RS_INLINE struct rs_mpi_state *rs_state_of(const struct rs_thread *thread)
{
    return thread->state[rs_mpi_source.slot];
}

/* The calling thread, attached and with its state; NULL if there is no room. */
struct rs_thread *rs_mpi_thread(void);

/* NULL for a handle that is unknown, and so may be invalid. */
struct rs_held_comm *rs_held_find(struct rs_thread *thread, enum rs_handle_kind kind,
                                  rs_word handle);

/* For an unknown handle that MPI has just accepted. Never NULL. */
struct rs_held_comm *rs_held_adopt(struct rs_thread *thread, enum rs_handle_kind kind,
                                   rs_word handle);

/* For a communicator that a request holds, and that may have lost its handle. Never NULL. */
struct rs_held_comm *rs_held_by_request(struct rs_thread *thread, struct rs_comm *comm);

/* Any rank argument as a world rank or RS_PEER_*. */
int32_t rs_held_peer(struct rs_held_comm *held, int rank);

/* After MPI has freed what rs_comm_remove gave. Within another call, the thread keeps its own hold,
 * which that call may be using. */
void rs_handle_ended(struct rs_thread *thread, struct rs_ending ending, bool is_nested);

/* This thread's totals for the communicator with that block. Never NULL. */
struct rs_comm_use_row *rs_use_row(struct rs_thread *thread, uint32_t block_id);

#endif
