#include "pmpi/state.h"

#include "core/arena.h"
#include "core/record.h"
#include "pmpi/datatype.h"

enum { HELD_KIND = RS_FILE_HANDLE + 1 };

struct rs_source rs_mpi_source = {.name = "mpi"};

bool rs_mpi_state_add(struct rs_thread *thread)
{
    rs_source_add(&rs_mpi_source);
    struct rs_mpi_state *state = rs_arena_allocate(sizeof *state);
    if (!state)
        return false;
    rs_map_init(&state->views);
    rs_map_init(&state->uses);
    state->unknown_comm = (struct rs_comm){.base = &state->unknown_comm, .holders = 1};
    state->unknown_view.comm = &state->unknown_comm;
    thread->state[rs_mpi_source.slot] = state;
    return true;
}

void rs_swap_rooms(struct rs_mpi_state *state)
{
    struct rs_watch_room room = state->room;
    state->room = state->other_room;
    state->other_room = room;
    state->rooms_swapped = !state->rooms_swapped;
}

static struct rs_comm_use_row *find_or_add_use(struct rs_thread *thread, uint32_t block_id)
{
    struct rs_map *uses = &rs_state_of(thread)->uses;
    struct rs_comm_use_row *use = rs_map_get(uses, block_id, 0);
    if (use)
        return use;
    const struct rs_comm_use_row initial = {
        .block = {.kind = RS_BLOCK_COMM_USE, .thread = thread->number}, .comm = block_id};
    use = rs_record_append(&initial, sizeof initial, sizeof initial,
                           block_id ? RS_ROOM_ORDINARY : RS_ROOM_RESERVE);
    return use && rs_map_put(uses, block_id, 0, use) ? use : NULL;
}

struct rs_comm_use_row *rs_use_row(struct rs_thread *thread, uint32_t block_id)
{
    struct rs_comm_use_row *use = find_or_add_use(thread, block_id);
    if (!use)
        use = find_or_add_use(thread, 0);
    return use ? use : &rs_state_of(thread)->lost_use;
}

static struct rs_view *view_of(struct rs_thread *thread, uint64_t kind, rs_word key,
                               struct rs_comm *comm)
{
    struct rs_map *views = &rs_state_of(thread)->views;
    struct rs_view *view = rs_map_get(views, key, kind);
    if (!view) {
        view = rs_arena_allocate(sizeof *view);
        if (!view || !rs_map_put(views, key, kind, view))
            return NULL;
        rs_map_init(&view->world_ranks);
    }
    if (view->serial != comm->serial) {
        rs_comm_describe(comm);
        if (kind != HELD_KIND) {
            rs_comm_hold(comm);
            rs_comm_release(view->comm);
        }
        view->serial = comm->serial;
        view->comm = comm;
        view->use = rs_use_row(thread, rs_comm_block_id(comm));
        view->peer_count = (unsigned)rs_comm_peer_count(comm);
        view->has_world_ranks = comm->has_world_ranks;
        rs_map_clear(&view->world_ranks);
    }
    return view;
}

struct rs_view *rs_view_refresh(struct rs_thread *thread, enum rs_handle_kind kind, rs_word handle)
{
    uint32_t epoch = rs_comm_epoch;
    struct rs_comm *comm = rs_comm_find(kind, handle);
    struct rs_view *view = comm ? view_of(thread, kind, handle, comm) : NULL;
    if (view)
        view->epoch = epoch;
    return view;
}

static struct rs_view *or_unknown(struct rs_thread *thread, struct rs_view *view)
{
    if (view)
        return view;
    view = &rs_state_of(thread)->unknown_view;
    view->use = rs_use_row(thread, 0);
    return view;
}

struct rs_view *rs_view_adopt(struct rs_thread *thread, enum rs_handle_kind kind, rs_word handle)
{
    if (kind == RS_COMM_HANDLE && !rs_comm_find(kind, handle))
        rs_comm_add_by_members((MPI_Comm)handle, 0);
    return or_unknown(thread, rs_view_refresh(thread, kind, handle));
}

struct rs_ending rs_handle_ending(enum rs_handle_kind kind, rs_word handle)
{
    return (struct rs_ending){kind, handle, rs_comm_remove(kind, handle)};
}

void rs_handle_ended(struct rs_thread *thread, struct rs_ending ending, bool is_nested)
{
    struct rs_view *view = rs_map_get(&rs_state_of(thread)->views, ending.handle, ending.kind);
    if (view && ending.comm && view->comm == ending.comm && !is_nested) {
        rs_comm_release(view->comm);
        view->comm = NULL;
        view->serial = 0;
    }
    rs_comm_release(ending.comm);
}

struct rs_view *rs_view_of_held(struct rs_thread *thread, struct rs_comm *comm)
{
    return or_unknown(thread, comm->size ? view_of(thread, HELD_KIND, (rs_word)comm, comm) : NULL);
}

int32_t rs_view_translate(struct rs_view *view, int rank)
{
    int32_t world_rank = rs_comm_world_rank(view->comm, rank);
    rs_map_put(&view->world_ranks, (uint64_t)rank, 0,
               (void *)((intptr_t)world_rank + RS_RANK_BIAS));
    return world_rank;
}

uint64_t rs_type_size_ask(struct rs_type_slot *slot, MPI_Datatype type, struct rs_site *site,
                          uint64_t start)
{
    uint64_t epoch = rs_type_epoch;
    if (slot->type == type && slot->epoch == epoch)
        return slot->derived_size;
    struct rs_type_size size = rs_type_size(type, start);
    if (size.kind == RS_SIZE_PREDEFINED && type != MPI_DATATYPE_NULL)
        *slot = (struct rs_type_slot){.type = type, .size = (int64_t)size.bytes};
    else if (size.kind == RS_SIZE_OF_EPOCH)
        *slot = (struct rs_type_slot){type, -1, size.bytes, epoch};
    else if (size.kind == RS_SIZE_GUESSED)
        rs_mark_estimated(site);
    return size.bytes;
}
