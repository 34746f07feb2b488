#include "pmpi/memo.h"

static void remember(struct rs_memo *memo, struct rs_view *view, int rank)
{
    memo->rank = rank;
    memo->view = view;
    memo->use = view ? view->use : NULL;
    memo->peer = view ? rs_view_peer(view, rank) : RS_PEER_NONE;
    memo->pair = NULL;
}

void rs_memo_renew(struct rs_thread *thread, struct rs_site *site, enum rs_handle_kind kind,
                   rs_word handle, int rank)
{
    struct rs_memo *memo = rs_memo_of(site);
    struct rs_view *view = rs_view_find(thread, kind, handle);
    memo->handle = handle;
    memo->epoch = view ? view->epoch : 0;
    if (!view)
        site->stamp = 0;
    remember(memo, view, rank);
}

const struct rs_memo *rs_memo_adopt(struct rs_thread *thread, struct rs_site *site,
                                    enum rs_handle_kind kind, rs_word handle, int rank)
{
    struct rs_memo *memo = rs_memo_of(site);
    remember(memo, rs_view_adopt(thread, kind, handle), rank);
    return memo;
}

void rs_memo_renew_dest(struct rs_thread *thread, struct rs_site *site, int dest)
{
    struct rs_memo *memo = rs_memo_of(site);
    memo->dest = dest;
    memo->dest_peer = dest == memo->rank ? memo->peer : rs_view_peer(memo->view, dest);
    memo->pair = site->muted ? &rs_state_of(thread)->lost_pair
                             : rs_pair_of(thread, memo->dest_peer, RS_PAIR_P2P);
}

uint64_t rs_memo_renew_type(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                            MPI_Count count, MPI_Datatype type)
{
    uint64_t bytes = rs_buffer_bytes(thread, site, start, count, type);
    rs_memo_aim_type(thread, site, type);
    return bytes;
}
