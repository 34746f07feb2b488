/* One call of a function that has a rule (rules.txt). A wrapper runs, in order:
 *
 *     rs_mpi_begin, the rule's "before", rs_mpi_enter, MPI, rs_mpi_returned,
 *     on success rs_mpi_settle and the rule's "after", and rs_mpi_end.
 *
 * Nothing before MPI's own call may use an argument that MPI could still refuse, and nothing
 * after it may give MPI a handle that the program passed in, which may have been freed meanwhile.
 */
#ifndef RS_PMPI_CALL_H
#define RS_PMPI_CALL_H

#include "core/poll.h"
#include "core/wait_sample.h"
#include "pmpi/datatype.h"
#include "pmpi/gate.h"
#include "pmpi/memo.h"
#include "pmpi/sync.h"

/* A constant in each wrapper, which is so compiled for one way. */
enum rs_way {
    RS_GENERAL,
    RS_QUICK, /* by rs_mpi_route_quickly */
    /* By rs_mpi_stamped_site, with a memo that names the handle, rank, `dest` and `type`. */
    RS_REPEATED,
    RS_REPEATED_IN_BINDING, /* the same by rs_mpi_stamped_site_of_note */
};

struct rs_mpi_call {
    struct rs_thread *thread;
    struct rs_site *site;
    uint64_t start, end; /* in order; neither is read while a poll goes untimed */
    uintptr_t outer;
    struct rs_view *view;
    struct rs_comm_use_row *use; /* the view's */
    int32_t peer;
    bool counted; /* not only followed */
    bool swapped; /* by rs_swap_rooms */
    enum rs_way way;
    /* As given, for a handle that has no view yet. */
    enum rs_handle_kind kind;
    rs_word handle;
    int rank;
};

RS_INLINE bool rs_is_repeated(const struct rs_mpi_call *call)
{
    return call->way >= RS_REPEATED;
}

RS_INLINE void rs_mpi_begin(struct rs_mpi_call *call, struct rs_site *site, unsigned traits,
                            enum rs_way way)
{
    call->thread = rs_self;
    call->site = site;
    call->start = call->end = 0;
    call->outer = way == RS_REPEATED ? 0 : rs_gate.inside;
    call->peer = RS_PEER_NONE;
    call->counted = way != RS_GENERAL || !site->muted;
    call->way = way;
    call->swapped = way == RS_GENERAL && traits & call->outer & RS_COMPLETES;
    if (RS_UNLIKELY(call->swapped))
        rs_swap_rooms(rs_state_of(call->thread));
    rs_gate.inside =
        rs_stack_pointer() | ((traits | (way == RS_GENERAL ? call->outer : 0)) & RS_COMPLETES);
}

RS_INLINE void rs_take_memo(struct rs_mpi_call *call, const struct rs_memo *memo)
{
    call->view = memo->view;
    call->use = memo->use;
    call->peer = memo->peer;
}

/* Names what the call acts on, and whom it addresses there (MPI_PROC_NULL for nobody). */
RS_INLINE void rs_on(struct rs_mpi_call *call, enum rs_handle_kind kind, rs_word handle, int rank)
{
    call->kind = kind;
    call->handle = handle;
    call->rank = rank;
    rs_take_memo(call, rs_is_repeated(call)
                           ? rs_memo_of(call->site)
                           : rs_memo_recall(call->thread, call->site, kind, handle, rank));
}

void rs_mpi_stamp(struct rs_site *site, bool has_handle);

/* Lets the site's next call go the way RS_REPEATED, if nothing is unusual. It follows any rs_on. */
RS_INLINE void rs_mpi_offer_stamp(const struct rs_mpi_call *call,
                                  const struct rs_mpi_function *function, bool has_handle)
{
    if (!rs_observed.calls_or_transfers &&
        RS_UNLIKELY(call->site->stamp != rs_site_stamp(&function->core)))
        rs_mpi_stamp(call->site, has_handle);
}

RS_INLINE void rs_mpi_enter(struct rs_mpi_call *call)
{
    if (call->way == RS_GENERAL) {
        call->start =
            call->counted ? rs_call_enter(call->thread, call->site, call->peer) : rs_ticks();
        return;
    }
    if (!rs_is_repeated(call) && RS_UNLIKELY(rs_observed.call_entries))
        rs_call_notify_enter(call->thread, call->site);
    call->start = rs_call_show(call->thread, call->site, call->peer, rs_counter_ticks);
}

RS_INLINE void rs_mpi_returned(struct rs_mpi_call *call)
{
    uint64_t end = call->way == RS_GENERAL ? rs_ticks() : rs_counter_ticks();
    call->end = end > call->start ? end : call->start;
}

RS_INLINE bool rs_reports_transfers(const struct rs_mpi_call *call)
{
    return !rs_is_repeated(call) && rs_observed.transfers;
}

/* After rs_on and a success, makes sure of the view. */
RS_INLINE void rs_mpi_settle(struct rs_mpi_call *call)
{
    if (rs_is_repeated(call)) {
        /* Reading these again is cheaper than keeping them over MPI's call. */
        rs_take_memo(call, rs_memo_of(call->site));
        call->rank = rs_memo_of(call->site)->rank;
    } else if (RS_UNLIKELY(!call->view)) {
        rs_take_memo(call,
                     rs_memo_adopt(call->thread, call->site, call->kind, call->handle, call->rank));
    }
}

