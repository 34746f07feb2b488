/* What each request, and each matched message, stands for.
 *
 * A handle has one slot for ever, which whoever is given the handle overwrites. So lookups need no
 * lock, and memory follows the handles that MPI has had in use at once.
 *
 * Sends and collectives that finish at once may all be given the same handle. Threads then fill
 * its slot together, so the call that starts one must credit nothing from the slot. */
#ifndef RS_PMPI_REQUEST_H
#define RS_PMPI_REQUEST_H

#include "pmpi/call.h"

enum rs_request_kind {
    RS_REQUEST_OTHER,
    RS_REQUEST_SEND,
    RS_REQUEST_RECEIVE,
    RS_REQUEST_COLLECTIVE,
    RS_REQUEST_READ,
    RS_REQUEST_WRITE,
};

enum rs_request_flag {
    RS_PERSISTENT = 1,
    RS_SYNCHRONOUS = 2,
    RS_SIZE_IS_POSTED = 4, /* partitioned: all that was posted arrives */
    RS_STATUS_IS_STALE = 8,
};

struct rs_request {
    uint32_t state; /* odd while active; it rises, so a reused slot differs from a copy of it */
    uint8_t kind;
    uint8_t flags;
    bool cancelling;
    rs_word handle; /* never changes */
    int32_t peer;   /* or a collective's root */
    int32_t tag;    /* or a collective's members */
    struct rs_site *site;
    struct rs_thread *thread;
    struct rs_comm_use_row *use;
    struct rs_comm *held; /* needed to name a wildcard's sender */
    uint64_t bytes;       /* sent, or the most that can arrive */
    uint64_t order;
    /* Kept for collectives, persistent requests and observers of transfers alone. */
    uint64_t comm;
    uint64_t posted;
    uint64_t bytes_received; /* by a collective */
};

struct rs_request_table {
    uint64_t mask;
    struct rs_request_entry {
        rs_word handle;
        struct rs_request *_Atomic request;
    } entries[];
};
extern struct rs_request_table *_Atomic rs_request_table __attribute__((visibility("hidden")));

/* Whether threads may be in MPI at once. */
extern bool rs_threads_overlap __attribute__((visibility("hidden")));

/* Whether the process has started any persistent request. */
extern atomic_bool rs_persistent_started __attribute__((visibility("hidden")));

/* False without memory. */
bool rs_requests_begin(void);

/* Handles that MPI made one after another fall side by side, in runs of 16, so that many live
 * requests cost few cache misses. A collision steps over the run. */
enum { RS_REQUEST_STEP = 17 };
RS_INLINE uint64_t rs_request_hash(rs_word handle)
{
#ifdef OPEN_MPI
    handle >>= 9; /* the address of an object that is mostly larger than this */
#endif
    return ((handle >> 4) * RS_GOLDEN >> 40) + (handle & 15);
}

/* NULL for a handle that has never been seen. */
RS_INLINE struct rs_request *rs_request_find(rs_word handle)
{
    struct rs_request_table *table = atomic_load_explicit(&rs_request_table, memory_order_acquire);
    for (uint64_t index = rs_request_hash(handle);; index += RS_REQUEST_STEP) {
        struct rs_request_entry *entry = &table->entries[index & table->mask];
        struct rs_request *request = atomic_load_explicit(&entry->request, memory_order_acquire);
        if (!request || RS_LIKELY(entry->handle == handle))
            return request;
    }
}

struct rs_request *rs_request_add(rs_word handle);

/* Never NULL; keeps errno. */
RS_INLINE struct rs_request *rs_request_slot(rs_word handle)
{
    struct rs_request *request = rs_request_find(handle);
    return RS_LIKELY(request) ? request : rs_request_add(handle);
}

/* Handles come round again, so a place that looks one up keeps the last slot, or NULL. */
RS_INLINE bool rs_request_is_of(const struct rs_request *last, rs_word handle)
{
    return RS_LIKELY(last) && RS_LIKELY(last->handle == handle);
}

RS_INLINE bool rs_request_is_active(const struct rs_request *request)
{
    return __atomic_load_n(&request->state, __ATOMIC_RELAXED) & 1;
}

RS_INLINE void rs_request_set_active(struct rs_request *request, bool active)
{
    uint32_t state = __atomic_load_n(&request->state, __ATOMIC_RELAXED);
    __atomic_store_n(&request->state, (state | 1) + 1 + active, __ATOMIC_RELAXED);
}

/* Fills the slot of a handle that this call was just given. It is active unless persistent. */
RS_INLINE struct rs_request *rs_request_new(const struct rs_mpi_call *call, rs_word handle,
                                            enum rs_request_kind kind, unsigned flags,
                                            uint64_t bytes)
{
    struct rs_memo *memo = rs_memo_of(call->site);
    struct rs_request *request = memo->request;
    if (!rs_request_is_of(request, handle))
        request = memo->request = rs_request_slot(handle);
    request->kind = (uint8_t)kind;
    request->flags = (uint8_t)flags;
    request->cancelling = false;
    request->peer = call->peer;
    request->site = call->site;
    request->thread = call->thread;
    request->use = call->use;
    request->held = NULL;
    request->bytes = bytes;
    rs_request_set_active(request, !(flags & RS_PERSISTENT));
    return request;
}

/* For a new handle that stands for nothing that we follow. */
RS_INLINE void rs_request_forget(rs_word handle)
{
    struct rs_request *request = rs_request_find(handle);
    if (request) {
        request->kind = RS_REQUEST_OTHER;
        request->flags = 0;
        request->held = NULL;
        rs_request_set_active(request, false);
    }
}

/* Makes a new handle stand for what another did, and returns its slot. */
struct rs_request *rs_request_copy(rs_word handle, const struct rs_request *request);

/* MPI_Startall (after rs_watch_starts), MPI_Cancel and (before the call) MPI_Request_free. */
void rs_requests_started(const struct rs_mpi_call *call, int watched, const MPI_Request *handles);
void rs_request_cancelling(const MPI_Request *handle);
void rs_request_freeing(const struct rs_mpi_call *call, const MPI_Request *handle);

#endif
