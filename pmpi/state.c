#include "pmpi/state.h"

#include "core/arena.h"
#include "core/record.h"
#include "runtime/runtime.h"

enum { BY_REQUEST = RS_FILE_HANDLE + 1, RANK_BIAS = 2 /* a map cannot hold 0 */ };

struct rs_source rs_mpi_source = {.name = "mpi"};

struct rs_thread *rs_mpi_thread(void)
{
    struct rs_thread *thread = rs_runtime_thread();
    if (!thread || RS_LIKELY(rs_state_of(thread)))
        return thread;
    rs_source_add(&rs_mpi_source);
    struct rs_mpi_state *state = rs_arena_allocate(sizeof *state);
    if (!state)
        return NULL;
    rs_map_init(&state->routes);
    rs_map_init(&state->comms);
    rs_map_init(&state->uses);
    state->unknown_comm = (struct rs_comm){.base = &state->unknown_comm, .holders = 1};
    state->found = RS_NOTHING_FOUND;
    state->unknown.comm = &state->unknown_comm;
    thread->state[rs_mpi_source.slot] = state;
    return thread;
}

struct rs_comm_use_row *rs_use_row(struct rs_thread *thread, uint32_t block_id)
{
    struct rs_mpi_state *state = rs_state_of(thread);
    struct rs_comm_use_row *use = rs_map_get(&state->uses, block_id, 0);
    if (use)
        return use;
    const struct rs_comm_use_row initial = {
        .block = {.kind = RS_BLOCK_COMM_USE, .thread = thread->number}, .comm = block_id};
    use = rs_record_append(&initial, sizeof initial, sizeof initial,
                           block_id ? RS_ROOM_ORDINARY : RS_ROOM_RESERVE);
    if (use && rs_map_put(&state->uses, block_id, 0, use))
        return use;
    return block_id ? rs_use_row(thread, 0) : &state->lost_use;
}

static struct rs_held_comm *hold(struct rs_thread *thread, uint64_t kind, rs_word key,
                                 struct rs_comm *comm)
{
    struct rs_map *comms = &rs_state_of(thread)->comms;
    struct rs_held_comm *held = rs_map_get(comms, key, kind);
    if (!held) {
        held = rs_arena_allocate(sizeof *held);
        if (!held || !rs_map_put(comms, key, kind, held))
            return NULL;
        rs_map_init(&held->world_ranks);
    }
    if (held->serial != comm->serial) {
        rs_comm_describe(comm);
        if (kind != BY_REQUEST) {
            rs_comm_hold(comm);
            rs_comm_release(held->comm);
        }
        held->serial = comm->serial;
        held->comm = comm;
        held->use = rs_use_row(thread, rs_comm_block_id(comm));
        rs_map_clear(&held->world_ranks);
    }
    return held;
}

struct rs_held_comm *rs_held_find(struct rs_thread *thread, enum rs_handle_kind kind,
                                  rs_word handle)
{
    struct rs_held_comm *held = rs_map_get(&rs_state_of(thread)->comms, handle, kind);
    if (RS_LIKELY(held && held->comm && held->comm->has_handle))
        return held;
    struct rs_comm *comm = rs_comm_find(kind, handle);
    return comm ? hold(thread, kind, handle, comm) : NULL;
}

static struct rs_held_comm *or_unknown(struct rs_thread *thread, struct rs_held_comm *held)
{
    if (held)
        return held;
    held = &rs_state_of(thread)->unknown;
    held->use = rs_use_row(thread, 0);
    return held;
}

struct rs_held_comm *rs_held_adopt(struct rs_thread *thread, enum rs_handle_kind kind,
                                   rs_word handle)
{
    if (kind == RS_COMM_HANDLE && !rs_comm_find(kind, handle))
        rs_comm_add_by_members((MPI_Comm)handle, 0);
    return or_unknown(thread, rs_held_find(thread, kind, handle));
}

struct rs_held_comm *rs_held_by_request(struct rs_thread *thread, struct rs_comm *comm)
{
    return or_unknown(thread, comm->size ? hold(thread, BY_REQUEST, (rs_word)comm, comm) : NULL);
}

int32_t rs_held_peer(struct rs_held_comm *held, int rank)
{
    if (rank < 0)
        return rank == MPI_ANY_SOURCE ? RS_PEER_ANY : RS_PEER_NONE;
    if (rank >= rs_comm_peer_count(held->comm))
        return RS_PEER_OTHER_WORLD;
    if (held->comm->has_world_ranks)
        return rank;
    intptr_t biased = (intptr_t)rs_map_get(&held->world_ranks, (uint64_t)rank, 0);
    if (!biased) {
        biased = (intptr_t)rs_comm_world_rank(held->comm, rank) + RANK_BIAS;
        rs_map_put(&held->world_ranks, (uint64_t)rank, 0, (void *)biased);
    }
    return (int32_t)(biased - RANK_BIAS);
}

void rs_handle_ended(struct rs_thread *thread, struct rs_ending ending, bool is_nested)
{
    struct rs_held_comm *held = rs_map_get(&rs_state_of(thread)->comms, ending.handle, ending.kind);
    if (held && ending.comm && held->comm == ending.comm && !is_nested) {
        rs_comm_release(held->comm);
        held->comm = NULL;
        held->serial = 0;
    }
    rs_comm_release(ending.comm);
}
