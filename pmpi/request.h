/* What each request, and each matched message, stands for.
 *
 * Sends and collectives that finish at once may all be given the same handle. Threads then fill its
 * slot together, so the call that starts one must credit nothing from the slot. */
#ifndef RS_PMPI_REQUEST_H
#define RS_PMPI_REQUEST_H

#include "core/call.h"
#include "pmpi/handle_table.h"

/* A request's `kind` is one of these, with any of the flags. */
enum rs_request_kind {
    RS_REQUEST_OTHER,
    RS_REQUEST_SEND,
    RS_REQUEST_RECEIVE,
    RS_REQUEST_COLLECTIVE,
    RS_REQUEST_READ,
    RS_REQUEST_WRITE,
    RS_REQUEST_KINDS = 7,

    RS_PERSISTENT = 1 << 3,
    RS_SIZE_IS_POSTED = 1 << 4, /* partitioned: all that was posted arrives */
    RS_STATUS_IS_STALE = 1 << 5,
    RS_CANCELLING = 1 << 6,
    RS_HOLDS_COMM = 1 << 7,
    RS_MUTED = 1 << 8,       /* as its site is */
    RS_SYNCHRONOUS = 1 << 9, /* only ever passed to a rule */
};

/* Whose call began a transfer, and so where its bytes go. */
struct rs_origin {
    struct rs_thread *thread;
    struct rs_site *site;
    struct rs_comm_use_row *use;
    int32_t peer; /* a world rank or RS_PEER_* */
    unsigned kind;
};

struct rs_posted {
    rs_word handle;
    uint64_t started; /* by the call that began at this tick; 0 unless active */
    uint64_t bytes;   /* sent, or the most that can arrive */
    struct rs_origin origin;
    struct rs_comm *comm; /* with RS_HOLDS_COMM: needed to name a wildcard's sender */
    /* Kept for collectives, persistent requests, messages and observers of transfers alone. */
    struct rs_transfer transfer;
    uint32_t outside_kiloticks; /* as in struct rs_wait_sample, when a collective was started */
};
extern struct rs_handle_table rs_requests RS_LOCAL;

/* Stands where no slot is known. It is never active, and its handle is none of MPI's. */
extern struct rs_posted rs_no_request RS_LOCAL;

/* Whether threads may be in MPI at once. */
extern bool rs_threads_overlap RS_LOCAL;

/* Handles come round again, so a place that looks one up keeps the last slot in `last`. Gives
 * &rs_no_request for a handle that has never been seen. */
RS_INLINE struct rs_posted *rs_request_find(struct rs_posted **last, rs_word handle)
{
    if (RS_LIKELY((*last)->handle == handle))
        return *last;
    struct rs_posted *found = rs_handle_find(&rs_requests, handle);
    return *last = RS_LIKELY(found) ? found : &rs_no_request;
}

/* The slot of a handle that MPI has just given out. Never NULL; keeps errno. */
struct rs_posted *rs_request_slot(rs_word handle);

/* Makes a new handle stand for what another did, and returns its slot. */
struct rs_posted *rs_request_copy(rs_word handle, const struct rs_posted *request);

/* For a new handle that stands for nothing that we follow. */
void rs_request_forget(rs_word handle);

/* The requests that a call is given. MPI frees the handles that it completes, so they are looked up
 * first. Where threads overlap, another may be given a handle and its slot before the call has
 * returned, so the call works on copies. */
struct rs_watch {
    unsigned count; /* 0 between calls */
    unsigned capacity;
    struct rs_posted **requests;
    const struct rs_posted *last; /* to complete, where that is known; NULL between calls */
    MPI_Status *statuses;         /* for a caller that ignores them */
    struct rs_copy {
        struct rs_posted request, *slot;
        uint64_t started;
    } * copies;
};

/* False without memory. */
bool rs_watch_reserve(struct rs_watch *watch, unsigned count);

/* For 1 to `capacity` handles. */
RS_INLINE void rs_watch_begin(struct rs_watch *watch, unsigned count, const MPI_Request *handles)
{
    size_t index = watch->count = count;
    struct rs_posted **requests = watch->requests;
    if (RS_LIKELY(!rs_threads_overlap)) {
        do {
            index--;
            if (RS_UNLIKELY(requests[index]->handle != (rs_word)handles[index])) {
                __asm__("" : "+r"(index)); /* so that the usual turn computes no address for this */
                rs_request_find(&requests[index], (rs_word)handles[index]);
            }
        } while (index);
        return;
    }
    for (struct rs_copy *copy = watch->copies; index--; copy++) {
        copy->request = *rs_request_find(&copy->slot, (rs_word)*handles++);
        copy->started = copy->request.started;
        *requests++ = &copy->request;
    }
}

/* Ends the slots of the copies that have ended, unless they have been reused. */
void rs_watch_write_back(const struct rs_watch *watch);

RS_INLINE void rs_watch_end(struct rs_watch *watch)
{
    if (RS_UNLIKELY(rs_threads_overlap))
        rs_watch_write_back(watch);
    watch->count = 0;
}

#endif
