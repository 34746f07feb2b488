/* Collectives within one group. A block is 40 bytes unless the ranks differ, and rank 1 is root. */
#include "forms.h"

enum { ROOT = 1, N = 40, ALL = RANKS * N };
#define AT_ROOT(bytes) (rank == ROOT ? (bytes) : NONE)
#define IN_PLACE_AT_ROOT(buffer) (rank == ROOT ? MPI_IN_PLACE : (buffer))

CASE(barrier)
{
    COLLECTIVE(NONE, NONE, Barrier, Ibarrier, WORLD);
}

CASE(bcast)
{
    COLLECTIVE(AT_ROOT(N), rank == ROOT ? NONE : N, Bcast, Ibcast, in, 10, MPI_INT, ROOT, WORLD);
}

CASE(roots_are_ranks_of_the_communicator)
{
    MPI_Comm reversed = reversed_world();
    COLLECTIVE(rank == 2 ? N : NONE, rank == 2 ? NONE : N, Bcast, Ibcast, in, 10, MPI_INT, 0,
               reversed);
    MPI_Comm_free(&reversed);
}

CASE(reduce)
{
    COLLECTIVE(N, AT_ROOT(N), Reduce, Ireduce, out, ONLY_IF(rank == ROOT, in), 10, MPI_INT, MPI_SUM,
               ROOT, WORLD);
    COLLECTIVE(N, AT_ROOT(N), Reduce, Ireduce, IN_PLACE_AT_ROOT(out), in, 10, MPI_INT, MPI_SUM,
               ROOT, WORLD);
}

CASE(allreduce)
{
    COLLECTIVE(N, N, Allreduce, Iallreduce, out, in, 10, MPI_INT, MPI_SUM, WORLD);
    COLLECTIVE(N, N, Allreduce, Iallreduce, MPI_IN_PLACE, in, 5, MPI_DOUBLE, MPI_MAX, WORLD);
    COLLECTIVE(0, 0, Allreduce, Iallreduce, out, in, 0, MPI_INT, MPI_SUM, WORLD);
}

CASE(scans)
{
    COLLECTIVE(N, N, Scan, Iscan, out, in, 10, MPI_INT, MPI_SUM, WORLD);
    COLLECTIVE(N, N, Scan, Iscan, MPI_IN_PLACE, in, 10, MPI_INT, MPI_SUM, WORLD);
    COLLECTIVE(N, rank ? N : NONE, Exscan, Iexscan, out, in, 10, MPI_INT, MPI_SUM, WORLD);
    COLLECTIVE(N, rank ? N : NONE, Exscan, Iexscan, MPI_IN_PLACE, in, 10, MPI_INT, MPI_SUM, WORLD);
}

CASE(gather)
{
    bool root = rank == ROOT;
    COLLECTIVE(N, AT_ROOT(ALL), Gather, Igather, out, 10, MPI_INT, ONLY_IF(root, in),
               root ? 10 : 77, TYPE_IF(root, MPI_INT), ROOT, WORLD);
    COLLECTIVE(N, AT_ROOT(ALL), Gather, Igather, IN_PLACE_AT_ROOT(out), root ? 0 : 10,
               TYPE_IF(!root, MPI_INT), in, 10, MPI_INT, ROOT, WORLD);
}

CASE(gatherv)
{
    bool root = rank == ROOT;
    int mine = rank + 1;
    COLLECTIVE(4 * mine, AT_ROOT(24), Gatherv, Igatherv, out, mine, MPI_INT, ONLY_IF(root, in),
               ONLY_IF(root, growing), ONLY_IF(root, spaced), TYPE_IF(root, MPI_INT), ROOT, WORLD);
    COLLECTIVE(4 * mine, AT_ROOT(24), Gatherv, Igatherv, IN_PLACE_AT_ROOT(out), root ? 0 : mine,
               TYPE_IF(!root, MPI_INT), in, growing, spaced, MPI_INT, ROOT, WORLD);
}

CASE(scatter)
{
    bool root = rank == ROOT;
    COLLECTIVE(AT_ROOT(ALL), N, Scatter, Iscatter, ONLY_IF(root, out), root ? 10 : 77,
               TYPE_IF(root, MPI_INT), in, 10, MPI_INT, ROOT, WORLD);
    COLLECTIVE(AT_ROOT(ALL), N, Scatter, Iscatter, out, 10, MPI_INT, IN_PLACE_AT_ROOT(in),
               root ? 0 : 10, TYPE_IF(!root, MPI_INT), ROOT, WORLD);
}

CASE(scatterv)
{
    bool root = rank == ROOT;
    int mine = rank + 1;
    COLLECTIVE(AT_ROOT(24), 4 * mine, Scatterv, Iscatterv, ONLY_IF(root, out),
               ONLY_IF(root, growing), ONLY_IF(root, spaced), TYPE_IF(root, MPI_INT), in, mine,
               MPI_INT, ROOT, WORLD);
    COLLECTIVE(AT_ROOT(24), 4 * mine, Scatterv, Iscatterv, out, growing, spaced, MPI_INT,
               IN_PLACE_AT_ROOT(in), root ? 0 : mine, TYPE_IF(!root, MPI_INT), ROOT, WORLD);
}

