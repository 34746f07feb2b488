#include "sources/trace/channels.h"

#include "core/record.h"
#include "core/slow.h"

enum { CHANNELS_PER_BLOCK = 128 };

static uint32_t blocks_taken;

static struct rs_trace_channels_block *new_block(uint16_t thread)
{
    if (__atomic_fetch_add(&blocks_taken, 1, __ATOMIC_RELAXED) >=
        RS_CHANNEL_LIMIT / CHANNELS_PER_BLOCK)
        return NULL;
    struct rs_block head = {.kind = RS_BLOCK_TRACE_CHANNELS, .thread = thread};
    size_t capacity = sizeof head + CHANNELS_PER_BLOCK * sizeof(struct rs_trace_channel);
    return rs_record_append(&head, sizeof head, capacity, RS_ROOM_ORDINARY);
}

static uint64_t peer_and_tag(const struct rs_transfer *transfer)
{
    return (uint64_t)(uint32_t)transfer->peer << 32 | (uint32_t)transfer->tag;
}

static struct rs_trace_channel *add_channel(struct rs_channels *channels, uint16_t thread,
                                            const struct rs_transfer *transfer)
{
    RS_SLOW_PATH(NULL);
    struct rs_trace_channels_block *block = channels->block;
    struct rs_trace_channel *channel;
    if (!block || block->block.filled + sizeof *channel > block->block.size)
        block = channels->block = new_block(thread);
    if (!block)
        return NULL;
    channel = (struct rs_trace_channel *)((char *)block + block->block.filled);
    if (!rs_map_put(&channels->known, transfer->comm, peer_and_tag(transfer), channel))
        return NULL;
    *channel = (struct rs_trace_channel){
        .comm = transfer->comm, .peer = transfer->peer, .tag = transfer->tag};
    __atomic_store_n(&block->block.filled, block->block.filled + sizeof *channel, __ATOMIC_RELEASE);
    return channel;
}

bool rs_channels_count(struct rs_channels *channels, uint16_t thread,
                       const struct rs_transfer *transfer)
{
    bool sends = transfer->kind == RS_TRANSFER_SEND;
    if (!sends && transfer->kind != RS_TRANSFER_RECEIVE)
        return true;
    struct rs_trace_channel *channel =
        rs_map_get(&channels->known, transfer->comm, peer_and_tag(transfer));
    if (RS_UNLIKELY(!channel)) {
        channel = channels->exhausted ? NULL : add_channel(channels, thread, transfer);
        channels->exhausted = !channel;
        if (!channel)
            return false;
    }
    channel->sent += sends;
    channel->received += !sends;
    return true;
}
