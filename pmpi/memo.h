/* What a site's last call named. Most sites name the same again, and then need no lookup. */
#ifndef RS_PMPI_MEMO_H
#define RS_PMPI_MEMO_H

#include "core/call.h"
#include "pmpi/state.h"

struct __attribute__((may_alias)) rs_memo {
    rs_word handle;
    int rank;
    int32_t peer; /* of the rank */
    struct rs_comm_use_row *use;
    /* The last predefined type. */
    MPI_Datatype type;
    uint32_t type_size;
    /* The destination of the last message on that handle, unless pair is NULL. */
    int dest;
    struct rs_pair_row *pair;
    struct rs_request *request; /* the slot of the last one that was made here, or NULL */
    struct rs_view *view;       /* NULL for an unknown handle, and then the site has no stamp */
    uint32_t epoch;             /* 0 unless the handle is known */
    int32_t dest_peer;
};
_Static_assert(sizeof(struct rs_memo) <= RS_SITE_MEMO_WORDS * sizeof(uint64_t), "it fits a site");

RS_INLINE struct rs_memo *rs_memo_of(struct rs_site *site)
{
    return (struct rs_memo *)site->memo;
}

/* Slow paths of the functions below. */
void rs_memo_renew(struct rs_thread *thread, struct rs_site *site, enum rs_handle_kind kind,
                   rs_word handle, int rank);
void rs_memo_renew_dest(struct rs_thread *thread, struct rs_site *site, int dest);
uint64_t rs_memo_renew_type(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                            MPI_Count count, MPI_Datatype type);

/* Whether a call names what the last one did. */
RS_INLINE bool rs_repeats_handle(struct rs_site *site, rs_word handle, int rank)
{
    return RS_LIKELY(rs_memo_of(site)->handle == handle) &&
           RS_LIKELY(rs_memo_of(site)->rank == rank);
}

RS_INLINE bool rs_repeats_dest(struct rs_site *site, int dest)
{
    return RS_LIKELY(rs_memo_of(site)->dest == dest) && RS_LIKELY(rs_memo_of(site)->pair);
}

RS_INLINE bool rs_repeats_type(struct rs_site *site, MPI_Datatype type)
{
    return RS_LIKELY(rs_memo_of(site)->type == type);
}

/* At a stamped site, each makes the memo name what a call does, as a loop over
 * neighbours needs. They call nothing, and are false if that takes more than a lookup. */
RS_INLINE bool rs_memo_aim(const struct rs_thread *thread, struct rs_site *site,
                           enum rs_handle_kind kind, rs_word handle, int rank)
{
    if (rs_repeats_handle(site, handle, rank))
        return true;
    struct rs_memo *memo = rs_memo_of(site);
    bool same = memo->handle == handle;
    struct rs_view *view = same ? memo->view : rs_view_at_hand(thread, kind, handle);
    int32_t peer;
    if (!view || !rs_view_knows_peer(view, rank, &peer))
        return false;
    memo->rank = rank;
    memo->peer = peer;
    if (!same) {
        memo->handle = handle;
        memo->epoch = view->epoch;
        memo->view = view;
        memo->use = view->use;
        memo->pair = NULL;
    }
    return true;
}

RS_INLINE bool rs_memo_aim_dest(const struct rs_thread *thread, struct rs_site *site, int dest)
{
    if (rs_repeats_dest(site, dest))
        return true;
    struct rs_memo *memo = rs_memo_of(site);
    int32_t peer = memo->peer;
    if (dest < 0 || (dest != memo->rank && !rs_view_knows_peer(memo->view, dest, &peer)))
        return false;
    memo->dest = dest;
    memo->dest_peer = peer;
    memo->pair = rs_pair_find(thread, peer, RS_PAIR_P2P);
    return memo->pair;
}

RS_INLINE bool rs_memo_aim_type(const struct rs_thread *thread, struct rs_site *site,
                                MPI_Datatype type)
{
    if (rs_repeats_type(site, type))
        return true;
    const struct rs_type_slot *slot = rs_type_slot_of(thread, type);
    if (slot->type != type || slot->size < 0)
        return false;
    rs_memo_of(site)->type = type;
    rs_memo_of(site)->type_size = (uint32_t)slot->size;
    return true;
}

RS_INLINE const struct rs_memo *rs_memo_recall(struct rs_thread *thread, struct rs_site *site,
                                               enum rs_handle_kind kind, rs_word handle, int rank)
{
    const struct rs_memo *memo = rs_memo_of(site);
    if (RS_UNLIKELY(!rs_repeats_handle(site, handle, rank) || memo->epoch != rs_comm_epoch_now()))
        rs_memo_renew(thread, site, kind, handle, rank);
    return memo;
}

/* For an unknown handle that MPI has just accepted. Its view is not NULL. */
const struct rs_memo *rs_memo_adopt(struct rs_thread *thread, struct rs_site *site,
                                    enum rs_handle_kind kind, rs_word handle, int rank);

/* For a message on the handle that was recalled. A muted site's pair leads nowhere. */
RS_INLINE const struct rs_memo *rs_memo_dest(struct rs_thread *thread, struct rs_site *site,
                                             int dest)
{
    const struct rs_memo *memo = rs_memo_of(site);
    if (RS_UNLIKELY(!rs_repeats_dest(site, dest)))
        rs_memo_renew_dest(thread, site, dest);
    return memo;
}

/* As rs_buffer_bytes. */
RS_INLINE uint64_t rs_memo_bytes(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                                 MPI_Count count, MPI_Datatype type)
{
    const struct rs_memo *memo = rs_memo_of(site);
    if (rs_repeats_type(site, type))
        return (uint64_t)count * memo->type_size;
    return rs_memo_renew_type(thread, site, start, count, type);
}

#endif
