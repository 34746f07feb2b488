#include "pmpi/group.h"

#include "base/formats/record.h"
#include "core/map.h"
#include "core/slow.h"

enum { MEMBERSHIP_LIMIT = 1 << 20 };

static MPI_Group world_group;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map memberships;

void rs_groups_begin(MPI_Group world)
{
    world_group = world;
    rs_map_init(&memberships);
}

void rs_groups_end(void)
{
    rs_mpi.Group_free(&world_group);
}

MPI_Group rs_group_of(MPI_Comm comm, bool is_inter)
{
    MPI_Group group;
    (is_inter ? rs_mpi.Comm_remote_group : rs_mpi.Comm_group)(comm, &group);
    return group;
}

int32_t rs_group_world_rank(MPI_Group group, int rank)
{
    int world_rank = MPI_UNDEFINED;
    rs_mpi.Group_translate_ranks(group, 1, &rank, world_group, &world_rank);
    return world_rank == MPI_UNDEFINED ? RS_PEER_OTHER_WORLD : world_rank;
}

static uint64_t hash_side(MPI_Comm comm, bool is_remote, int count)
{
    MPI_Group group = rs_group_of(comm, is_remote);
    int size = 0;
    rs_mpi.Group_size(group, &size);
    count = count < size ? count : size;
    int ranks[RS_HASHED_MEMBERS] = {0};
    int world_ranks[RS_HASHED_MEMBERS] = {0};
    for (int index = 0; index < count; index++)
        ranks[index] = (int)((int64_t)index * size / count);
    rs_mpi.Group_translate_ranks(group, count, ranks, world_group, world_ranks);
    rs_mpi.Group_free(&group);
    return rs_hash_text((uint64_t)size, (const char *)world_ranks, (size_t)count * sizeof(int));
}

uint64_t rs_hash_members(MPI_Comm comm, bool is_inter, int count)
{
    return hash_side(comm, false, count) + (is_inter ? hash_side(comm, true, count) : 0);
}

uint64_t rs_count_membership(uint64_t hash)
{
    RS_SLOW_PATH(&lock);
    uintptr_t count = (uintptr_t)rs_map_get(&memberships, hash, 0);
    if (count || memberships.count < MEMBERSHIP_LIMIT)
        rs_map_put(&memberships, hash, 0, (void *)(count + 1));
    return count;
}
