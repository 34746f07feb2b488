/* Makes communicators in each way, on 4 ranks, and sums 1000 bytes on each. */
#include "test/check.h"

#include <mpi.h>

#define WORLD MPI_COMM_WORLD

static int rank;

static void use_and_keep(MPI_Comm comm, const char *name)
{
    static int numbers[250], sums[250];
    MPI_Comm_set_name(comm, name);
    MPI_Allreduce(numbers, sums, 250, MPI_INT, MPI_SUM, comm);
}

static void use(MPI_Comm comm, const char *name)
{
    if (comm == MPI_COMM_NULL)
        return;
    use_and_keep(comm, name);
    MPI_Comm_free(&comm);
}

static void copies(void)
{
    MPI_Comm first, second;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &first);
    use(first, "dup");
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_dup(first, &second);
    use(first, "dup again");
    use(second, "dup of a dup");
    MPI_Comm_idup(WORLD, &first, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    use(first, "idup");
}

/* Only some ranks take part in these, which must not put the others' later ids out of step. */
static void subsets(void)
{
    MPI_Comm comm;
    MPI_Group world, three;
    MPI_Comm_split(WORLD, rank == 0 ? MPI_UNDEFINED : 1, 0, &comm);
    use(comm, "all but 0");
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 3, (int[]){2, 0, 1}, &three);
    MPI_Comm_create(WORLD, three, &comm);
    use(comm, "create");
    for (int again = 0; rank < 3 && again < 2; again++) {
        MPI_Comm_create_group(WORLD, three, 5, &comm);
        use(comm, again ? "create_group again" : "create_group");
    }
    MPI_Group_free(&three);
    MPI_Group_free(&world);
}

static void halves(void)
{
    MPI_Comm half, inter, comm;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    use_and_keep(half, rank % 2 ? "odd" : "even");
    if (rank % 2) {
        MPI_Comm_dup(half, &comm);
        use(comm, "dup of odd");
    }
    for (int again = 0; again < 2; again++) {
        MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 7, &inter);
        MPI_Intercomm_merge(inter, rank % 2, &comm);
        use(comm, again ? "merged again" : "merged");
        MPI_Comm_dup(inter, &comm);
        use(comm, again ? "dup of inter again" : "dup of inter");
        use(inter, again ? "inter again" : "inter");
    }
    MPI_Comm_free(&half);
}

static void topologies(void)
{
    MPI_Comm grid, comm;
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 1}, 0, &grid);
    MPI_Cart_sub(grid, (int[]){0, 1}, &comm);
    use(comm, rank < 2 ? "row 0" : "row 1");
    use(grid, "grid");
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    use_and_keep(comm, "node, never freed");
}

int main(int argc, char **argv)
{
    MPI_Comm unseen;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    copies();
    subsets();
    halves();
    topologies();
    PMPI_Comm_split(WORLD, 0, -rank, &unseen);
    use(unseen, "made through PMPI");
    MPI_Bcast((char[30]){0}, 30, MPI_CHAR, 0, WORLD);
    return MPI_Finalize();
}
