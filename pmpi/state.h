/* What each thread remembers about handles, so that its calls need no lock. Keeps errno. */
#ifndef RS_PMPI_STATE_H
#define RS_PMPI_STATE_H

#include "core/call.h"
#include "pmpi/comm.h"

/* A thread's view of a communicator, window or file. It holds `comm` until the handle names
 * another, so a call can use it although another thread has freed the handle. */
struct rs_view {
    uint32_t epoch; /* at which it was last known to be right */
    struct rs_comm *comm;
    struct rs_comm_use_row *use;
    unsigned peer_count;
    bool has_world_ranks;
    uint64_t serial;
    struct rs_map world_ranks; /* of the peers met so far, plus RS_RANK_BIAS */
};

enum { RS_TYPE_SLOTS = 64, RS_RANK_BIAS = 2 };

/* For completion.h, for `capacity` requests. */
struct rs_watch_room {
    size_t capacity;
    int count;
    MPI_Request *handles;
    MPI_Status *statuses;
    struct rs_watched *watched;
    struct rs_request **last_slots;
};

struct rs_mpi_state {
    struct rs_map views;
    uint64_t posts; /* sends and receives so far */
    struct rs_watch_room room;
    /* While a callback within a completion makes another, the outer one's room waits here. */
    struct rs_watch_room other_room;
    bool rooms_swapped;
    struct rs_type_slot {
        MPI_Datatype type;
        int64_t size; /* -1 for a derived type, whose handle may be given to another */
        uint64_t derived_size, epoch; /* the rs_type_epoch in which that size holds */
    } types[RS_TYPE_SLOTS];
    struct rs_map uses;
    struct rs_view unknown_view;
    struct rs_comm unknown_comm;
    struct rs_comm_use_row lost_use;
    struct rs_pair_row lost_pair;
};

extern struct rs_source rs_mpi_source RS_LOCAL;

/* Makes the thread's state. False without memory. */
bool rs_mpi_state_add(struct rs_thread *thread);

RS_INLINE struct rs_mpi_state *rs_state_of(const struct rs_thread *thread)
{
    return thread->state[rs_mpi_source.slot];
}

void rs_swap_rooms(struct rs_mpi_state *state);

/* Slow paths of the functions below. */
struct rs_view *rs_view_refresh(struct rs_thread *thread, enum rs_handle_kind kind, rs_word handle);
int32_t rs_view_translate(struct rs_view *view, int rank);
uint64_t rs_type_size_ask(struct rs_type_slot *slot, MPI_Datatype type, struct rs_site *site,
                          uint64_t start);

/* The site's bytes are not all known. It may be another thread's. */
RS_INLINE void rs_mark_estimated(struct rs_site *site)
{
    __atomic_fetch_or(&site->row->flags, RS_CALL_BYTES_ESTIMATED, __ATOMIC_RELAXED);
}

/* NULL unless the thread has a view that is up to date. */
RS_INLINE struct rs_view *rs_view_at_hand(const struct rs_thread *thread, enum rs_handle_kind kind,
                                          rs_word handle)
{
    struct rs_view *view = rs_map_get(&rs_state_of(thread)->views, handle, kind);
    return RS_LIKELY(view && view->epoch == rs_comm_epoch_now()) ? view : NULL;
}

/* NULL for a handle that is unknown, and so may be invalid. */
RS_INLINE struct rs_view *rs_view_find(struct rs_thread *thread, enum rs_handle_kind kind,
                                       rs_word handle)
{
    struct rs_view *view = rs_view_at_hand(thread, kind, handle);
    return RS_LIKELY(view) ? view : rs_view_refresh(thread, kind, handle);
}

/* For an unknown handle that MPI has just accepted. Never NULL. */
struct rs_view *rs_view_adopt(struct rs_thread *thread, enum rs_handle_kind kind, rs_word handle);

/* A communicator, window or file that MPI is about to free. If it refuses, see rs_comm_restore. */
struct rs_ending {
    enum rs_handle_kind kind;
    rs_word handle;
    struct rs_comm *comm;
};
struct rs_ending rs_handle_ending(enum rs_handle_kind kind, rs_word handle);

/* Within another call, the thread keeps its view, which that call may be using. */
void rs_handle_ended(struct rs_thread *thread, struct rs_ending ending, bool is_nested);

/* For a communicator that is held, and may have lost its handle. Never NULL. */
struct rs_view *rs_view_of_held(struct rs_thread *thread, struct rs_comm *comm);

/* rs_view_peer, unless that would have to ask MPI. */
RS_INLINE bool rs_view_knows_peer(const struct rs_view *view, int rank, int32_t *peer)
{
    if (RS_UNLIKELY((unsigned)rank >= view->peer_count)) {
        *peer = rank == MPI_ANY_SOURCE ? RS_PEER_ANY
                : rank < 0             ? RS_PEER_NONE
                                       : RS_PEER_OTHER_WORLD;
        return true;
    }
    if (view->has_world_ranks) {
        *peer = rank;
        return true;
    }
    const void *known = rs_map_get(&view->world_ranks, (uint64_t)rank, 0);
    *peer = (int32_t)((intptr_t)known - RS_RANK_BIAS);
    return known;
}

/* Any rank argument as a world rank or RS_PEER_*. */
RS_INLINE int32_t rs_view_peer(struct rs_view *view, int rank)
{
    int32_t peer;
    return RS_LIKELY(rs_view_knows_peer(view, rank, &peer)) ? peer : rs_view_translate(view, rank);
}

/* This thread's totals for the communicator with that block. Never NULL. */
struct rs_comm_use_row *rs_use_row(struct rs_thread *thread, uint32_t block_id);

RS_INLINE struct rs_type_slot *rs_type_slot_of(const struct rs_thread *thread, MPI_Datatype type)
{
    return &rs_state_of(thread)
                ->types[(rs_word)type * RS_GOLDEN / (UINT64_MAX / RS_TYPE_SLOTS + 1)];
}

/* The size of a buffer that MPI accepted in a call that began at `start`. With no elements, the
 * type may be invalid. */
RS_INLINE uint64_t rs_buffer_bytes(const struct rs_thread *thread, struct rs_site *site,
                                   uint64_t start, MPI_Count count, MPI_Datatype type)
{
    if (RS_UNLIKELY(count <= 0))
        return 0;
    struct rs_type_slot *slot = rs_type_slot_of(thread, type);
    bool known = slot->type == type && slot->size >= 0;
    return (uint64_t)count *
           (RS_LIKELY(known) ? (uint64_t)slot->size : rs_type_size_ask(slot, type, site, start));
}

#endif