RS_INLINE uint64_t rs_bytes(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type)
{
    return rs_buffer_bytes(call->thread, call->site, call->start, count, type);
}

/* As rs_bytes, for the rule's parameter `type`. */
RS_INLINE uint64_t rs_call_bytes(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type)
{
    return rs_is_repeated(call) ? (uint64_t)count * rs_memo_of(call->site)->type_size
                                : rs_memo_bytes(call->thread, call->site, call->start, count, type);
}

RS_INLINE void rs_mpi_pop(const struct rs_mpi_call *call)
{
    if (RS_UNLIKELY(call->swapped))
        rs_swap_rooms(rs_state_of(call->thread));
    rs_gate.inside = call->outer;
}

RS_INLINE void rs_mpi_end(const struct rs_mpi_call *call)
{
    if (rs_is_repeated(call))
        rs_call_count(call->thread, call->site, call->start, call->end);
    else if (call->counted)
        rs_call_leave(call->thread, call->site, call->start, call->end);
    rs_mpi_pop(call);
}

/* A poll's forms of enter, returned and end. */
RS_INLINE void rs_mpi_enter_poll(struct rs_mpi_call *call, bool timed)
{
    if (!timed) {
        rs_poll_enter_untimed(call->thread, call->site);
        return;
    }
    rs_poll_fence(call->site);
    rs_mpi_enter(call);
    rs_poll_fence(call->site);
}

RS_INLINE void rs_mpi_poll_returned(struct rs_mpi_call *call)
{
    rs_poll_fence(call->site);
    rs_mpi_returned(call);
}

RS_INLINE void rs_mpi_end_poll(const struct rs_mpi_call *call, bool timed, bool empty)
{
    if (!timed)
        rs_poll_leave_untimed(call->thread, call->site, empty);
    else if (call->counted)
        rs_poll_leave(call->thread, call->site, call->start, call->end, empty);
    rs_mpi_pop(call);
}

/* Adds the call to its communicator's totals. */
RS_INLINE void rs_count_on_comm(const struct rs_mpi_call *call)
{
    if (RS_LIKELY(call->counted)) {
        call->use->count++;
        call->use->ticks += call->end - call->start;
    }
}

/* Each credits one message to the call and to a communicator's totals. */
RS_INLINE void rs_credit_sent(const struct rs_mpi_call *call, struct rs_comm_use_row *use,
                              uint64_t bytes)
{
    if (RS_LIKELY(call->counted)) {
        rs_site_sent(call->thread, call->site, bytes);
        use->bytes_sent += bytes;
    }
}

RS_INLINE void rs_credit_received(const struct rs_mpi_call *call, struct rs_comm_use_row *use,
                                  uint64_t bytes)
{
    if (RS_LIKELY(call->counted)) {
        rs_site_received(call->thread, call->site, bytes);
        use->bytes_recv += bytes;
    }
}

void rs_notify_observers(struct rs_thread *thread, const struct rs_transfer *transfer);

RS_INLINE void rs_notify_transfer(struct rs_thread *thread, const struct rs_transfer *transfer)
{
    struct rs_log *log = rs_log_shortcut(thread);
    if (RS_UNLIKELY(!log || !rs_log_try_transfer(log, transfer))) {
        struct rs_transfer copy = *transfer; /* so that the original can stay in registers */
        rs_notify_observers(thread, &copy);
    }
}

/* Offers a call that may have waited for the other end of a message. */
RS_INLINE void rs_wait_sample_message(const struct rs_mpi_call *call, int32_t peer, uint64_t bytes)
{
    uint64_t key = rs_thread_random(call->thread);
    if (rs_wait_sample_wanted(call->site, key))
        rs_wait_sample_keep(
            call->thread, call->site,
            &(struct rs_wait_sample){
                .key = key, .ticks = call->end - call->start, .bytes = bytes, .peer = peer});
}

/* Offers a call that waited for the collective with that number on that communicator. */
RS_INLINE void rs_wait_sample_collective(const struct rs_mpi_call *call, uint64_t comm,
                                         uint64_t number, int32_t members, int32_t root,
                                         uint64_t bytes)
{
    struct rs_thread *thread = call->thread;
    uint64_t key = rs_mix(comm + (number + 1) * RS_GOLDEN);
    uint64_t outside = call->start - thread->row->call_ticks;
    if (rs_wait_sample_wanted(call->site, key)) {
        uint64_t kiloticks = rs_elapsed(thread->outside_mark, outside) >> 10;
        rs_wait_sample_keep(thread, call->site,
                            &(struct rs_wait_sample){.key = key,
                                                     .ticks = call->end - call->start,
                                                     .bytes = bytes,
                                                     .members = members,
                                                     .peer = root,
                                                     .came_from = thread->came_from,
                                                     .outside_kiloticks = kiloticks < UINT32_MAX
                                                                              ? kiloticks
                                                                              : UINT32_MAX});
    }
    thread->outside_mark = outside;
    thread->overrun = 0;
    thread->came_from = 0;
}

#endif
