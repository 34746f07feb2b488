#include "pmpi/comm.h"

#include "core/arena.h"
#include "core/map.h"
#include "core/record.h"
#include "core/slow.h"
#include "pmpi/group.h"
#include "pmpi/neighbours.h"

#include <stdio.h>

enum { BLOCK_LIMIT = 8192, ID_BITS = 53, WORLD_ID = 0, SELF_SEED = 1 };

uint64_t rs_mpi_changes = RS_GOLDEN;

/* Never held while calling MPI, which may be running a callback of the program's under its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map handles;
static struct rs_comm removed; /* the map cannot forget a key */
static _Atomic uint64_t serials;
static atomic_uint block_count;

void rs_mpi_changed(void)
{
    __atomic_fetch_add(&rs_mpi_changes, RS_GOLDEN, __ATOMIC_SEQ_CST);
}

static uint64_t as_id(uint64_t hash)
{
    return hash >> (64 - ID_BITS);
}

struct rs_comm *rs_comm_find(enum rs_handle_kind kind, rs_word handle)
{
    RS_SLOW_PATH(&lock);
    struct rs_comm *comm = rs_map_get(&handles, handle, kind);
    return comm == &removed ? NULL : comm;
}

/* Returns what the handle meant before. */
static struct rs_comm *exchange(enum rs_handle_kind kind, rs_word handle, struct rs_comm *comm)
{
    RS_SLOW_PATH(&lock);
    struct rs_comm *before = rs_map_get(&handles, handle, kind);
    if (before || comm != &removed)
        rs_map_put(&handles, handle, kind, comm);
    comm->has_handle = true;
    if (!before || before == &removed)
        return NULL;
    before->has_handle = false;
    rs_mpi_changed();
    return before;
}

static void add(enum rs_handle_kind kind, rs_word handle, const struct rs_comm *shape,
                uint64_t identity, struct rs_comm *base)
{
    struct rs_comm *comm = rs_arena_allocate(sizeof *comm);
    if (!comm)
        return;
    *comm = (struct rs_comm){.id = identity,
                             .serial = ++serials,
                             .base = base ? base : comm,
                             .rank = shape->rank,
                             .size = shape->size,
                             .remote_size = shape->remote_size,
                             .members = shape->size + shape->remote_size,
                             .has_world_ranks = shape->has_world_ranks,
                             .holders = 1};
    if (base)
        rs_comm_hold(base);
    else
        comm->handle = (MPI_Comm)handle;
    /* One that was freed unseen is left allocated, since others may hold it. */
    exchange(kind, handle, comm);
}

static struct rs_comm shape_of(MPI_Comm handle)
{
    struct rs_comm shape = {0};
    int is_inter = false;
    rs_mpi.Comm_rank(handle, &shape.rank);
    rs_mpi.Comm_size(handle, &shape.size);
    rs_mpi.Comm_test_inter(handle, &is_inter);
    if (is_inter)
        rs_mpi.Comm_remote_size(handle, &shape.remote_size);
    return shape;
}

void rs_comms_begin(MPI_Group world)
{
    rs_map_init(&handles);
    rs_groups_begin(world);
}

void rs_comms_add_predefined(void)
{
    struct rs_comm world = shape_of(MPI_COMM_WORLD);
    struct rs_comm self = shape_of(MPI_COMM_SELF);
    world.has_world_ranks = true;
    add(RS_COMM_HANDLE, (rs_word)MPI_COMM_WORLD, &world, WORLD_ID, NULL);
    add(RS_COMM_HANDLE, (rs_word)MPI_COMM_SELF, &self,
        as_id(rs_hash(SELF_SEED, (uint64_t)world.rank)), NULL);
}

void rs_comms_end(void)
{
    rs_groups_end();
}

uint64_t rs_comm_next_id(struct rs_comm *parent)
{
    return as_id(rs_hash(parent->id, parent->children++));
}

void rs_comm_add_duplicate(struct rs_comm *parent, MPI_Comm handle)
{
    add(RS_COMM_HANDLE, (rs_word)handle, parent, rs_comm_next_id(parent), NULL);
}

void rs_comm_add_child(struct rs_comm *parent, MPI_Comm handle)
{
    RS_SLOW_PATH(NULL);
    uint64_t birth = rs_comm_next_id(parent);
    if (handle == MPI_COMM_NULL)
        return;
    /* The children of one call have no member in common, so their first tells them apart. */
    struct rs_comm shape = shape_of(handle);
    uint64_t leaders = rs_hash_members(handle, shape.remote_size, 1);
    add(RS_COMM_HANDLE, (rs_word)handle, &shape, as_id(rs_hash(birth, leaders)), NULL);
}

