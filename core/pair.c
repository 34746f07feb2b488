/* The slow paths of call.h that concern pairs. */
#include "core/call.h"
#include "core/record.h"

static struct rs_pair_row *new_pair(struct rs_thread *thread, int32_t peer, enum rs_pair_kind kind,
                                    enum rs_room room)
{
    const struct rs_pair_row initial = {
        .block = {.kind = RS_BLOCK_PAIR, .thread = thread->number}, .peer = peer, .kind = kind};
    struct rs_pair_row *pair = rs_record_append(&initial, sizeof initial, sizeof initial, room);
    return pair && rs_map_put(&thread->pairs, (uint32_t)peer, kind, pair) ? pair : NULL;
}

struct rs_pair_row *rs_pair_add(struct rs_thread *thread, int32_t peer, enum rs_pair_kind kind)
{
    static struct rs_pair_row lost;
    struct rs_pair_row *pair = NULL;
    if (!rs_record_is_full())
        pair = new_pair(thread, peer, kind, RS_ROOM_ORDINARY);
    if (!pair)
        pair = rs_map_get(&thread->pairs, (uint32_t)RS_PEER_FOLDED, kind);
    if (!pair)
        pair = new_pair(thread, RS_PEER_FOLDED, kind, RS_ROOM_RESERVE);
    return pair ? pair : &lost;
}