CASE(allgather)
{
    MPI_Datatype block = block_of(N);
    COLLECTIVE(N, ALL, Allgather, Iallgather, out, N, MPI_BYTE, in, 1, block, WORLD);
    MPI_Type_free(&block);
}

CASE(allgather_in_place_with_a_null_type)
{
    COLLECTIVE(N, ALL, Allgather, Iallgather, MPI_IN_PLACE, 0, NO_TYPE, in, 10, MPI_INT, WORLD);
}

CASE(allgatherv)
{
    COLLECTIVE(4 * (rank + 1), 24, Allgatherv, Iallgatherv, out, rank + 1, MPI_INT, in, growing,
               spaced, MPI_INT, WORLD);
    COLLECTIVE(4 * (rank + 1), 24, Allgatherv, Iallgatherv, MPI_IN_PLACE, 0, NO_TYPE, in, growing,
               spaced, MPI_INT, WORLD);
}

CASE(alltoall)
{
    COLLECTIVE(ALL, ALL, Alltoall, Ialltoall, out, 10, MPI_INT, in, 10, MPI_INT, WORLD);
    COLLECTIVE(ALL, ALL, Alltoall, Ialltoall, MPI_IN_PLACE, 0, NO_TYPE, in, 10, MPI_INT, WORLD);
}

CASE(alltoallv)
{
    count_type mine[RANKS] = {rank + 1, rank + 1, rank + 1};
    COLLECTIVE(24, 12 * (rank + 1), Alltoallv, Ialltoallv, out, growing, spaced, MPI_INT, in, mine,
               spaced, MPI_INT, WORLD);
}

CASE(alltoallv_in_place_with_null_arrays)
{
    count_type mutual[RANKS] = {rank, rank + 1, rank + 2};
    COLLECTIVE(12 * rank + 12, 12 * rank + 12, Alltoallv, Ialltoallv, MPI_IN_PLACE, NULL, NULL,
               NO_TYPE, in, mutual, spaced, MPI_INT, WORLD);
}

CASE(alltoallw)
{
    MPI_Datatype types[RANKS] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    MPI_Datatype my_type[RANKS] = {types[rank], types[rank], types[rank]};
    count_type mine[RANKS] = {rank + 1, rank + 1, rank + 1};
    int bytes[RANKS] = {1, 8, 24};
    COLLECTIVE(33, RANKS * bytes[rank], Alltoallw, Ialltoallw, out, growing, spaced, types, in,
               mine, spaced, my_type, WORLD);

    MPI_Datatype shorts[RANKS] = {MPI_SHORT, MPI_SHORT, MPI_SHORT};
    count_type mutual[RANKS] = {rank + 1, rank + 2, rank + 3};
    COLLECTIVE(6 * rank + 12, 6 * rank + 12, Alltoallw, Ialltoallw, MPI_IN_PLACE, NULL, NULL, NULL,
               in, mutual, spaced, shorts, WORLD);
}

CASE(reduce_scatter)
{
    COLLECTIVE(24, 4 * (rank + 1), Reduce_scatter, Ireduce_scatter, out, in, growing, MPI_INT,
               MPI_SUM, WORLD);
    COLLECTIVE(24, 4 * (rank + 1), Reduce_scatter, Ireduce_scatter, MPI_IN_PLACE, in, growing,
               MPI_INT, MPI_SUM, WORLD);
    COLLECTIVE(ALL, N, Reduce_scatter_block, Ireduce_scatter_block, out, in, 10, MPI_INT, MPI_SUM,
               WORLD);
    COLLECTIVE(ALL, N, Reduce_scatter_block, Ireduce_scatter_block, MPI_IN_PLACE, in, 10, MPI_INT,
               MPI_SUM, WORLD);
}

CASE(a_group_of_one)
{
    COLLECTIVE(N, N, Alltoall, Ialltoall, out, 10, MPI_INT, in, 10, MPI_INT, MPI_COMM_SELF);
    CALL(MPI_Reduce_local(out, in, 10, MPI_INT, MPI_SUM));
}

static void add_with_mpi(void *from, void *to, count_type *count, MPI_Datatype *type)
{
    MPI_Reduce_local(from, to, *count, *type, MPI_SUM);
}

CASE(calls_inside_a_reduction_are_not_counted)
{
    MPI_Op add;
    expect_nothing_else();
    CALL(MPI_Op_create(add_with_mpi, 1, &add));
    MOVES(N, N, MPI_Allreduce(out, in, 10, MPI_INT, add, WORLD));
    CALL(MPI_Op_free(&add));
}
