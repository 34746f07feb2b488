/* Who a communicator's members are in the world, worked out without a message. Thread-safe. */
#ifndef RS_PMPI_GROUP_H
#define RS_PMPI_GROUP_H

#include "pmpi/library.h"

/* Translating a rank may take MPI a search of the world, so large groups are known by a sample. */
enum { RS_HASHED_MEMBERS = 256 };

void rs_groups_begin(MPI_Group world);
void rs_groups_end(void);

/* The group that point-to-point ranks refer to. The caller frees it. */
MPI_Group rs_group_of(MPI_Comm comm, bool is_inter);

/* RS_PEER_OTHER_WORLD for a process outside the world. */
int32_t rs_group_world_rank(MPI_Group group, int rank);

/* The same on every member, of either side, from up to `count` members of each. */
uint64_t rs_hash_members(MPI_Comm comm, bool is_inter, int count);

/* How often this membership has been counted before. */
uint64_t rs_count_membership(uint64_t hash);

#endif
