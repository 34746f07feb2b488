/* Collectives between rank 0 and the group of ranks 1 and 2. A block is 40 bytes. */
#include "forms.h"

enum { N = 40 };

/* A rank's part in a rooted collective. */
struct role {
    int root_argument;
    bool root, leaf; /* neither, for the others of the root's group */
};

/* The root is rank 0, or rank 2 with rank 1 standing by. */
static struct role role_with_root(int root)
{
    bool leaf = (rank == 0) != (root == 0);
    int beside = rank == root ? MPI_ROOT : MPI_PROC_NULL;
    return (struct role){leaf ? root / 2 : beside, rank == root, leaf};
}

static MPI_Comm inter(void)
{
    static MPI_Comm made = MPI_COMM_NULL;
    if (made == MPI_COMM_NULL)
        made = one_against_two();
    return made;
}

#define REMOTE (rank == 0 ? 2 : 1)
#define IF(condition, bytes) ((condition) ? (bytes) : NONE)

CASE(bcast_and_reduce)
{
    for (int root = 0; root < RANKS; root += 2) {
        struct role is = role_with_root(root);
        COLLECTIVE(IF(is.root, N), IF(is.leaf, N), Bcast, Ibcast, in, 10, MPI_INT, is.root_argument,
                   inter());
        COLLECTIVE(IF(is.leaf, N), IF(is.root, N), Reduce, Ireduce, out, in, 10, MPI_INT, MPI_SUM,
                   is.root_argument, inter());
    }
}

CASE(gather_and_scatter)
{
    for (int root = 0; root < RANKS; root += 2) {
        struct role is = role_with_root(root);
        COLLECTIVE(IF(is.leaf, N), IF(is.root, REMOTE * N), Gather, Igather, out, 10, MPI_INT, in,
                   10, MPI_INT, is.root_argument, inter());
        COLLECTIVE(IF(is.root, REMOTE * N), IF(is.leaf, N), Scatter, Iscatter, out, 10, MPI_INT, in,
                   10, MPI_INT, is.root_argument, inter());
    }
}

CASE(gatherv_and_scatterv)
{
    for (int root = 0; root < RANKS; root += 2) {
        struct role is = role_with_root(root);
        int mine = rank == 2 ? 2 : 1, all = rank == 0 ? 12 : 4;
        COLLECTIVE(IF(is.leaf, 4 * mine), IF(is.root, all), Gatherv, Igatherv, out, mine, MPI_INT,
                   in, ONLY_IF(is.root, growing), ONLY_IF(is.root, spaced), MPI_INT,
                   is.root_argument, inter());
        COLLECTIVE(IF(is.root, all), IF(is.leaf, 4 * mine), Scatterv, Iscatterv, out,
                   ONLY_IF(is.root, growing), ONLY_IF(is.root, spaced), MPI_INT, in, mine, MPI_INT,
                   is.root_argument, inter());
    }
}

CASE(allreduce_and_allgather)
{
    int mine = rank == 2 ? 2 : 1;
    COLLECTIVE(N, N, Allreduce, Iallreduce, out, in, 10, MPI_INT, MPI_SUM, inter());
    COLLECTIVE(N, REMOTE * N, Allgather, Iallgather, out, 10, MPI_INT, in, 10, MPI_INT, inter());
    COLLECTIVE(4 * mine, rank == 0 ? 12 : 4, Allgatherv, Iallgatherv, out, mine, MPI_INT, in,
               growing, spaced, MPI_INT, inter());
}

CASE(alltoall)
{
    const count_type *counts = rank == 2 ? growing + 1 : growing;
    MPI_Datatype ints[] = {MPI_INT, MPI_INT};
    int bytes = rank == 0 ? 12 : 4 * rank;
    COLLECTIVE(REMOTE * N, REMOTE * N, Alltoall, Ialltoall, out, 10, MPI_INT, in, 10, MPI_INT,
               inter());
    COLLECTIVE(bytes, bytes, Alltoallv, Ialltoallv, out, counts, spaced, MPI_INT, in, counts,
               spaced, MPI_INT, inter());
    COLLECTIVE(bytes, bytes, Alltoallw, Ialltoallw, out, counts, spaced, ints, in, counts, spaced,
               ints, inter());
}

/* Here the counts are the local group's: each side supplies the vector that the other shares out,
 * and the two vectors are equally long. */
CASE(reduce_scatter)
{
    COLLECTIVE(12, rank == 0 ? 12 : 4 * rank, Reduce_scatter, Ireduce_scatter, out, in,
               rank == 0 ? growing + 2 : growing, MPI_INT, MPI_SUM, inter());
    COLLECTIVE(2 * N, REMOTE * N, Reduce_scatter_block, Ireduce_scatter_block, out, in, 10 * REMOTE,
               MPI_INT, MPI_SUM, inter());
}
