/* The process's communicators, windows and files. Thread-safe; these take a lock and keep errno. */
#ifndef RS_PMPI_COMM_H
#define RS_PMPI_COMM_H

#include "base/formats/record.h"
#include "core/map.h"
#include "pmpi/library.h"

#include <stdatomic.h>
#include <string.h>

enum rs_handle_kind { RS_COMM_HANDLE, RS_WIN_HANDLE, RS_FILE_HANDLE };

/* A window or file is a communicator of its own for ordering collectives, and its base for ranks
 * and totals. Members never change, but for those that MPI's rules let one thread use at a time. */
struct rs_comm {
    uint64_t id;     /* the same on all members */
    uint64_t serial; /* unique in this process */
    uint64_t collectives, meetings, children;
    struct rs_comm *base;
    int rank, size, remote_size;
    int members; /* of both groups */
    bool has_world_ranks;
    struct rs_neighbours *_Atomic neighbours; /* NULL without a topology */
    struct rs_site *split_site;               /* where a file's split collective began */
    uint64_t split_bytes;
    void *file; /* for struct rs_file_call */

    atomic_uint holders;
    MPI_Comm handle;
    atomic_bool has_handle;
    atomic_bool described;    /* by rs_comm_describe */
    _Atomic(MPI_Group) group; /* or 0, which is no handle in any library */
    struct rs_comm_block *_Atomic block;
};

/* Takes a huge step whenever what a thread has looked up for its calls may have become wrong: at
 * the end of a handle, a pause, a new observer and the like. Call rs_mpi_changed after each. */
extern uint64_t rs_mpi_changes RS_LOCAL;
void rs_mpi_changed(void);

/* Takes over the group of all ranks, and keeps it until rs_comms_end. */
void rs_comms_begin(MPI_Group world);
void rs_comms_add_predefined(void);
void rs_comms_end(void);

/* NULL for an unknown handle, which may be an invalid one. */
struct rs_comm *rs_comm_find(enum rs_handle_kind kind, rs_word handle);

/* Each registers a new, valid handle. Those with a parent are called on all of its members, also
 * where the result is MPI_COMM_NULL. A duplicate may still be under construction. */
void rs_comm_add_duplicate(struct rs_comm *parent, MPI_Comm handle);
void rs_comm_add_child(struct rs_comm *parent, MPI_Comm handle);
void rs_comm_add_user(struct rs_comm *parent, enum rs_handle_kind kind, rs_word handle);

/* The same for one whose members share no parent. `key` is what they all passed to keep the call
 * apart from those of other threads, or 0. */
void rs_comm_add_by_members(MPI_Comm handle, uint64_t key);

RS_INLINE uint64_t rs_string_tag_key(const char *tag)
{
    return tag ? rs_hash_text(0, tag, strlen(tag)) : 0;
}

/* Asks MPI, once, for all that a call may need later, when another thread may have freed the
 * handle. The handle must be valid. */
void rs_comm_describe(struct rs_comm *comm);

/* An id for something that all members make together, such as a persistent collective. */
uint64_t rs_comm_next_id(struct rs_comm *parent);

/* Before MPI frees the handle, since another thread may be given it straight afterwards. The
 * result's `comm`, which may be NULL, is then released, or restored if MPI has refused. */
struct rs_ending {
    enum rs_handle_kind kind;
    rs_word handle;
    struct rs_comm *comm;
};
struct rs_ending rs_comm_remove(enum rs_handle_kind kind, rs_word handle);
void rs_comm_restore(struct rs_ending ending);

void rs_comm_rename(MPI_Comm handle);

/* Keeps a communicator's ranks known after the program has freed it. No lock. */
void rs_comm_hold(struct rs_comm *comm);
void rs_comm_release(struct rs_comm *comm);

/* Once it is described: a valid rank (of the remote group, if there is one) in the world, or
 * RS_PEER_OTHER_WORLD. */
int32_t rs_comm_world_rank(const struct rs_comm *comm, int rank);

/* The id of the block that the communicator's totals name, or 0 if there are too many. */
uint32_t rs_comm_block_id(const struct rs_comm *comm);

RS_INLINE int rs_comm_peer_count(const struct rs_comm *comm)
{
    return comm->remote_size ? comm->remote_size : comm->size;
}

#endif