void rs_comm_add_by_members(MPI_Comm handle, uint64_t key)
{
    RS_SLOW_PATH(NULL);
    if (handle == MPI_COMM_NULL)
        return;
    struct rs_comm shape = shape_of(handle);
    uint64_t members = rs_hash(rs_hash_members(handle, shape.remote_size, RS_HASHED_MEMBERS), key);
    add(RS_COMM_HANDLE, (rs_word)handle, &shape,
        as_id(rs_hash(members, rs_count_membership(members))), NULL);
}

void rs_comm_add_user(struct rs_comm *parent, enum rs_handle_kind kind, rs_word handle)
{
    add(kind, handle, parent, rs_comm_next_id(parent), parent->base);
}

struct rs_ending rs_comm_remove(enum rs_handle_kind kind, rs_word handle)
{
    bool predefined = handle == (rs_word)MPI_COMM_WORLD || handle == (rs_word)MPI_COMM_SELF;
    return (struct rs_ending){kind, handle, predefined ? NULL : exchange(kind, handle, &removed)};
}

void rs_comm_restore(struct rs_ending ending)
{
    if (ending.comm)
        exchange(ending.kind, ending.handle, ending.comm);
}

static void read_name(MPI_Comm handle, struct rs_comm_block *block)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length;
    rs_mpi.Comm_get_name(handle, name, &length);
    snprintf(block->name, sizeof block->name, "%.*s", RS_COMM_NAME_LENGTH - 1, name);
}

static void keep_block(struct rs_comm *comm, const struct rs_comm_block *initial)
{
    RS_SLOW_PATH(&lock);
    if (comm->block)
        return;
    block_count++;
    comm->block = rs_record_append(initial, sizeof *initial, sizeof *initial, RS_ROOM_ORDINARY);
}

static void add_block(struct rs_comm *comm)
{
    /* A program that makes communicators in a loop must not crowd out its call sites. */
    if (block_count >= BLOCK_LIMIT)
        return;
    struct rs_comm_block initial = {.block.kind = RS_BLOCK_COMM,
                                    .id = comm->id,
                                    .size = comm->size,
                                    .remote_size = comm->remote_size};
    read_name(comm->handle, &initial);
    keep_block(comm, &initial);
}

/* Threads may do this together. The first answer stays. */
void rs_comm_describe(struct rs_comm *comm)
{
    comm = comm->base;
    if (comm->described || !comm->size)
        return;
    RS_SLOW_PATH(NULL);
    if (!comm->has_world_ranks && comm->members > 1) {
        MPI_Group group = rs_group_of(comm->handle, comm->remote_size);
        if (!atomic_compare_exchange_strong(&comm->group, &(MPI_Group){0}, group))
            rs_mpi.Group_free(&group);
    }
    struct rs_neighbours *neighbours = rs_neighbours_ask(comm->handle, comm->rank);
    if (!atomic_compare_exchange_strong(&comm->neighbours, &(struct rs_neighbours *){0},
                                        neighbours))
        rs_neighbours_release(neighbours);
    add_block(comm);
    comm->described = true;
}

void rs_comm_hold(struct rs_comm *comm)
{
    comm->holders++;
}

void rs_comm_release(struct rs_comm *comm)
{
    while (comm && --comm->holders == 0) {
        RS_SLOW_PATH(NULL);
        struct rs_comm *base = comm->base == comm ? NULL : comm->base;
        MPI_Group group = comm->group;
        if (group)
            rs_mpi.Group_free(&group);
        rs_neighbours_release(comm->neighbours);
        rs_arena_release(comm, sizeof *comm);
        comm = base;
    }
}

int32_t rs_comm_world_rank(const struct rs_comm *comm, int rank)
{
    RS_SLOW_PATH(NULL);
    comm = comm->base;
    return comm->members == 1 ? rs_record->rank : rs_group_world_rank(comm->group, rank);
}

void rs_comm_rename(MPI_Comm handle)
{
    RS_SLOW_PATH(NULL);
    const struct rs_comm *comm = rs_comm_find(RS_COMM_HANDLE, (rs_word)handle);
    if (comm && comm->block)
        read_name(handle, comm->block);
}

uint32_t rs_comm_block_id(const struct rs_comm *comm)
{
    const struct rs_comm_block *block = comm->base->block;
    return block ? block->block.id : 0;
}
